"""The frame loop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.background import Background
from edge.cameras.camera import Frame
from edge.clock import FAR_FUTURE_NS, Clock
from edge.inference.model import Classifier
from edge.rig import Rig
from edge.sorting.aim import Aimer
from edge.sorting.routing import routes
from edge.sorting.tracker import Tracker
from edge.valves.timetable import Valves
from edge.vision.finder import Finder


@dataclass(frozen=True)
class Troubles:
    """Counts of all that kept an object from being sorted."""

    late_shots: int
    cut_shots: int
    dropped_frames: int
    unjudged: int
    unaimed: int


class Sorter:
    def __init__(
        self,
        classifier: Classifier,
        keep: Sequence[str],
        rig: Rig,
        background: Background,
        period_ns: int,
        valves: Valves,
        clock: Clock,
    ) -> None:
        self.classifier, self.rig, self.view = classifier, rig, rig.belt.view(background.size_px)
        self.route = routes(classifier.model.classes, keep, rig.outlet)
        self.finder = Finder(background, classifier.model.usual_size.rounded)
        self.tracker, self.aimer = Tracker(self.view, period_ns), Aimer(rig.outlet)
        self._valves, self._clock, self._period_ns = valves, clock, period_ns
        self._last_ns: int | None = None
        self._dropped_frames = 0

    def step(self, frame: Frame) -> np.ndarray:
        """Sort one frame. Return the verdicts that it fixed, which are valid until the next."""
        model = self.classifier.model
        blobs = self.finder.find(frame.pixels)
        unmeasured = self.tracker.follow(blobs, frame.exposed_ns, model.views)
        if len(unmeasured):
            patches = self.finder.cut(unmeasured, model.patch_px, self.view.mm_per_px)
            features = self.classifier.measure(patches)
            self.tracker.score(self.classifier.classify(features))
        verdicts = self.tracker.settle(self.route, self.aimer.outlets, self._clock())
        self._valves.schedule(self.aimer.shots(verdicts))
        self.finder.adapt()
        self._count_drops(frame.exposed_ns)
        return verdicts

    def finish(self) -> np.ndarray:
        """Fix the verdicts of all that is still in view, when no more frames will come."""
        verdicts = self.tracker.settle(self.route, self.aimer.outlets, self._clock(), ending=True)
        self._valves.schedule(self.aimer.shots(verdicts))
        return verdicts

    def hurry(self) -> np.ndarray:
        """Fix the verdicts of all that has been measured, as must be done before `use`."""
        verdicts = self.tracker.settle(self.route, self.aimer.outlets, FAR_FUTURE_NS)
        self._valves.schedule(self.aimer.shots(verdicts))
        return verdicts

    def use(self, classifier: Classifier) -> None:
        """Judge by another model from the next frame on."""
        self.classifier, self.route = (
            classifier,
            routes(classifier.model.classes, classifier.model.keep, self.rig.outlet),
        )
        self.finder.rounded = classifier.model.usual_size.rounded
        self.tracker.forget_scores()

    @property
    def troubles(self) -> Troubles:
        misses = self._valves.misses
        return Troubles(misses.late, misses.cut, self._dropped_frames, self.tracker.unjudged, self.aimer.unaimed)

    def _count_drops(self, exposed_ns: int) -> None:
        if self._last_ns is not None:
            self._dropped_frames += max(round((exposed_ns - self._last_ns) / self._period_ns) - 1, 0)
        self._last_ns = exposed_ns
