"""A Bayes classifier with a full covariance for each class, or a boosted vote of several."""

import numpy as np

from edge.inference.stage import MAX_CLASSES, Run, Stage, expect, softmax
from edge.jit import float_kernel

_MAX_MEMBERS = 1000
_TIE = 1e-4  # of the first member's posterior is added to a vote, so that scores rank what the votes do not


class Gaussians(Stage, frozen=True, tag="gaussians"):
    means: np.ndarray  # float32 [members, classes, inputs]
    whiteners: np.ndarray  # float32 [members, classes, inputs, inputs]: rows that make a class's spread one
    offsets: np.ndarray  # float32 [members, classes]: ln prior - ln det(covariance) / 2
    votes: np.ndarray  # float32 [members]. A lone member gives its posteriors.

    def build(self, inputs: int) -> tuple[Run, int]:
        members, classes = self.votes.size, self.offsets.size // max(self.votes.size, 1)
        if (
            not 0 < classes <= MAX_CLASSES
            or members > _MAX_MEMBERS
            or expect(self.votes, np.float32, members).min() <= 0
        ):
            raise ValueError("its votes are impossible")
        means = expect(self.means, np.float32, members, classes, inputs).reshape(-1, inputs)
        whiteners = expect(self.whiteners, np.float32, members, classes, inputs, inputs).reshape(-1, inputs, inputs)
        offsets, votes = expect(self.offsets, np.float32, members, classes).ravel(), self.votes / self.votes.sum()

        def run(rows: np.ndarray) -> np.ndarray:
            each = np.empty((len(rows), members, classes), np.float32)
            _log_densities(rows.astype(np.float32, copy=False), means, whiteners, offsets, each.reshape(-1, len(means)))
            softmax(each.reshape(-1, classes))
            if members == 1:
                return each[:, 0]
            return (votes @ (each == each.max(axis=2, keepdims=True)) + _TIE * each[:, 0]) / np.float32(1 + _TIE)

        return run, classes


@float_kernel
def _log_densities(
    rows: np.ndarray, means: np.ndarray, whiteners: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(rows)):
        for index in range(len(means)):
            total = 0.0
            for line in whiteners[index]:
                along = 0.0
                for column in range(len(line)):
                    along += line[column] * (rows[row, column] - means[index, column])
                total += along * along
            out[row, index] = offsets[index] - total / 2
