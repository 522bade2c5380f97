"""One-against-one support vector machines, from converted weights.

Pairs of classes come in the order (0, 1), (0, 2) ... (1, 2) ..., and a positive margin favours the first.
A class's score is its worst margin against any other, so a class that wins every pair always comes first.
"""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from edge.inference.stage import MAX_CLASSES, Run, Stage, expect, softmax, stored_rows
from edge.jit import at, float_kernel, kernel

_SHARPNESS = 1.5  # at a margin of 1, two classes score 95 to 5


class LinearSvm(Stage, frozen=True, tag="linear-svm"):
    weights: np.ndarray  # float32 [pairs, inputs]
    bias: np.ndarray  # float32 [pairs]

    def build(self, inputs: int) -> tuple[Run, int]:
        classes = math.isqrt(2 * self.bias.size) + 1
        pairs = math.comb(min(classes, MAX_CLASSES), 2)
        weights, bias = expect(self.weights, np.float32, pairs, inputs).T, expect(self.bias, np.float32, pairs)
        return lambda rows: _scores(rows @ weights + bias, classes), classes


class _KernelSvm(Stage, frozen=True):
    vectors: np.ndarray  # float32 [support vectors, inputs], class after class
    counts: np.ndarray  # int32 [classes]: how many each has
    coefficients: np.ndarray  # float32 [classes - 1, support vectors], laid out as libsvm does
    bias: np.ndarray  # float32 [pairs]
    gamma: float

    def likeness(self, rows: np.ndarray, squares: np.ndarray, products: np.ndarray) -> np.ndarray:
        """Turn the rows' dot products with the support vectors, whose squared lengths are given, into the kernel."""
        raise NotImplementedError

    def build(self, inputs: int) -> tuple[Run, int]:
        classes = self.counts.size
        if not 2 <= classes <= MAX_CLASSES or expect(self.counts, np.int32, classes).min() < 0 or self.gamma <= 0:
            raise ValueError("its support vector counts or its gamma are impossible")
        starts = np.concatenate([[0], np.cumsum(self.counts, dtype=np.int64)])
        columns = np.ascontiguousarray(expect(stored_rows(self.vectors, inputs), np.float32, starts[-1], inputs).T)
        coefficients = expect(self.coefficients, np.float32, classes - 1, starts[-1])
        bias, squares = expect(self.bias, np.float32, math.comb(classes, 2)), np.square(columns).sum(axis=0)

        def run(rows: np.ndarray) -> np.ndarray:
            rows, margins = rows.astype(np.float32, copy=False), np.empty((len(rows), len(bias)), np.float32)
            _margins(self.likeness(rows, squares, rows @ columns), starts, coefficients, bias, margins)
            return _scores(margins, classes)

        return run, classes


class RbfSvm(_KernelSvm, frozen=True, tag="rbf-svm"):
    def likeness(self, rows: np.ndarray, squares: np.ndarray, products: np.ndarray) -> np.ndarray:
        _exponents(rows, squares, np.float32(self.gamma), products)
        return np.exp(products, out=products)


class PolySvm(_KernelSvm, frozen=True, tag="poly-svm"):
    degree: Annotated[int, Meta(ge=1, le=8)]

    def likeness(self, rows: np.ndarray, squares: np.ndarray, products: np.ndarray) -> np.ndarray:
        return (products * np.float32(self.gamma) + np.float32(1)) ** self.degree


def _scores(margins: np.ndarray, classes: int) -> np.ndarray:
    scores = np.full((len(margins), classes), np.inf, np.float32)
    _worst_margins(margins, scores)
    return scores


@float_kernel
def _exponents(rows: np.ndarray, squares: np.ndarray, gamma: np.float32, products: np.ndarray) -> None:
    """Turn dot products with the support vectors into -gamma times the squared distances."""
    for row in range(len(rows)):
        own, line = np.float32(0), products[row]
        for value in rows[row]:
            own += value * value
        for vector in range(len(line)):
            line[at(vector)] = gamma * (line[at(vector)] + line[at(vector)] - own - squares[at(vector)])


@float_kernel
def _margins(
    likeness: np.ndarray, starts: np.ndarray, coefficients: np.ndarray, bias: np.ndarray, margins: np.ndarray
) -> None:
    for row in range(len(margins)):
        pair = 0
        for first in range(len(starts) - 1):
            for second in range(first + 1, len(starts) - 1):
                total = bias[pair]
                for own, line in ((first, second - 1), (second, first)):
                    for vector in range(at(starts[own]), at(starts[own + 1])):
                        total += coefficients[at(line), vector] * likeness[at(row), vector]
                margins[row, pair] = total
                pair += 1


@kernel
def _worst_margins(margins: np.ndarray, scores: np.ndarray) -> None:
    for row in range(len(margins)):
        pair = 0
        for first in range(scores.shape[1]):
            for second in range(first + 1, scores.shape[1]):
                scores[row, first] = min(scores[row, first], _SHARPNESS * margins[row, pair])
                scores[row, second] = min(scores[row, second], -_SHARPNESS * margins[row, pair])
                pair += 1
    softmax(scores)
