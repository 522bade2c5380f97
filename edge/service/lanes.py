"""Noticing dirt that was on the lens before the belt was learned, and so was taken for belt."""

import numpy as np

from calibration.background import CELL_PX
from edge.sorting.loop import Sorter

_OBJECTS = 60
_HIDDEN = 0.12  # of the nozzles in view


class Lanes:
    """A nozzle's lane is hidden if nothing is ever seen there, and it does not look like the lanes where things are."""

    def __init__(self, sorter: Sorter) -> None:
        view, colour = sorter.view, sorter.finder.background.colour
        places = [each.first_nozzle_mm + n * each.pitch_mm for each in sorter.rig.outlet for n in range(len(each.pins))]
        self._places_mm = np.array([place for place in places if 2 * abs(place) < view.width_mm])
        self._reach_mm = max(each.pitch_mm for each in sorter.rig.outlet) / 2
        across = np.median(colour, axis=0 if view.vertical else 1)
        self._colours = across[((self._places_mm + view.width_mm / 2) / view.mm_per_px / CELL_PX).astype(int)]
        self._seen_mm: list[float] = []
        self.problem: str | None = None

    def update(self, verdicts: np.ndarray) -> None:
        if len(self._seen_mm) >= _OBJECTS:
            return
        self._seen_mm += verdicts["motion"]["across_mm"].tolist()
        if len(self._seen_mm) >= _OBJECTS:
            busy = (np.abs(self._places_mm[:, None] - self._seen_mm) < self._reach_mm).sum(axis=1) > 0
            belt = np.median(self._colours[busy], axis=0) if busy.any() else self._colours
            unlike = np.abs(self._colours - belt).sum(axis=1) > 24 + belt.sum(axis=-1) / 3
            if np.count_nonzero(unlike & ~busy) > _HIDDEN * len(busy):
                self.problem = "lens-blocked"
