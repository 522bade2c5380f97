"""The frame loop on a live camera, with the checks that say whether it can be trusted."""

import numpy as np

from calibration.background import from_frames
from edge.cameras.camera import Frame
from edge.clock import Clock
from edge.inference.model import Classifier
from edge.rig import Rig
from edge.service.books import Books
from edge.service.panel import Panel
from edge.service.sight import Sight
from edge.service.streaks import Streaks
from edge.sorting.loop import Sorter
from edge.sorting.routing import PASS

LEARN_FRAMES = 8
_MOVING_MM_S = 2.0


class Line:
    def __init__(
        self, empty: list[np.ndarray], classifier: Classifier, rig: Rig, period_ns: int, panel: Panel, clock: Clock
    ) -> None:
        background, self._clock = from_frames(empty), clock
        self.sorter = Sorter(classifier, classifier.model.keep, rig, background, period_ns, panel, clock)
        self._sight, self._streaks = Sight(background, self.sorter.finder.belt_colour), Streaks(self.sorter.troubles)
        self.blindness: str | None = None
        self.frames = 0
        self.proven = False  # it has sorted something, so its background is a real belt

    @property
    def problem(self) -> str | None:
        return self.blindness or self._streaks.problem

    @property
    def is_busy(self) -> bool:
        tracks = self.sorter.tracker.tracks
        return bool((~tracks["settled"] & (tracks["motion"]["speed"] > _MOVING_MM_S)).any())

    def take(self, frame: Frame, books: Books) -> int:
        """Sort a frame, and return how many verdicts it gave."""
        self.blindness, self.frames = self._sight.problem(frame), self.frames + 1
        return 0 if self.blindness else self._count(self.sorter.step(frame), books)

    def use(self, classifier: Classifier, books: Books) -> None:
        self._count(self.sorter.hurry(), books)
        self.sorter.use(classifier)

    def forgive(self) -> None:
        self._streaks = Streaks(self.sorter.troubles)

    def _count(self, verdicts: np.ndarray, books: Books) -> int:
        rejects = int(np.count_nonzero(verdicts["outlet"] != PASS))
        books.count(verdicts, self.sorter, self._streaks.update(self.sorter.troubles, len(verdicts), rejects))
        return len(verdicts)
