"""Gathering frames of the empty belt, for each camera that has no calibrated one."""

import numpy as np

from calibration.background import Background, cells_of, from_cells
from edge.cameras.camera import Frame

_FRAMES = 8


class Learning:
    def __init__(self, stored: Background | None, sides: int) -> None:
        self._stored = stored
        self._cells: list[list[np.ndarray]] = [[] for _ in range(1 + sides)]
        self._sizes_px = [(0, 0)] * (1 + sides)

    def take(self, frame: Frame) -> list[Background] | None:
        """Return every camera's background, once there are enough frames."""
        for index, each in enumerate((frame, *frame.sides)):
            if each and len(self._cells[index]) < _FRAMES:
                self._cells[index].append(cells_of(each.pixels))
                self._sizes_px[index] = each.pixels.shape[1], each.pixels.shape[0]
        known = [self._stored] if self._stored and self._stored.size_px == self._sizes_px[0] else []
        rest = list(zip(self._cells, self._sizes_px, strict=True))[len(known) :]
        return known + [from_cells(*each) for each in rest] if all(len(cells) == _FRAMES for cells, _ in rest) else None
