"""A quick stand-in for training: kernel ridge regression, whose held-out scores all follow from one inverse."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv
from sklearn.metrics.pairwise import rbf_kernel

from edge.inference.scaling import ZScore
from edge.vision.features import NOISE_OF
from edge.vision.fixed import ONE
from models.learners.ridge import PENALTY, WIDTH
from models.samples import Table

MOST_ROWS = 1400


def scaled_rows(table: Table, names: tuple[str, ...]) -> np.ndarray:
    features = table.features.take([table.names.index(name) for name in names], axis=1)
    return ZScore.fitted(features, np.array([NOISE_OF[name] * ONE for name in names])).build(len(names))[0](features)


@dataclass(frozen=True)
class Trial:
    table: Table
    labels: np.ndarray  # of each row, like the next two
    folds: np.ndarray
    original: np.ndarray

    def run(self, names: tuple[str, ...]) -> tuple[float, float]:
        """Return the balanced accuracy, and the squared error, which is the steadier guide."""
        rows, classes = scaled_rows(self.table, names), self.labels.max() + 1
        likeness = rbf_kernel(rows, gamma=WIDTH / max(float(rows.var(axis=0).sum()), 1)).astype(float)
        inverse, wanted = (
            inv(likeness + PENALTY * np.eye(len(rows)), check_finite=False),
            np.eye(classes)[self.labels] - 1 / classes,
        )
        duals, outputs = inverse @ wanted, np.empty_like(wanted)
        for own in (self.folds == fold for fold in np.unique(self.folds)):
            outputs[own] = wanted[own] - np.linalg.solve(inverse[np.ix_(own, own)], duals[own])
        outputs, labels = outputs[self.original], self.labels[self.original]
        others = np.where(wanted[self.original] > 0, -np.inf, outputs).max(axis=1)
        shortfalls = np.square((0.5 - outputs[np.arange(len(labels)), labels] + others).clip(0, 1))
        error = np.mean([shortfalls[labels == label].mean() for label in np.unique(labels)])
        return float(np.mean([np.mean(outputs.argmax(axis=1)[labels == n] == n) for n in np.unique(labels)])), float(
            error
        )
