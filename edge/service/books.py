"""Counting the lot in hand."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from edge.clock import SECOND_NS, Clock
from edge.records.lot import PASSED, Lot
from edge.service.keeper import Keeper
from edge.sorting.base import Loop

_POST_EVERY_NS = SECOND_NS // 2
_AFTERMATH_NS = 10 * SECOND_NS  # what goes by this soon after a lot's last object falls into its bin
_ENOUGH_HISTORY = 1000  # objects


class Books:
    def __init__(self, keeper: Keeper, clock: Clock) -> None:
        self._keeper, self._clock = keeper, clock
        self.lot: Lot | None = None
        self._opened_ns = self._closed_ns = self._posted_ns = 0

    @property
    def is_open(self) -> bool:
        return bool(self.lot and self.lot.running)

    def open(self, model: str) -> None:
        self.close()
        now = self._keeper.memory.now
        self.lot, self._opened_ns = Lot(model, started=now.time_now(), name=now.index.lot_name), self._clock()
        self._post(self.lot)

    def close(self, fault: str | None = None) -> None:
        if self.lot and self.lot.running:
            self.lot.faults += (fault,) if fault else ()
            self._post(self.lot, running=False)
            self._keeper.remember(self.lot)
            self._closed_ns = self._clock()

    def count(self, verdicts: np.ndarray, sorter: Loop, unsorted: int) -> None:
        if not (lot := self.lot):
            return
        if lot.running:
            if len(verdicts):
                names, outlets = sorter.classifier.model.labels, [*map(attrgetter("name"), sorter.rig.outlet), PASSED]
                labels, places = verdicts["label"].tolist(), verdicts["outlet"].tolist()  # PASS is the last
                lot.counts.update(zip(map(names.__getitem__, labels), map(outlets.__getitem__, places), strict=True))
            self._keeper.objects, lot.unsorted = self._keeper.objects + len(verdicts), lot.unsorted + unsorted
            if self._clock() - self._posted_ns >= _POST_EVERY_NS:
                self._post(lot)
        elif len(verdicts) and self._clock() - self._closed_ns < _AFTERMATH_NS:
            lot.unsorted, self._closed_ns = lot.unsorted + len(verdicts), self._clock()
            self._keeper.post(lot)

    def usual_rejects(self, classes: Sequence[str], ejected: np.ndarray) -> float | None:
        """Return the share of this model's earlier objects that were of the ejected classes, if there were enough."""
        model = self._keeper.memory.now.model
        counts = np.array([self._keeper.history[model.name, name] if model else 0 for name in classes])
        return float(counts[ejected].sum() / counts.sum()) if counts.sum() >= _ENOUGH_HISTORY else None

    def _post(self, lot: Lot, running: bool = True) -> None:
        self._posted_ns = self._clock()
        lot.running, lot.seconds = running, round((self._posted_ns - self._opened_ns) / SECOND_NS, 1)
        self._keeper.post(lot)
