"""Where a frame loop leaves what the page shows.

Viewers ask for each picture, so a slow one holds nothing up. While nobody asks, nothing is copied or encoded.
"""

import base64
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from calibration.picture import bands_of, flicker, sharpness

DOUBTFUL = 0.8  # a confidence under this

_PICTURE_S, _FORGET_S, _QUALITY_S = 0.07, 2.0, 0.5
_WIDEST_PX, _THUMBNAIL_PX, _THUMBNAILS = 960, 96, 12


class Thing(NamedTuple):
    """An object in the picture."""

    number: int
    outline: list[list[int]]  # x and y in the frame
    label: str  # empty until it is judged
    rejected: bool


def data_url(pixels: np.ndarray, widest_px: int) -> str:
    if (shrink := widest_px / max(pixels.shape[:2])) < 1:
        size = max(round(pixels.shape[1] * shrink), 1), max(round(len(pixels) * shrink), 1)
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    content = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return "data:image/jpeg;base64," + base64.b64encode(content.tobytes()).decode()


@dataclass
class Thumbnail:
    number: int
    label: str
    confidence: float
    pixels: np.ndarray

    @cached_property
    def shown(self) -> dict[str, Any]:
        facts = {"number": self.number, "label": self.label, "confidence": round(self.confidence, 2)}
        return facts | {"picture": data_url(self.pixels, _THUMBNAIL_PX)}


class Window:
    """The frame loop calls `show` and `note`, and the server's threads call `look`."""

    def __init__(self) -> None:
        self._asked_s = self._shown_s = self._rated_s = -1e9
        self._latest: tuple[np.ndarray, Iterable[Thing]] | None = None
        self._rejects, self._doubts = deque[Thumbnail](maxlen=_THUMBNAILS), deque[Thumbnail](maxlen=_THUMBNAILS)
        self._bands: deque[np.ndarray] = deque(maxlen=24)
        self._lock, self._view = threading.Lock(), dict[str, Any]()

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self._asked_s < _FORGET_S

    @property
    def wants_picture(self) -> bool:
        return self.is_watched and time.monotonic() - self._shown_s > _PICTURE_S

    def show(self, pixels: np.ndarray, things: Iterable[Thing]) -> None:
        """`things` is gone through later, by another thread, so it must hold copies."""
        self._latest, self._shown_s = (pixels.copy(), things), time.monotonic()

    def note(self, thumbnail: Thumbnail, rejected: bool) -> None:
        if thumbnail.confidence < DOUBTFUL:
            self._doubts.appendleft(thumbnail)
        if rejected:
            self._rejects.appendleft(thumbnail)

    def forget(self, number: int | None = None) -> None:
        """Take away one object's thumbnails, or all."""
        self._rejects, self._doubts = (
            deque((each for each in row.copy() if number not in (None, each.number)), _THUMBNAILS)
            for row in (self._rejects, self._doubts)
        )

    def look(self) -> dict[str, Any]:
        """Each picture is encoded once, however many ask."""
        with self._lock:
            was_watched, self._asked_s = self.is_watched, time.monotonic()
            latest, self._latest = self._latest, None
            if not was_watched:
                self._view, self._shown_s, latest = {}, self._asked_s - _PICTURE_S, None
                self._bands.clear()
            if latest:
                pixels, things = latest
                self._view = self._view | self._quality(pixels)
                self._view |= {"picture": data_url(pixels, _WIDEST_PX), "size": pixels.shape[1::-1]}
                self._view["things"] = [each._asdict() for each in things]
            rows = {"rejects": self._rejects.copy(), "doubts": self._doubts.copy()}
            thumbnails = {name: [each.shown for each in row] for name, row in rows.items()}
            return self._view | thumbnails | {"is_frozen": time.monotonic() - self._shown_s > _FORGET_S}

    def _quality(self, pixels: np.ndarray) -> dict[str, Any]:
        if min(pixels.shape[:2]) < 32:
            return {}
        self._bands.append(bands_of(pixels))
        if time.monotonic() - self._rated_s < _QUALITY_S:
            return {}
        self._rated_s, some = time.monotonic(), pixels[::8, ::8].max(axis=2)
        exposure = {"level": float(np.median(some)) / 255, "clipped": float(np.mean(some > 252))}
        return {"quality": {"sharpness": sharpness(pixels), "flicker": flicker(np.array(self._bands))} | exposure}
