"""The board's own learner: a least-squares support vector machine, which takes one linear solve per pair of classes."""

from itertools import combinations

import numpy as np

from edge.inference.scaling import ZScore
from edge.inference.stages import AnyStage
from edge.inference.svm import RbfSvm

_WIDTH, _RIDGE = 0.2, 0.1
_SURE = 2.0  # the margin of a typical example, so that scores are about as sharp as a trained machine's


def fit(features: np.ndarray, copies: np.ndarray, labels: np.ndarray, noise: np.ndarray) -> tuple[AnyStage, ...]:
    """Return stages from features to scores. `labels` must rise. `copies` is [variations, objects, features].

    Only the originals become support vectors, but their weights must suit the copies too.
    """
    scaling = ZScore.fitted(features, noise)
    scale = scaling.build(features.shape[1])[0]
    vectors, rows = scale(features), scale(np.concatenate([features, *copies])).astype(np.float64)
    gamma = _WIDTH / max(float(vectors.var(axis=0).sum()), 1)
    squares = np.square(rows).sum(axis=1)
    likeness = np.exp(gamma * (2 * rows @ vectors.T - squares[:, None] - squares[: len(vectors)]))
    counts, row_labels = np.bincount(labels), np.tile(labels, 1 + len(copies))
    coefficients, bias = np.zeros((len(counts) - 1, len(labels)), np.float32), []
    for first, second in combinations(range(len(counts)), 2):
        own, used = (np.flatnonzero((each == first) | (each == second)) for each in (labels, row_labels))
        design = np.column_stack([likeness[np.ix_(used, own)], np.ones(len(used))])
        weighted = design.T * (len(own) / 2 / counts[row_labels[used]] / (1 + len(copies)))
        penalty = _RIDGE * np.pad(likeness[np.ix_(own, own)], (0, 1)) + 1e-6 * np.eye(len(own) + 1)
        wanted = np.where(row_labels[used] == first, _SURE, -_SURE)
        weights = np.linalg.solve(weighted @ design + penalty, weighted @ wanted)
        coefficients[np.where(labels[own] == first, second - 1, first), own] = weights[:-1]
        bias.append(weights[-1])
    return scaling, RbfSvm(vectors, counts.astype(np.int32), coefficients, np.array(bias, np.float32), gamma)
