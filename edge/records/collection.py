"""Pictures of the objects that the bin sees, in a folder for each class that it gave them."""

import shutil
import uuid
from collections import Counter, deque
from pathlib import Path

import cv2
import numpy as np

from edge.files import write_bytes
from edge.names import folder_name

FOLDER = "patches"

_WAITING = 6  # pictures between two turns of the disk; more would wear the card and add little
_BLOCK = 4096  # what a small file really takes
SPARE_BYTES = 100 << 20  # of the disk, for the lots and the settings


class Collection:
    """The frame loop calls `wants` and `offer`, and one other thread the rest."""

    def __init__(self, state: Path) -> None:
        self.folder, self._run = state / FOLDER, uuid.uuid4().hex[:6]
        self._waiting: deque[tuple[str, np.ndarray]] = deque()
        self._used: Counter[str] | None = None
        self._full: set[str] | None = None  # None while nothing is wanted

    @property
    def is_open(self) -> bool:
        return self._full is not None and len(self._waiting) < _WAITING

    def wants(self, label: str) -> bool:
        """No class may take more than half of the room, or a rare one would seldom get in."""
        waiting = sum(each == label for each, _ in self._waiting.copy())
        return self.is_open and label not in (self._full or ()) and 2 * waiting < _WAITING

    def offer(self, label: str, picture: np.ndarray) -> None:
        self._waiting.append((label, picture))

    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*/*.png") if not path.name.startswith("."))

    def used_bytes(self) -> Counter[str]:
        if self._used is None:
            self._used = Counter()
            for path in self.files():
                self._used[path.parent.name] += _on_disk(path.stat().st_size)
        return self._used

    def save(self, quota_mb: float, classes: tuple[str, ...]) -> None:
        """Write what waits. Each class has an equal part of the quota."""
        if not quota_mb or not classes or shutil.disk_usage(self.folder.parent).free < SPARE_BYTES:
            self._full = None
            self._waiting.clear()
            return
        used, quota, full = self.used_bytes(), quota_mb * 1e6, set()
        for _ in range(len(self._waiting)):
            label, picture = self._waiting.popleft()
            content, folder = cv2.imencode(".png", picture)[1].tobytes(), self.folder / folder_name(label)
            if used.total() + _on_disk(len(content)) > quota:
                full.add(label)
                continue
            folder.mkdir(parents=True, exist_ok=True)
            write_bytes(folder / f"{self._run}_{uuid.uuid4().hex[:10]}.png", content)
            used[folder.name] += _on_disk(len(content))
        self._full = full | {label for label in classes if used[folder_name(label)] >= quota / len(classes)}

    def clear(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self._used = None


def _on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK
