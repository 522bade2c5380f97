"""Gaussian Bayes, and AdaBoost.M1 over it. scikit-learn's QDA takes no sample weights, and its AdaBoost is SAMME."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from edge.inference.gaussians import Gaussians
from edge.settings import Settings
from models.learners.lesson import Lesson

_RIDGE = 1e-5  # of each column's variance, so that a class that never varies in one has a density


@dataclass(frozen=True)
class Bayes:
    means: np.ndarray
    whiteners: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None, pooling: float = 0) -> "Bayes":
        """`pooling` is the share of each class's covariance that is taken from the mean of all classes'."""
        rows, weights = rows.astype(float), np.ones(len(rows)) if weights is None else weights
        shares = weights * (labels == np.arange(labels.max() + 1)[:, None])
        priors, shares = shares.sum(axis=1) / weights.sum(), shares / shares.sum(axis=1, keepdims=True)
        means = shares @ rows
        spreads = np.array([(rows - mean).T * share @ (rows - mean) for mean, share in zip(means, shares, strict=True)])
        spreads += pooling * (spreads.mean(axis=0) - spreads) + np.diag(_RIDGE * rows.var(axis=0) + 1e-12)
        roots = np.linalg.cholesky(spreads)
        return cls(means, np.linalg.inv(roots), np.log(priors) - np.log(np.einsum("cii->ci", roots)).sum(axis=1))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        whitened = (rows - self.means[:, None]) @ self.whiteners.transpose(0, 2, 1)
        return (self.offsets[:, None] - np.square(whitened).sum(axis=2) / 2).argmax(axis=0)


@dataclass(frozen=True)
class Committee:
    members: list[Bayes]
    votes: list[float]

    def predict(self, rows: np.ndarray) -> np.ndarray:
        ballots = np.eye(len(self.members[0].means))[[member.predict(rows) for member in self.members],]
        return np.tensordot(self.votes, ballots, 1).argmax(axis=1)


class BayesLearner(Settings, frozen=True, tag="bayes"):
    rounds: Annotated[int, Meta(ge=1, le=50)] = 1  # of AdaBoost.M1
    pooling: Annotated[float, Meta(ge=0, le=1)] = 0.0

    def fit(self, lesson: Lesson) -> Committee:
        weights, committee = np.full(len(lesson.rows), 1 / len(lesson.rows)), Committee([], [])
        for _ in range(self.rounds):
            member = Bayes.of(lesson.rows, lesson.labels, weights, self.pooling)
            right = member.predict(lesson.rows) == lesson.labels
            error = weights[~right].sum()
            if error >= 0.5:
                return committee if committee.members else Committee([member], [1.0])
            beta = max(error, 0.5 / len(weights) * right.all()) / (1 - error)  # no error counts as half of one
            committee.members.append(member)
            committee.votes.append(float(np.log(1 / beta)))
            if right.all():
                break
            weights = np.where(right, weights * beta, weights)
            weights /= weights.sum()
        return committee

    def export(self, committee: Committee, rows: np.ndarray) -> Gaussians:
        parts = ([getattr(each, name) for each in committee.members] for name in ("means", "whiteners", "offsets"))
        return Gaussians(*(np.array(part, np.float32) for part in (*parts, committee.votes)))
