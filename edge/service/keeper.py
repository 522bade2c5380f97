"""All of the service's disk work, so that a slow, full or read-only disk never holds up a frame."""

import logging
import threading

from edge.errors import SortbinError
from edge.records.intake import Intake
from edge.records.ledger import INTERRUPTED, Ledger
from edge.records.lot import Lot

log = logging.getLogger(__name__)

_EVERY_S = 0.5


class Keeper:
    def __init__(self, ledger: Ledger, intake: Intake) -> None:
        self.intake, self._ledger = intake, ledger
        self._unsaved: dict[str, Lot] = {}
        self._posting, self._working, self._closing = threading.Lock(), threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="keeper", daemon=True)
        self.is_sorting, self.problem = False, ""
        self.earlier_objects, self.last_faults = self._recover()

    def post(self, lot: Lot) -> None:
        with self._posting:
            self._unsaved[lot.key] = lot.copy()

    def work(self) -> None:
        """Save the lots and look in the inbox. What cannot be saved is kept for the next time."""
        with self._working:
            with self._posting:
                lots = list(self._unsaved.values())
            try:
                if lots:
                    self._ledger.save(lots)
                    self.problem = ""
            except SortbinError as error:
                self._note(error)
            else:
                with self._posting:
                    self._unsaved = {key: lot for key, lot in self._unsaved.items() if lot not in lots}
            self.intake.look(may_change_rig=not self.is_sorting)

    def roll_back(self) -> str:
        with self._working:
            return self.intake.roll_back().name

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self.work()

    def _run(self) -> None:
        while not self._closing.wait(_EVERY_S):
            try:
                self.work()
            except Exception:  # whatever one file does, counts must go on being saved
                log.exception("The disk work failed.")

    def _recover(self) -> tuple[int, tuple[str, ...]]:
        """Mark any lot that a power cut or a crash left open. Return all objects so far, and the last lot's faults."""
        try:
            lots = self._ledger.lots()
        except SortbinError as error:
            self._note(error)
            return 0, ()
        for lot in lots:
            if lot.running:
                lot.running, lot.faults = False, (*lot.faults, INTERRUPTED)
                self.post(lot)
        return sum(lot.objects for lot in lots), lots[-1].faults if lots else ()

    def _note(self, error: SortbinError) -> None:
        if str(error) != self.problem:
            log.error("%s Sorting goes on.", error)
        self.problem = str(error)
