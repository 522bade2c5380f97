"""A line that sorts separate objects."""

import numpy as np

from edge.cameras.camera import Frame
from edge.inference.classifier import Classifier
from edge.records.collection import Collection
from edge.service.books import Books
from edge.service.lanes import Lanes
from edge.service.line import Line
from edge.service.sight import Sight
from edge.sorting.choices import Choices
from edge.sorting.contrast import faint_classes
from edge.sorting.loop import Sorter
from edge.sorting.routing import PASS
from edge.vision.finder import Finder, as_frame
from edge.vision.portrait import portrait


class ObjectLine(Line):
    """`calibrated` says that a person has vouched for the sorter's background."""

    sorter: Sorter

    def __init__(self, sorter: Sorter, calibrated: bool, books: Books, collection: Collection) -> None:
        self.sorter, self.calibrated, self._collection = sorter, calibrated, collection
        self._lanes = None if calibrated else Lanes(sorter)
        self._faint_classes = faint_classes(sorter.classifier.model, sorter.finder.background)
        super().__init__(books)

    @property
    def is_trusted(self) -> bool:
        """Its background is surely a real belt, and not a lamp that was off or a lens that was dirty."""
        return self.calibrated or (self.has_sorted and not (self._lanes and self._lanes.problem))

    @property
    def problem(self) -> str | None:
        strange = "belt-changed" if self._is_strange else None
        lanes = self._lanes.problem if self._lanes else None
        return self.blindness or strange or self.sight.problem or super().problem or lanes

    @property
    def warnings(self) -> list[str]:
        return self.sight.warnings

    @property
    def conditions(self) -> tuple[float | None, float | None]:
        return round(float(self.sorter.finder.lighting.light.mean()), 3), round(self.sight.dirt, 3)

    @property
    def finders(self) -> list[Finder]:
        return [self.sorter.finder, *(side.finder for side in self.sorter.sides)]

    @property
    def is_busy(self) -> bool:
        return self.sorter.tracker.is_busy or self.sorter.trigger.is_busy

    @property
    def is_blind(self) -> bool:
        return bool(self.blindness or self._is_strange)

    def restart(self) -> None:
        """Forget past troubles, and take the light as the next frame shows it."""
        super().restart()
        self.sorter.finder.lighting.stained_share = 0
        self.sight, self._is_strange = Sight(self.sorter.finder), False
        self._side_sights = [Sight(finder) for finder in self.finders[1:]]

    def take(self, frame: Frame) -> int:
        self.frames += 1
        if self.frames == 1 or self._is_strange:
            found = self.sorter.finder.lighting.find(as_frame(frame.pixels))
            self._is_strange = self.calibrated and not (found or self.has_sorted)
            self.sight.review()
        self.blindness = self.sight.blindness(frame, self.sorter.trigger.is_paused)
        for sight, side in zip(self._side_sights, frame.sides, strict=True):
            problem = (sight.blindness(side, self.sorter.trigger.is_paused) or sight.problem) if side else None
            self.blindness = self.blindness or problem
        if self.is_blind:
            return 0
        verdicts = self.sorter.step(frame)
        if self.sorter.measured and self._collection.is_open and self._books.is_open and not self.sorter.load.shedding:
            self._collect(frame)
        return self._count(verdicts)

    def use(self, classifier: Classifier, choices: Choices) -> None:
        if classifier is not self.sorter.classifier:
            self._count(self.sorter.hurry())
            self.sorter.use(classifier)
            self._faint_classes = faint_classes(classifier.model, self.sorter.finder.background)
        super().use(classifier, choices)
        routes = zip(classifier.model.labels, self.sorter.route, strict=True)
        self.faint = tuple(name for name, outlet in routes if outlet != PASS and name in self._faint_classes)

    def _count(self, verdicts: np.ndarray) -> int:
        if len(verdicts) and self._books.is_open and self._lanes:
            self._lanes.update(verdicts)
        return super()._count(verdicts)

    def _collect(self, frame: Frame) -> None:
        if self.sorter.measured:
            sorter, (patches, scores) = self.sorter, self.sorter.measured
            label = sorter.classifier.model.labels[int(scores[0].argmax())]
            if self._collection.wants(label):
                self._collection.offer(label, portrait(frame.pixels, sorter.finder, patches, 0, sorter.view.mm_per_px))
