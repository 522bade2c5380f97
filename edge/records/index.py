"""All that a bin has been given and told, as one record. Files are named in it by their SHA-256."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from edge.phrases import ENGLISH, Translations
from edge.sorting.choices import Choices

FORMAT = 1

_PUSHED_KEPT, _UNDO_KEPT = 8, 12

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Entry(Struct, frozen=True):
    name: str
    digest: Digest
    taught: bool = False


class Calibration(Struct, frozen=True):
    changes: dict[str, Any] = {}  # keys of the rig file that were set on the console; null removes one
    belt: Digest | None = None  # a stored background
    from_sheet: bool = False  # its corrections were measured, not guessed from the belt's colour


class Step(Struct, frozen=True):
    name: str
    before: Calibration
    rig: Digest | None = None  # the rig file that it replaced, if it did


class Profile(Struct, frozen=True):
    model: Entry
    choices: Choices


class Index(Struct, frozen=True):
    sortbin_format: int = FORMAT
    model: Entry | None = None
    previous: Entry | None = None
    models: tuple[Entry, ...] = ()  # oldest first
    rig: Digest | None = None
    calibration: Calibration = Calibration()
    undo: tuple[Step, ...] = ()
    choices: Choices = Choices()
    previous_choices: Choices = Choices()  # those that went with the previous model
    profiles: dict[str, Profile] = {}
    language: str = ENGLISH
    lot_name: str = ""
    clock_offset_s: float | None = None
    collect_mb: float = 0
    pin: str | None = None  # salt and hash
    taken: tuple[str, ...] = ()  # every model, backup and PIN reset ever taken from a card
    card: tuple[str, ...] = ()  # the files that were on it when it was last read
    notices: tuple[Translations, ...] = ()  # what the last push did that a person should know

    @property
    def digests(self) -> set[str]:
        calibrations = [self.calibration, *(step.before for step in self.undo)]
        named = [
            self.rig,
            *(step.rig for step in self.undo),
            *(entry.digest for entry in self.models),
            *(each.belt for each in calibrations),
        ]
        return {digest for digest in named if digest}

    def with_model(self, entry: Entry, *others: Entry) -> "Index":
        """Sort by a model, and keep some others. Only old pushed ones, which the host still has, are ever dropped."""
        models = {each.digest: each for each in (*self.models, *others, entry)}
        is_same = self.model and self.model.digest == entry.digest
        previous, choices = (self.previous, self.previous_choices) if is_same else (self.model, self.choices)
        needed = {each.digest for each in (entry, previous, *(p.model for p in self.profiles.values())) if each}
        old = [digest for digest, each in models.items() if not each.taught][:-_PUSHED_KEPT]
        kept = tuple(each for digest, each in models.items() if digest in needed or digest not in old)
        return replace(self, model=entry, previous=previous, previous_choices=choices, models=kept, notices=())

    def without_model(self, entry: Entry) -> "Index":
        previous = None if self.previous == entry else self.previous
        return replace(self, models=tuple(each for each in self.models if each != entry), previous=previous)

    def calibrated(self, step: str, calibration: Calibration, rig: str | None = None) -> "Index":
        undo = (*self.undo, Step(step, self.calibration, self.rig if rig else None))[-_UNDO_KEPT:]
        return replace(self, calibration=calibration, rig=rig or self.rig, undo=undo, notices=())
