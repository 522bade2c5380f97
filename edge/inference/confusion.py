"""Counts of true against predicted classes, and the scores that follow from them."""

from dataclasses import dataclass

import numpy as np

NOT_FOUND = "not found"


@dataclass(frozen=True)
class Confusion:
    classes: tuple[str, ...]
    counts: np.ndarray  # int64 [true, predicted and then not found]

    @classmethod
    def of(cls, classes: tuple[str, ...], true: np.ndarray, predicted: np.ndarray) -> "Confusion":
        """Count class indices. A prediction of -1 is an object that was not found."""
        counts = np.zeros((len(classes), len(classes) + 1), np.int64)
        np.add.at(counts, (true, predicted), 1)
        return cls(classes, counts)

    @property
    def objects(self) -> int:
        return int(self.counts.sum())

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.objects)

    @property
    def recalls(self) -> dict[str, float]:
        """The share that was labelled right, for each class that had objects."""
        return {name: row[name] / sum(row.values()) for name, row in self.table.items()}

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean(list(self.recalls.values())))

    @property
    def table(self) -> dict[str, dict[str, int]]:
        columns = (*self.classes, NOT_FOUND) if self.counts[:, -1].any() else self.classes
        rows = zip(self.classes, self.counts.tolist(), strict=True)
        return {name: dict(zip(columns, row, strict=False)) for name, row in rows if any(row)}

    @property
    def mistakes(self) -> list[tuple[float, str, str]]:
        """(share of the true class, true, predicted), the commonest first."""
        rows = self.table.items()
        found = [(n / sum(row.values()), true, said) for true, row in rows for said, n in row.items() if said != true]
        return sorted((mistake for mistake in found if mistake[0]), reverse=True)
