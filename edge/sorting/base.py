"""What the frame loops of both modes share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from edge.clock import Clock
from edge.inference.classifier import Classifier
from edge.inference.surface_model import Inspector
from edge.rig import Rig
from edge.sorting.choices import Choices
from edge.sorting.load import Load
from edge.sorting.triggers import trigger_for
from edge.valves.timetable import Valves


@dataclass(frozen=True)
class Troubles:
    """Counts of all that kept an object from being sorted."""

    late_shots: int
    cut_shots: int
    dropped_frames: int
    blind_gaps: int  # runs of dropped frames so long that an object could cross the view unseen
    unjudged: int
    unaimed: int
    striped_frames: int
    clumps: int
    shed_frames: int  # in which splitting or judging was left out for want of time


Judge = TypeVar("Judge", Classifier, Inspector)


class Loop(Generic[Judge]):
    """What sorting objects and inspecting a surface share: routes, triggers, valves and the count of troubles."""

    def __init__(
        self, classifier: Judge, rig: Rig, size_px: tuple[int, int], period_ns: int, valves: Valves, clock: Clock
    ) -> None:
        self.classifier: Judge = classifier
        self.rig, self.view, self.trigger = rig, rig.belt.view(size_px), trigger_for(rig, period_ns)
        self._valves, self._clock, self._period_ns = valves, clock, period_ns
        self._last_ns: int | None = None
        self.load = Load(period_ns)
        self._dropped_frames = self._blind_gaps = self.striped_frames = 0

    def choose(self, keep: Sequence[str], choices: Choices) -> None:
        classes = self.classifier.model.labels
        self.route, self.weights = choices.route(classes, keep, self.rig.outlet), choices.weights(classes)

    def resume(self) -> None:
        """Carry on after frames that were left out on purpose."""
        self._last_ns = None
        self.trigger.forget()
        self.load.forget()

    @property
    def speed_mm_s(self) -> float:
        """NaN until something has been seen to move."""
        raise NotImplementedError

    @property
    def unjudged(self) -> int:
        raise NotImplementedError

    @property
    def clumps(self) -> int:
        return 0

    @property
    def troubles(self) -> Troubles:
        misses, trigger, gaps = self._valves.misses, self.trigger, (self._dropped_frames, self._blind_gaps)
        late = misses.late + trigger.late
        rest = self.unjudged, trigger.aimer.unaimed, self.striped_frames, self.clumps, self.load.shed_frames
        return Troubles(late, misses.cut, *gaps, *rest)

    def _count_drops(self, exposed_ns: int) -> None:
        gap_ns = 0 if self._last_ns is None else exposed_ns - self._last_ns
        if (dropped := round(gap_ns / self._period_ns) - 1) > 0:
            self._dropped_frames += dropped
            self._blind_gaps += self.speed_mm_s * gap_ns / 1e9 > 0.7 * self.view.length_mm
        self._last_ns = exposed_ns
