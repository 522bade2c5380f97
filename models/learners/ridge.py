"""Kernel ridge regression that learns how much each feature matters, from its own gradients.

That is the diagonal form of Radhakrishnan, Beaglehole, Pandit and Belkin's recursive feature machine.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.linalg import cho_factor, cho_solve
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.class_weight import compute_sample_weight

from edge.inference.ridge import KernelRidge
from edge.settings import Settings
from models.learners.lesson import Lesson, Positive

WIDTH, PENALTY = 0.3, 0.03

_BLOCK = 4096  # rows at a time


@dataclass(frozen=True)
class _Machine:
    weights: np.ndarray
    vectors: np.ndarray
    coefficients: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return (rbf_kernel(rows * self.weights, self.vectors, gamma=1) @ self.coefficients).argmax(axis=1)


class RidgeLearner(Settings, frozen=True, tag="kernel-ridge"):
    vectors: Annotated[int, Meta(ge=8, le=8000)] | None = None  # by default 1500 to 2500, by the rows
    width: Positive = WIDTH  # gamma times the features' total variance
    penalty: Positive = PENALTY
    rounds: Annotated[int, Meta(ge=0, le=10)] = 4

    def fit(self, lesson: Lesson) -> _Machine:
        rows, shares = lesson.rows, compute_sample_weight("balanced", lesson.labels)
        wanted = np.eye(lesson.classes)[lesson.labels] - 1 / lesson.classes
        luck = np.random.default_rng(lesson.seed).exponential(size=len(rows))
        count = self.vectors or np.clip(len(rows) // 6, 1500, 2500)
        some, relevance = np.argsort(luck / shares)[:count], np.ones(rows.shape[1])
        for turn in range(self.rounds + 1):
            weights = np.sqrt(relevance * self.width / max(float(relevance @ rows.var(axis=0)), 1))
            vectors = rows[some] * weights
            likeness = rbf_kernel(vectors, gamma=1)
            if turn < self.rounds:
                duals = cho_solve(cho_factor(likeness + self.penalty * np.eye(len(some))), wanted[some])
                slopes = (likeness @ (d[:, None] * vectors) - (likeness @ d)[:, None] * vectors for d in duals.T)
                relevance = np.sum([np.square(each * weights).sum(axis=0) for each in slopes], axis=0)
                relevance = relevance / (relevance.mean() + 1e-30) + 0.01
        normal, right = self.penalty * likeness + 1e-6 * np.eye(len(some)), np.zeros((len(some), lesson.classes))
        for first in range(0, len(rows), _BLOCK):
            block = np.s_[first : first + _BLOCK]
            roots = np.sqrt(shares[block, None])
            design = rbf_kernel(rows[block] * weights, vectors, gamma=1) * roots
            normal, right = normal + design.T @ design, right + design.T @ (wanted[block] * roots)
        return _Machine(weights, vectors, cho_solve(cho_factor(normal), right))

    def export(self, machine: _Machine, rows: np.ndarray) -> KernelRidge:
        return KernelRidge(*(each.astype(np.float32) for each in vars(machine).values()))
