"""Telling what is unlike anything that the model learned from."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from msgspec import Meta

from edge.inference.stage import MAX_CLASSES, Stage, expect
from edge.jit import at, float_kernel

_RIDGE = 0.15  # of each feature's squared noise, so that no change that a camera could make is new
_ROWS_PER_CLOUD, _MOST_CLOUDS = 250, 3  # of each class
_VECTOR = 32  # rows of a multiple of this leave a vectorised loop no remainder
_SURELY_KNOWN, _STEEPNESS = 0.75, 24  # a share of the limit; and the power of the distance that gives the odds


class Novelty(Stage, frozen=True, tag="novelty"):
    """Adds a score for `unknown`, which wins if an object is over the limit from each of some Gaussian clouds."""

    columns: np.ndarray  # int32: the features that it looks at, by their places in the first stage
    means: np.ndarray  # float32 [clouds, columns]
    whiteners: np.ndarray  # float32 [clouds, columns, columns]
    limit: Annotated[float, Meta(gt=0)] = 1.0

    @classmethod
    def fitted(cls, features: np.ndarray, columns: list[int], labels: np.ndarray, noise: np.ndarray) -> "Novelty":
        """`noise` has an entry for each of `columns`."""
        rows, means, whiteners = features[:, columns] / noise, [], []
        for cloud in (each for label in np.unique(labels) for each in _clouds(rows[labels == label])):
            gaps = cloud - cloud.mean(axis=0)
            spread = gaps.T @ gaps / len(gaps) + _RIDGE * np.eye(len(columns))
            means.append(cloud.mean(axis=0) * noise)
            whiteners.append(np.linalg.inv(np.linalg.cholesky(spread)) / noise)
        return cls(np.array(columns, np.int32), np.array(means, np.float32), np.array(whiteners, np.float32))

    def limited(self, held_out: np.ndarray, is_original: np.ndarray, share: float) -> "Novelty":
        """Set the limit so that about this share of the originals' distances is over it; the fewer, the more room.

        Of their copies, which are harsher than most rigs, three times as many may be.
        """
        tails = np.quantile(held_out[is_original], 1 - share), np.quantile(held_out, max(1 - 3 * share, 0))
        limit, objects = float(max(*tails, len(self.columns) ** 0.5 / 2)), is_original.sum()
        return Novelty(self.columns, self.means, self.whiteners, limit * (1 + 2 / math.sqrt(objects)))

    def distances(self, features: np.ndarray) -> np.ndarray:
        rows = features[:, self.columns].astype(np.float32)
        each = [np.square((rows - mean) @ w.T).sum(axis=1) for mean, w in zip(self.means, self.whiteners, strict=True)]
        return np.sqrt(np.min(each, axis=0))

    def build_on(self, classes: int, features: int) -> tuple[Callable[[np.ndarray, np.ndarray], np.ndarray], int]:
        columns = expect(self.columns, np.int32, max(self.columns.size, 1))
        if columns.min() < 0 or columns.max() >= features:
            raise ValueError("it looks for novelty in a feature that it lacks")
        means = expect(self.means, np.float32, max(self.means.size // len(columns), 1), len(columns))
        whiteners = expect(self.whiteners, np.float32, *means.shape, len(columns)) / np.float32(self.limit)
        if len(columns) > features or len(means) > _MOST_CLOUDS * MAX_CLASSES:
            raise ValueError("its clouds are impossible")
        padding = (0, 0), (0, -len(columns) % 4), (0, -len(columns) % _VECTOR)
        by_input = np.ascontiguousarray(np.pad(whiteners.transpose(0, 2, 1), padding))
        room = np.zeros((2, by_input.shape[2]), np.float32)

        def run(known: np.ndarray, rows: np.ndarray) -> np.ndarray:
            scores = np.empty((len(rows), classes + 1), np.float32)
            _add_unknown(known, rows, columns, means, by_input, room, scores)
            return scores

        return run, classes + 1


def _clouds(rows: np.ndarray) -> list[np.ndarray]:
    """Part a class by k-means, starting from equal parts along its longest axis."""
    count, gaps = min(len(rows) // _ROWS_PER_CLOUD, _MOST_CLOUDS), rows - rows.mean(axis=0)
    if count < 2:
        return [rows]
    owners = np.argsort(np.argsort(gaps @ np.linalg.eigh(gaps.T @ gaps)[1][:, -1])) * count // len(rows)
    for _ in range(12):
        centres = np.array([gaps[owners == each].mean(axis=0) for each in np.unique(owners)])
        owners = (2 * gaps @ centres.T - np.square(centres).sum(axis=1)).argmax(axis=1)
    return [rows[owners == each] for each in np.unique(owners)]


@float_kernel
def _add_unknown(
    known: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    means: np.ndarray,
    by_input: np.ndarray,
    room: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row in range(len(rows)):
        nearest, best = 4.0, known[row].argmax()
        for turn in range(len(means)):  # from about its own class's clouds, which nearly always settle it
            cloud, total = (turn + best * len(means) // known.shape[1]) % len(means), np.float32(0)
            gaps, sums, lines = room[0], room[1], by_input[cloud]
            for index in range(len(columns)):
                gaps[at(index)] = np.float32(rows[at(row), at(columns[at(index)])]) - means[at(cloud), at(index)]
            for other in range(len(sums)):
                sums[at(other)] = 0
            for index in range(0, len(lines), 4):
                a, b, c, d = gaps[index], gaps[index + 1], gaps[index + 2], gaps[index + 3]
                for other in range(len(sums)):
                    pair = a * lines[at(index), at(other)] + b * lines[at(index + 1), at(other)]
                    sums[at(other)] += pair + c * lines[at(index + 2), at(other)] + d * lines[at(index + 3), at(other)]
            for other in range(len(sums)):
                total += sums[at(other)] * sums[at(other)]
            nearest = min(nearest, float(total))
            if nearest < _SURELY_KNOWN**2:
                break
        odds = 0.0 if nearest < _SURELY_KNOWN**2 else known[row, best] * min(nearest ** (_STEEPNESS // 2), 1e4)
        for label in range(known.shape[1]):
            scores[row, label] = known[row, label] / (1 + odds)
        scores[row, -1] = odds / (1 + odds)
