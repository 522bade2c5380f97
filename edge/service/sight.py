"""Noticing that the camera can no longer see the belt."""

import numpy as np

from calibration.background import CELL_PX, Background
from edge.cameras.camera import Frame
from edge.clock import SECOND_NS

_BLACK = 6  # levels: darker than any lit belt
_DIM = 0.55  # of the light at first
_DARK_NS = SECOND_NS // 50
_BLOCKED = ((0.6, SECOND_NS // 10), (0.08, 2 * SECOND_NS))  # this share of the view, hidden for so long
_POINTS = 16  # each way


class Sight:
    """Looks at a few hundred points of each frame."""

    def __init__(self, background: Background, belt_colour: np.ndarray) -> None:
        rows, columns, _ = background.colour.shape
        spread = (np.linspace(0, count - 2, _POINTS).astype(int) for count in (rows, columns))
        self._cells = tuple(index.ravel() for index in np.meshgrid(*spread))
        self._pixels = tuple(index * CELL_PX + CELL_PX // 2 for index in self._cells)
        self._belt_colour = belt_colour
        self._first_light = background.colour[self._cells].sum(axis=1)
        self._is_black = np.quantile(self._first_light, 0.9) < 3 * _BLACK
        self._lit_ns: int | None = None
        self._clear_ns = np.zeros(_POINTS**2, np.int64)

    def problem(self, frame: Frame) -> str | None:
        """Return the name of a fault, if this frame and those before it show one."""
        seen, belt, now_ns = frame.pixels[self._pixels], self._belt_colour[self._cells] >> 8, frame.exposed_ns
        if self._lit_ns is None:
            self._lit_ns = self._clear_ns[:] = now_ns
        if np.mean(seen.sum(axis=1) < _DIM * self._first_light) < 0.85:
            self._lit_ns = now_ns
        if self._is_black or now_ns - self._lit_ns >= _DARK_NS:
            return "lamp-dark"
        self._clear_ns[np.abs(seen - belt).sum(axis=1) < 24 + belt.sum(axis=1) // 5] = now_ns
        hidden_ns = now_ns - self._clear_ns
        return "lens-blocked" if any(np.mean(hidden_ns >= long) >= share for share, long in _BLOCKED) else None
