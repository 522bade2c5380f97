"""A first camera and its side cameras, read as one."""

import time
from collections.abc import Sequence

from edge.cameras.camera import Frame, LiveCamera
from edge.phrases import _
from edge.rig import CameraSettings

_SILENT_S = 0.15


class Cameras:
    """If a side camera is silent, so is the whole: its side of the fruit would go unseen."""

    def __init__(self, first: LiveCamera, sides: Sequence[LiveCamera]) -> None:
        self._first, self._sides = first, sides
        self._heard_s = [0.0] * len(sides)

    @property
    def period_ns(self) -> int:
        return self._first.period_ns

    @property
    def problem(self) -> str:
        sides = (_("Side camera {}: {}", n, each.problem) for n, each in enumerate(self._sides, 1) if each.problem)
        return self._first.problem or next(sides, "")

    def read(self, timeout_s: float) -> Frame | None:
        if not (frame := self._first.read(timeout_s)):
            return None
        sides, now_s = tuple(each.read(0) for each in self._sides), time.monotonic()
        self._heard_s = [now_s if side else heard_s for side, heard_s in zip(sides, self._heard_s, strict=True)]
        patience_s = (max(_SILENT_S, 3e-9 * each.period_ns) for each in self._sides)
        silent = any(now_s - heard_s > most_s for heard_s, most_s in zip(self._heard_s, patience_s, strict=True))
        return None if silent else frame._replace(sides=sides)

    def adjust(self, settings: CameraSettings) -> None:
        self._first.adjust(settings)

    def close(self) -> None:
        for each in (self._first, *self._sides):
            each.close()
