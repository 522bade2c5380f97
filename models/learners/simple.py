"""Classifiers that only remember: one nearest neighbour, fuzzy c-means, and none at all."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier

from edge.inference.prototypes import Prototypes
from edge.inference.rules import Constant
from edge.settings import Settings
from models.learners.lesson import Lesson


class _Nearest:
    def __init__(self, rows: np.ndarray, labels: np.ndarray) -> None:
        self.predict = KNeighborsClassifier(1).fit(rows, labels).predict
        self.stage = Prototypes(rows[np.argsort(labels)].astype(np.float32), np.bincount(labels).astype(np.int32))


class NearestLearner(Settings, frozen=True, tag="nearest"):
    def fit(self, lesson: Lesson) -> _Nearest:
        return _Nearest(lesson.rows, lesson.labels)

    def export(self, nearest: _Nearest, rows: np.ndarray) -> Prototypes:
        return nearest.stage


class FuzzyLearner(NearestLearner, frozen=True, tag="fuzzy-c-means"):
    """A cluster for each class, with m = 2. They start at the classes' means, and are then matched to classes."""

    def fit(self, lesson: Lesson) -> _Nearest:
        rows, classes = lesson.rows.astype(float), np.eye(lesson.classes)[lesson.labels]
        members = classes
        for _ in range(300):
            centres = np.square(members).T @ rows / np.square(members).sum(axis=0)[:, None]
            nearness, before = 1 / (cdist(rows, centres, "sqeuclidean") + 1e-12), members
            members = nearness / nearness.sum(axis=1, keepdims=True)
            if np.abs(members - before).max() < 1e-6:
                break
        clusters, labels = linear_sum_assignment(members.T @ classes, maximize=True)
        return _Nearest(centres[clusters], labels)


class RulesAlone(Settings, frozen=True, tag="rules-alone"):
    """Every object has the best grade unless a rule says otherwise."""

    def fit(self, lesson: Lesson) -> Any:
        return DummyClassifier(strategy="constant", constant=lesson.best).fit(lesson.rows, lesson.labels)

    def export(self, dummy: Any, rows: np.ndarray) -> Constant:
        return Constant(int(dummy.constant), int(dummy.n_classes_))
