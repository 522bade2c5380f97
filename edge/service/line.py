"""The frame loop on a live camera, with the checks that say whether it can be trusted."""

import numpy as np

from edge.cameras.camera import Frame
from edge.inference.model import Classifier
from edge.records.collection import Collection
from edge.service.books import Books
from edge.service.lanes import Lanes
from edge.service.sight import Sight
from edge.service.streaks import Streaks
from edge.sorting.choices import Choices
from edge.sorting.contrast import faint_classes
from edge.sorting.loop import Sorter
from edge.sorting.routing import PASS
from edge.vision.finder import Finder, as_frame
from edge.vision.portrait import portrait


class Line:
    """`calibrated` says that a person has vouched for the sorter's background."""

    def __init__(self, sorter: Sorter, calibrated: bool, books: Books, collection: Collection) -> None:
        self.sorter, self.calibrated, self._books, self._collection = sorter, calibrated, books, collection
        self._lanes, self._choices = None if calibrated else Lanes(sorter), Choices()
        self.blindness: str | None = None
        self.has_sorted = False
        self.faint: list[str] = []  # classes to eject that look like the belt
        self.restart()

    @property
    def is_trusted(self) -> bool:
        """Its background is surely a real belt, and not a lamp that was off or a lens that was dirty."""
        return self.calibrated or (self.has_sorted and not (self._lanes and self._lanes.problem))

    @property
    def problem(self) -> str | None:
        strange = "belt-changed" if self._is_strange else None
        slow = self.sight.problem or self._streaks.problem or (self._lanes.problem if self._lanes else None)
        return self.blindness or strange or slow or self.sorter.trigger.problem or None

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
        self.sorter.resume()
        self.sorter.finder.lighting.stained_share = 0
        self.sight, self.frames, self._is_strange = Sight(self.sorter.finder), 0, False
        self._side_sights = [Sight(finder) for finder in self.finders[1:]]
        self._watch_streaks()

    def take(self, frame: Frame) -> int:
        """Sort a frame, and return how many verdicts it gave."""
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
        if self.sorter.measured and self._collection.is_open and self._books.is_open:
            self._collect(frame)
        return self._count(verdicts)

    def use(self, classifier: Classifier, choices: Choices) -> None:
        if classifier is not self.sorter.classifier:
            self._count(self.sorter.hurry())
            self.sorter.use(classifier)
        self._choices = choices
        self.sorter.choose(classifier.model.keep, choices)
        ejected = [name for name, n in zip(classifier.model.classes, self.sorter.route, strict=True) if n != PASS]
        self.faint = [
            name for name in faint_classes(classifier.model, self.sorter.finder.background) if name in ejected
        ]
        self._watch_streaks()

    def _watch_streaks(self) -> None:
        usual, ejected = self._choices.usual_rejects, self.sorter.route != PASS
        if usual is None:
            usual = 1 if ejected.all() else self._books.usual_rejects(self.sorter.classifier.model.classes, ejected)
        self.usual_rejects, self._streaks = usual, Streaks(self.sorter.troubles, usual)

    def _count(self, verdicts: np.ndarray) -> int:
        if len(verdicts) and self._books.is_open:
            self.has_sorted = True
            if self._lanes:
                self._lanes.update(verdicts)
        unsorted = self._streaks.update(self.sorter.troubles, verdicts["outlet"] != PASS)
        self._books.count(verdicts, self.sorter, unsorted)
        return len(verdicts)

    def _collect(self, frame: Frame) -> None:
        if self.sorter.measured:
            sorter, (patches, scores) = self.sorter, self.sorter.measured
            label = sorter.classifier.model.classes[int(scores[0].argmax())]
            if self._collection.wants(label):
                self._collection.offer(label, portrait(frame.pixels, sorter.finder, patches, 0, sorter.view.mm_per_px))
