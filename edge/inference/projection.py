"""Fewer columns, by principal components."""

import numpy as np

from edge.inference.stage import Run, Stage, expect, squared_distances


class Projection(Stage, frozen=True, tag="projection"):
    weights: np.ndarray  # float32 [inputs, outputs]
    bias: np.ndarray  # float32 [outputs]

    def build(self, inputs: int) -> tuple[Run, int]:
        bias = expect(self.bias, np.float32, max(self.bias.size, 1))
        weights = expect(self.weights, np.float32, inputs, len(bias))
        return lambda rows: rows.astype(np.float32, copy=False) @ weights + bias, len(bias)


class Likeness(Stage, frozen=True, tag="likeness"):
    """A Gaussian kernel against stored rows. With a projection after it, that is kernel PCA."""

    vectors: np.ndarray  # float32 [outputs, inputs]
    gamma: float

    def build(self, inputs: int) -> tuple[Run, int]:
        if not self.gamma > 0:
            raise ValueError("its gamma is impossible")
        distances, count = squared_distances(self.vectors, inputs)
        return lambda rows: np.exp(np.float32(-self.gamma) * distances(rows)), count
