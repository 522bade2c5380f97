"""Kernel ridge regression on the classes, with a weight for each feature."""

import numpy as np

from edge.inference.stage import Run, Stage, expect, softmax, stored_rows

SHARPNESS = np.float32(5)  # outputs are fitted to 0 and 1


class KernelRidge(Stage, frozen=True, tag="kernel-ridge"):
    """A row's likeness to a vector is exp(-|row x weights - vector|**2)."""

    weights: np.ndarray  # float32 [inputs]
    vectors: np.ndarray  # float32 [vectors, inputs]
    coefficients: np.ndarray  # float32 [vectors, classes]

    def build(self, inputs: int) -> tuple[Run, int]:
        weights, vectors = expect(self.weights, np.float32, inputs), stored_rows(self.vectors, inputs)
        count = len(vectors)
        coefficients = SHARPNESS * expect(self.coefficients, np.float32, count, max(self.coefficients.size // count, 1))
        doubled, squares = 2 * vectors, np.square(vectors).sum(axis=1)

        def run(rows: np.ndarray) -> np.ndarray:
            rows = rows.astype(np.float32, copy=False) * weights
            scores = np.exp(rows @ doubled.T - squares - np.square(rows).sum(axis=1, keepdims=True)) @ coefficients
            softmax(scores)
            return scores

        return run, coefficients.shape[1]
