"""The service's disk work, so that a slow, full or read-only disk never holds up a frame."""

import logging
import threading
from collections import Counter, deque
from pathlib import Path

from edge.errors import DamagedError, SortbinError, printable
from edge.phrases import _, reason
from edge.records.collection import Collection
from edge.records.defect_log import DefectLog
from edge.records.intake import Intake
from edge.records.ledger import INTERRUPTED, Ledger
from edge.records.lot import CHANGE, FAULT, Event, Lot
from edge.records.memory import Memory
from edge.service.faults import Fault

log = logging.getLogger(__name__)

_EVERY_S = 0.5
_UNSAVED_EVENTS = 500


class Keeper:
    def __init__(self, memory: Memory, inbox: Path | None) -> None:
        self.memory, self.intake = memory, Intake(memory, inbox, self.note)
        self.ledger, self.collection = Ledger(memory.store.state), Collection(memory.store.state)
        self.defects = DefectLog(self.ledger)
        self._unsaved: dict[str, Lot] = {}
        self._events: deque[Event] = deque(maxlen=_UNSAVED_EVENTS)
        self._posting, self.working, self._closing = threading.Lock(), threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="keeper", daemon=True)
        self.is_busy, self.problem = False, ""  # while busy, the rig must stay as it is
        self.objects = 0  # in the bin's whole life
        self.history: Counter[tuple[str, str]] = Counter()  # objects by model and class
        self.last_faults = self._recover()

    def post(self, lot: Lot) -> None:
        with self._posting:
            self._unsaved[lot.key] = lot.copy()

    def note(self, kind: str, text: str) -> None:
        log.info("%s", printable(text))
        with self._posting:
            self._events.append(Event(self.memory.now.time_now(), kind, text))

    def note_fault(self, fault: Fault) -> None:
        self.note(FAULT, _("Fault {}: {}", fault.name, fault.advice))

    def remember(self, lot: Lot) -> None:
        for (name, _outlet), count in () if "too-many-rejects" in lot.faults else lot.counts.items():
            self.history[lot.model, name] += count

    def events(self) -> list[Event]:
        with self.working, self._posting:
            unsaved = list(self._events)
        return self.ledger.events() + unsaved

    def work(self) -> None:
        """Save lots and pictures, and look in the inbox. What cannot be saved is kept for the next time."""
        with self.working:
            self.save_lots_if_possible()
            try:
                now = self.memory.now
                self.collection.save(now.index.collect_mb, now.model.classifier.model.labels if now.model else ())
            except (SortbinError, OSError) as error:
                self._complain(error)
            self.intake.look(may_change_rig=not self.is_busy)

    def save_lots_if_possible(self) -> None:
        try:
            self._save_lots()
        except (SortbinError, OSError) as error:
            self._complain(error)

    def _save_lots(self) -> None:
        with self.working:
            with self._posting:
                lots, events = list(self._unsaved.values()), list(self._events)
            try:
                if lots or events:
                    self.ledger.save(lots, events)
                    self.problem = ""
            except DamagedError:
                self.note(
                    CHANGE, _("The lot records were damaged. They were set aside as {}.", self.ledger.set_aside())
                )
                return
            with self._posting:
                self._unsaved = {key: lot for key, lot in self._unsaved.items() if lot not in lots}
                self._events = deque(list(self._events)[len(events) :], _UNSAVED_EVENTS)
            self.defects.save()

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

    def _recover(self) -> tuple[str, ...]:
        """Mark any lot that a power cut or a crash left open. Return the last lot's faults."""
        try:
            lots = self.ledger.lots()
        except SortbinError as error:
            self._complain(error)
            return ()
        for lot in lots:
            self.objects += lot.objects
            self.remember(lot)
            if lot.running:
                lot.running, lot.faults = False, (*lot.faults, INTERRUPTED)
                self.post(lot)
        return lots[-1].faults if lots else ()

    def _complain(self, error: Exception) -> None:
        if str(error) != self.problem:
            log.error("%s Sorting goes on.", error)
        self.problem = reason(error)
