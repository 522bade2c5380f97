"""What commands work with. It outlasts a hang-up, which a session does not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from edge.clock import SECOND_NS, Clock
from edge.console.talk import WAIT, Talk
from edge.errors import SortbinError
from edge.inference.classifier import Classifier
from edge.inference.model import Model
from edge.phrases import _
from edge.records.index import Index
from edge.records.lot import CHANGE
from edge.records.memory import Named, Outfit
from edge.rig import Rig
from edge.service.keeper import Keeper
from edge.service.service import Service
from edge.vision.patches import Patches

Answer = TypeVar("Answer")


class Ask(Protocol):
    def __call__(self, function: Callable[[Service], Answer], /) -> Answer:
        """Run a function between two frames."""


@dataclass
class Lessons:
    """What has been taught and not yet accepted."""

    base: Classifier | None
    handfuls: dict[str, Patches] = field(default_factory=dict)
    learned: Classifier | None = None

    @property
    def old_model(self) -> Model | None:
        return self.base.model if self.base else None


class Desk:
    def __init__(self, keeper: Keeper, ask: Ask, clock: Clock, stick: Path | None = None) -> None:
        self.keeper, self.ask, self.clock, self.stick = keeper, ask, clock, stick
        self.lessons: Lessons | None = None
        self.exports: list[tuple[str, Path | bytes]] = []
        self.wrong_pins, self.wrong_pin_ns = 0, 0

    @property
    def now(self) -> Outfit:
        return self.keeper.memory.now

    @property
    def rig(self) -> Rig:
        if rig := self.now.rig:
            return rig
        raise SortbinError(self.now.rig_problem)

    @property
    def model(self) -> Named:
        if model := self.now.model:
            return model
        raise SortbinError(self.now.model_problem or _("There is no model yet. Push one, or type teach."))

    @property
    def classifier(self) -> Classifier:
        if isinstance(classifier := self.model.classifier, Classifier):
            return classifier
        raise SortbinError(_("A model of a surface is trained on the host. To sort objects, type teach new."))

    def change(self, what: str, alter: Callable[[Index], Index], *contents: bytes) -> str:
        """Store a change, log it, and return once the service has it. `what` says what was done, and is returned."""
        self.keeper.memory.change(alter, *contents)
        self.keeper.note(CHANGE, what)
        self.ask(Service.adopt)
        return what

    @contextmanager
    def attending(self, needs_machine: bool = True) -> Iterator[None]:
        """Keep the feeder off, whatever the button or auto_start say: a hand is in the machine."""
        if needs_machine and (standing := self.ask(lambda service: service.standing)):
            raise SortbinError(standing.advice)
        if not self.ask(Service.attend):
            raise SortbinError(_("Not while sorting. Type stop, and let the belt clear."))
        try:
            yield
        finally:
            self.ask(Service.release)

    def until(self, is_done: Callable[[], object], seconds: float) -> Talk[bool]:
        give_up_ns = self.clock() + seconds * SECOND_NS
        while not is_done():
            if self.clock() > give_up_ns:
                return False
            yield WAIT
        return True
