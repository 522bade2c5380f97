"""What every learner is given."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

Positive = Annotated[float, Meta(gt=0, le=1e6)]


@dataclass(frozen=True)
class Lesson:
    rows: np.ndarray
    labels: np.ndarray  # every class from 0 up has some
    groups: np.ndarray  # rows of one group must not be split by a learner's own validation
    seed: int
    best: int = 0  # the class of an object with nothing wrong

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    def splits(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return (rows to learn from, rows to try on). Where groups are too few to split, both are all."""
        groups = np.unique(self.groups, return_inverse=True)[1]
        first_label = np.zeros(groups.max() + 1)
        first_label[groups] = self.labels
        order = np.lexsort((np.random.default_rng(self.seed).random(len(first_label)), first_label))
        folds = (np.argsort(order) % count)[groups]
        pairs = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(count)]
        usable = [(rest, own) for rest, own in pairs if len(own) and len(set(self.labels[rest])) == self.classes]
        return usable or [(np.arange(len(groups)),) * 2]
