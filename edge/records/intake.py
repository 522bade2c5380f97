"""Checking what arrives in the inbox, and keeping what is good."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from edge.errors import SortbinError
from edge.files import parse_toml, read_bytes
from edge.inference import model_file
from edge.inference.model import Classifier
from edge.photo_set import class_name
from edge.records.inbox import contents
from edge.records.store import Entry, Store, digest_of
from edge.rig import Rig
from edge.sorting.routing import routes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Named:
    name: str
    classifier: Classifier


def check_pair(classifier: Classifier | None, rig: Rig | None) -> None:
    if classifier and rig:
        routes(classifier.model.classes, classifier.model.keep, rig.outlet)


class Intake:
    """Holds the bin's model and rig. Only one thread may call it; any may read its attributes.

    `wire` checks a rig for this machine and returns it as it is to be used. A `fixed_rig` cannot be pushed over.
    """

    def __init__(
        self, store: Store, inbox: Path | None, wire: Callable[[Rig], Rig], fixed_rig: Rig | None = None
    ) -> None:
        self._store, self._inbox, self._wire, self._rig_is_fixed = store, inbox, wire, fixed_rig is not None
        self._examined: object = None
        self.model: Named | None = None
        self.model_problem = self.refusal = ""
        self.rig = fixed_rig and wire(fixed_rig)
        try:
            if not self.rig and store.rig_path:
                self.rig = self._parse_rig(read_bytes(store.rig_path, "rig file"), store.rig_path)
        except SortbinError as error:
            log.error("%s", error)
        try:
            self.model = self._load(store.index.model) if store.index.model else None
        except SortbinError as error:
            self.model_problem = str(error)

    def look(self, may_change_rig: bool) -> None:
        """Take whatever is new. A new rig file, and any model that came with it, waits until it may be used."""
        if self._inbox is None:
            return
        try:
            models, rig = contents(self._inbox)
            seen = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in filter(None, [*models, rig])]
            if (seen, may_change_rig) != self._examined:
                self._examine(models, rig, may_change_rig)
                self._examined = seen, may_change_rig
        except (OSError, SortbinError) as error:  # of the card or the disk, so it is tried again
            self._refuse(f"Cannot take a push: {error}")

    def roll_back(self) -> Named:
        if self._store.index.previous is None:
            raise SortbinError("There is no previous model.")
        model = self._load(self._store.index.previous)
        self._store.roll_back()
        self.model, self.model_problem = model, ""
        return model

    def _load(self, entry: Entry) -> Named:
        classifier = model_file.load(self._store.model_path(entry))
        check_pair(classifier, self.rig)
        return Named(entry.name, classifier)

    def _parse_rig(self, content: bytes, path: Path) -> Rig:
        return self._wire(parse_toml(content, path, Rig, "rig file"))

    def _examine(self, models: list[Path], rig_path: Path | None, may_change_rig: bool) -> None:
        reasons: list[str] = []
        rig, rig_content = self._new_rig(rig_path, reasons)
        if rig and not may_change_rig:
            self._refuse("A new rig file waits until sorting stops.")
            return
        for path in models:
            try:
                content = read_bytes(path, "model", model_file.MAX_BYTES)
                if not self._is_wanted(digest_of(content)):
                    continue
                model = Named(class_name(path.stem), model_file.parse(content, path))
                check_pair(model.classifier, rig or self.rig)
            except SortbinError as error:
                reasons.append(f"{path.name} was refused. {error}")
                continue
            self._store.take((model.name, content), rig_content)
            self.rig, rig, rig_content = rig or self.rig, None, None
            self.model, self.model_problem = model, ""
            log.info("Took the model %s.", model.name)
        if rig:
            try:
                check_pair(self.model.classifier if self.model else None, rig)
            except SortbinError as error:
                reasons.append(f"The rig file was refused. {error}")
            else:
                self._store.take(None, rig_content)
                self.rig = rig
        self._refuse(" ".join(reasons))

    def _is_wanted(self, digest: str) -> bool:
        """A model is taken once only, but the card may mend the bin's own damaged copy."""
        current = self._store.index.model
        return digest not in self._store.index.taken or bool(
            self.model_problem and current and current.digest == digest
        )

    def _new_rig(self, path: Path | None, reasons: list[str]) -> tuple[Rig | None, bytes | None]:
        try:
            content = read_bytes(path, "rig file") if path else b""
            if not path or (digest_of(content) == self._store.index.rig and self.rig):
                return None, None
            rig = self._parse_rig(content, path)
            if not self._rig_is_fixed:
                return rig, content
            if rig != self.rig:
                reasons.append("The rig file on the card is not used, because sortbin was started with --rig.")
        except SortbinError as error:
            reasons.append(f"The rig file was refused. {error}")
        return None, None

    def _refuse(self, reason: str) -> None:
        if reason and reason != self.refusal:
            log.warning("%s", reason)
        self.refusal = reason
