"""The frame loop."""

from collections.abc import Sequence

import numpy as np

from calibration.background import Background
from edge.cameras.camera import Frame
from edge.clock import FAR_FUTURE_NS, Clock
from edge.inference.classifier import Classifier
from edge.inference.model import UNKNOWN
from edge.rig import Rig
from edge.sorting.aim import NOBODY
from edge.sorting.base import Loop
from edge.sorting.choices import Choices
from edge.sorting.contrast import stain_limits
from edge.sorting.load import Shedding
from edge.sorting.routing import PASS
from edge.sorting.sides import SideView
from edge.sorting.tracker import Tracker
from edge.sorting.tracks import NONE
from edge.valves.timetable import Valves
from edge.vision.finder import Finder
from edge.vision.patches import Patches


class Sorter(Loop[Classifier]):
    def __init__(
        self,
        classifier: Classifier,
        keep: Sequence[str],
        rig: Rig,
        background: Background,
        period_ns: int,
        valves: Valves,
        clock: Clock,
        side_backgrounds: Sequence[Background] = (),
    ) -> None:
        super().__init__(classifier, rig, background.size_px, period_ns, valves, clock)
        self.finder = Finder(background)
        self.sides = [SideView(n, rig.side_camera[n], each) for n, each in enumerate(side_backgrounds)]
        self.tracker = Tracker(self.view, period_ns, len(self.sides))
        self.measured: tuple[Patches, np.ndarray] | None = None  # in the last frame, with their scores
        self.use(classifier)
        self.choose(keep, Choices())

    def step(self, frame: Frame) -> np.ndarray:
        """Sort one frame. Return the verdicts that it fixed, which are valid until the next."""
        began_ns, shedding, self.measured = self._clock(), self.load.shedding, None
        blobs = self.finder.find(frame.pixels, splitting=shedding < Shedding.SPLITTING)
        unmeasured = self.tracker.follow(blobs, frame.exposed_ns, self._views[shedding], self.trigger.belt_mm_s)
        if len(unmeasured):
            self._judge(unmeasured)
        for side, picture in zip(self.sides, frame.sides, strict=False):
            if picture and (more := side.look(picture, self.tracker, self.classifier)) is not None:
                self.tracker.score(more, self.weights, self._badness)
        self.trigger.follow(frame.exposed_ns, *self.tracker.pace, self._valves.pulses)
        verdicts = self._fire(self._clock())
        if len(marks := self.tracker.give_up_marks(blobs)):
            self.finder.absorb(marks)
        self.finder.adapt(seldom=shedding >= Shedding.CHORES)
        self._count_drops(frame.exposed_ns)
        self.load.note(self._clock() - began_ns)
        return verdicts

    def _judge(self, blobs: np.ndarray) -> None:
        self.measured = self.classifier.judge(self.finder, blobs, self.view.mm_per_px, self.rig.belt.size_offset_mm)
        self.tracker.score(self.measured[1], self.weights, self._badness)

    def finish(self, last: Frame | None = None) -> np.ndarray:
        """Fix the verdicts of all that is still in view, when no more frames will come."""
        return self._fire(self._clock(), ending=True)

    def hurry(self) -> np.ndarray:
        """Fix the verdicts of all that has been measured, as must be done before `use`."""
        return self._fire(FAR_FUTURE_NS)

    def use(self, classifier: Classifier) -> None:
        """Judge by another model from the next frame on. Call `choose` next."""
        self.classifier = classifier
        self._views = max(classifier.model.views - len(self.sides), 1), 1, 1, 0  # of each object, by what is shed
        self.finder.expect(classifier.model.product_at(self.view.mm_per_px))
        for side in self.sides:
            side.expect(classifier)
        self.finder.ignore_stains(*stain_limits(classifier.model, self.finder.background))
        self.tracker.forget_scores()

    def choose(self, keep: Sequence[str], choices: Choices) -> None:
        super().choose(keep, choices)
        model = self.classifier.model
        self._badness = model.badness(model.fuse, self.route != PASS)
        # A clump may hide a reject, so it goes where `unknown` does, even with a model that has no such label.
        outlet = choices.route([*model.classes, UNKNOWN], keep, self.rig.outlet)[-1]
        self._clump = len(model.classes) if UNKNOWN in model.labels else NONE, int(outlet)

    @property
    def speed_mm_s(self) -> float:
        return self.tracker.speed_mm_s

    @property
    def unjudged(self) -> int:
        return self.tracker.unjudged

    @property
    def clumps(self) -> int:
        return self.tracker.clumps

    def _fire(self, now_ns: int, ending: bool = False) -> np.ndarray:
        verdicts = self.tracker.settle(self.route, self.weights, self.trigger.outlets, now_ns, ending, self._clump)
        others = self.tracker.bystanders(self.route, self.weights) if len(verdicts) else NOBODY
        self._valves.schedule(self.trigger.shots(verdicts, self._clock(), others))
        return verdicts
