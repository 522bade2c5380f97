"""Counting the lot in hand."""

import numpy as np

from edge.clock import SECOND_NS, Clock
from edge.records.lot import PASSED, Lot
from edge.service.keeper import Keeper
from edge.sorting.loop import Sorter
from edge.sorting.routing import PASS

_POST_EVERY_NS = SECOND_NS // 2
_AFTERMATH_NS = 10 * SECOND_NS  # what goes by this soon after a lot ends falls into its bin


class Books:
    def __init__(self, keeper: Keeper, clock: Clock) -> None:
        self._keeper, self._clock = keeper, clock
        self.lot: Lot | None = None
        self.objects = keeper.earlier_objects  # in the bin's whole life
        self._opened_ns = self._closed_ns = self._posted_ns = 0

    def open(self, model: str) -> None:
        self.close()
        self.lot, self._opened_ns = Lot(model), self._clock()
        self._post(self.lot)

    def close(self, fault: str | None = None) -> None:
        if self.lot and self.lot.running:
            self.lot.faults += (fault,) if fault else ()
            self._post(self.lot, running=False)
            self._closed_ns = self._clock()

    def count(self, verdicts: np.ndarray, sorter: Sorter, unsorted: int) -> None:
        if not (lot := self.lot):
            return
        if lot.running:
            classes, outlets = sorter.classifier.model.classes, sorter.rig.outlet
            for label, outlet in zip(verdicts["label"].tolist(), verdicts["outlet"].tolist(), strict=True):
                lot.counts[classes[label], PASSED if outlet == PASS else outlets[outlet].name] += 1
            self.objects, lot.unsorted = self.objects + len(verdicts), lot.unsorted + unsorted
            if self._clock() - self._posted_ns >= _POST_EVERY_NS:
                self._post(lot)
        elif len(verdicts) and self._clock() - self._closed_ns < _AFTERMATH_NS:
            lot.unsorted += len(verdicts)
            self._keeper.post(lot)

    def _post(self, lot: Lot, running: bool = True) -> None:
        self._posted_ns = self._clock()
        lot.running, lot.seconds = running, round((self._posted_ns - self._opened_ns) / SECOND_NS, 1)
        self._keeper.post(lot)
