"""The frame loop on a live camera, with the checks that say whether it can be trusted."""

from typing import Any

import numpy as np

from edge.cameras.camera import Frame
from edge.service.books import Books
from edge.service.streaks import Streaks
from edge.sorting.base import Loop
from edge.sorting.choices import Choices
from edge.sorting.routing import PASS


class Line:
    """What the lines of both modes do."""

    sorter: Loop
    blindness: str | None = None
    has_sorted = False
    faint: tuple[str, ...] = ()  # classes to eject that look like the belt

    def __init__(self, books: Books) -> None:
        self._books, self._choices = books, Choices()
        self.restart()

    @property
    def is_trusted(self) -> bool:
        raise NotImplementedError

    @property
    def problem(self) -> str | None:
        load, missed = self.sorter.load, self._streaks.problem
        if load.is_too_much or (missed and load.is_strained):
            missed = "overloaded"
        return self.blindness or missed or self.sorter.trigger.problem or None

    @property
    def warnings(self) -> list[str]:
        return []

    @property
    def conditions(self) -> tuple[float | None, float | None]:
        """The light, over that in which the belt was learned, and the share of the view that is dirty."""
        return None, None

    @property
    def is_busy(self) -> bool:
        raise NotImplementedError

    @property
    def is_blind(self) -> bool:
        return bool(self.blindness)

    def restart(self) -> None:
        """Forget past troubles."""
        self.sorter.resume()
        self.frames = 0
        self._watch_streaks()

    def take(self, frame: Frame) -> int:
        """Sort a frame, and return how many verdicts it gave."""
        raise NotImplementedError

    def use(self, classifier: Any, choices: Choices) -> None:
        """The model must be of this line's mode."""
        self._choices = choices
        self.sorter.choose(classifier.model.keep, choices)
        self._watch_streaks()

    def _watch_streaks(self) -> None:
        usual, ejected = self._choices.usual_rejects, self.sorter.route != PASS
        if usual is None:
            usual = 1 if ejected.all() else self._books.usual_rejects(self.sorter.classifier.model.labels, ejected)
        self.usual_rejects, self._streaks = usual, Streaks(self.sorter.troubles, usual)

    def _count(self, verdicts: np.ndarray) -> int:
        self.has_sorted |= bool(len(verdicts)) and self._books.is_open
        unsorted = self._streaks.update(self.sorter.troubles, verdicts["outlet"] != PASS)
        self._books.count(verdicts, self.sorter, unsorted)
        return len(verdicts)
