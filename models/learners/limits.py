"""A limit on each of one or two areas, as the board method's simplest classifier."""

import itertools
from dataclasses import dataclass

import numpy as np

from edge.errors import SortbinError
from edge.inference.alarm import Limits
from edge.settings import Settings
from models.learners.lesson import Lesson
from models.roc import equal_error


@dataclass(frozen=True)
class _Over:
    limits: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return (rows.clip(0) + 1.0 > self.limits).any(axis=1).astype(int)


class LimitsLearner(Settings, frozen=True, tag="thresholds"):
    def fit(self, lesson: Lesson) -> _Over:
        """Take the limits with the lowest equal error rate."""
        if lesson.classes != 2 or lesson.rows.shape[1] > 2:
            raise SortbinError("The classifier 'thresholds' is for two classes, and one or two areas. Choose another.")
        areas, true = lesson.rows.clip(0) + 1.0, lesson.labels == 1
        choices = np.quantile(areas[~true], [0.5, 0.8, 0.9, 0.95, 0.98, 1], axis=0).T
        tried = [(*equal_error(true, (areas / each).max(axis=1)), each) for each in itertools.product(*choices)]
        _, factor, limits = min(tried)
        return _Over(np.multiply(limits, max(factor, 1e-6), dtype=np.float32))

    def export(self, over: _Over, rows: np.ndarray) -> Limits:
        return Limits(over.limits)
