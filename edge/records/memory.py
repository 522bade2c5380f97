"""Turning the index into what the bin runs on, and changing it only into something that can be run."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from calibration.background import Background
from edge.errors import SortbinError
from edge.inference import model_file
from edge.inference.classifier import Classifier
from edge.inference.model import Model
from edge.inference.surface_model import Inspector
from edge.keys import Table, overlaid, salvage
from edge.phrases import _, reason
from edge.records.belt_file import parse_belt
from edge.records.inbox import RIG_NAME
from edge.records.index import Index
from edge.records.store import Store, digest_of
from edge.rig import RIG_FILE, Rig
from edge.settings import as_record
from edge.sorting.routing import routes


@dataclass(frozen=True)
class Named:
    name: str
    classifier: Classifier | Inspector


@dataclass(frozen=True)
class Outfit:
    """Each part is None if it is missing or unusable, and then its problem may say why."""

    index: Index
    table: Table  # the rig file as it was written
    rig: Rig | None = None
    rig_problem: str = ""
    model: Named | None = None
    model_problem: str = ""
    belt: Background | None = None
    belt_problem: str = ""

    @property
    def product(self) -> Model | None:
        """The model, if it is one of separate objects."""
        return self.model.classifier.model if self.model and isinstance(self.model.classifier, Classifier) else None

    def time_now(self) -> str:
        """Return the board's time in UTC, or the local time that was typed on the console, with no zone."""
        if self.index.clock_offset_s is None:
            return datetime.now(UTC).isoformat(timespec="seconds")
        return f"{datetime.now(UTC) + timedelta(seconds=self.index.clock_offset_s):%Y-%m-%dT%H:%M:%S}"


def check_pair(classifier: Classifier | Inspector | None, rig: Rig | None) -> None:
    if classifier and rig:
        routes(classifier.model.labels, classifier.model.keep, rig.outlet)


class Memory:
    """Any thread may read `now`, and call `change`.

    `wire` checks a rig for this machine, and returns it as it is to be used. `fixed_rig` is a rig file's path and
    content, which cannot be pushed over; `spare_rig` is used while there is no other.
    """

    def __init__(
        self,
        store: Store,
        wire: Callable[[Rig], Rig],
        fixed_rig: tuple[Path, bytes] | None = None,
        spare_rig: Table | None = None,
    ) -> None:
        self.store, self._wire, self.fixed_rig, self._spare_rig = store, wire, fixed_rig, spare_rig
        self.lock = threading.RLock()
        self.now = Outfit(Index(), {})
        self.now = self._resolve(store.index, {})

    def change(self, alter: Callable[[Index], Index], *contents: bytes) -> Outfit:
        """Store a new index, with the files that it newly names. If it is refused, nothing changes."""
        with self.lock:
            outfit = self.try_out(alter(self.now.index), contents)
            self.store.commit(outfit.index, contents)
            self.now = outfit
            return outfit

    def try_out(self, index: Index, contents: Sequence[bytes]) -> Outfit:
        """A change may leave broken only what was broken, since a rig file is mended one key at a time."""
        old, new = self.now, self._resolve(index, {digest_of(content): content for content in contents})
        if new.rig_problem and old.rig:
            raise SortbinError(new.rig_problem)
        if new.model_problem and (old.model or index.model != old.index.model) and (old.rig or not new.rig):
            raise SortbinError(new.model_problem)
        return new

    def _resolve(self, index: Index, fresh: dict[str, bytes]) -> Outfit:
        def read(digest: str, what: str) -> bytes:
            return fresh.get(digest) or self.store.read(digest, what)

        table, rig, rig_problem = self._rig(index, read)
        return Outfit(index, table, rig, rig_problem, *self._model(index, rig, read), *self._belt(index, rig, read))

    def _rig(self, index: Index, read: Callable[[str, str], bytes]) -> tuple[Table, Rig | None, str]:
        path, problem = self.fixed_rig[0] if self.fixed_rig else Path(RIG_NAME), ""
        table: Table = {}
        try:
            if self.fixed_rig or index.rig:
                content = self.fixed_rig[1] if self.fixed_rig else read(str(index.rig), RIG_FILE)
                table, bad_lines = salvage(content, path, RIG_FILE)
                mended = {key.rpartition(".")[2] for key in index.calibration.changes}
                if line := next((line for line in bad_lines if line.partition("=")[0].strip() not in mended), None):
                    return (
                        table,
                        None,
                        _(
                            'This line of the rig file cannot be read: {} (words need "quotes", and decimals a point).',
                            line,
                        ),
                    )
            elif not (table := self._spare_rig or {}):
                problem = _("There is no rig file. Put one on the card with 'sortbin push --rig'.")
        except SortbinError as error:
            problem = reason(error)
        try:
            changed = overlaid(table, index.calibration.changes)
            return table, self._wire(as_record(changed, path, Rig, RIG_FILE)), ""
        except SortbinError as error:
            return table, None, problem if problem and not index.calibration.changes else reason(error)

    def _model(self, index: Index, rig: Rig | None, read: Callable[[str, str], bytes]) -> tuple[Named | None, str]:
        if not (entry := index.model):
            return None, ""
        try:
            model = self.now.model if entry == self.now.index.model else None
            model = model or Named(entry.name, model_file.parse(read(entry.digest, _("model")), Path(entry.name)))
            check_pair(model.classifier, rig)
        except SortbinError as error:
            return None, reason(error)
        return model, ""

    def _belt(self, index: Index, rig: Rig | None, read: Callable[[str, str], bytes]) -> tuple[Background | None, str]:
        if not (digest := index.calibration.belt):
            return None, ""
        try:
            belt = self.now.belt if digest == self.now.index.calibration.belt else None
            belt = belt or parse_belt(read(digest, _("calibration")))
        except SortbinError as error:
            return None, _("{} It is not used. Type calibrate light.", error)
        if rig and belt.size_px != (rig.camera.width_px, rig.camera.height_px):
            return None, _("{} It is not used. Type calibrate light.", _("The belt was calibrated at another size."))
        return belt, ""
