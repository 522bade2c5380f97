"""From fixed-point features to numbers of like size."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from edge.inference.stage import Run, Stage, expect
from edge.jit import at, kernel

LIMIT = 5.0  # deviations; one wild feature must not outvote the rest, and int8 needs a known range


class ZScore(Stage, frozen=True, tag="z-score"):
    mean: np.ndarray  # float32, in the features' fixed point
    deviation: np.ndarray

    @classmethod
    def fitted(cls, features: np.ndarray, noise: np.ndarray) -> "ZScore":
        """No feature is scaled by less than its `noise`, or the model would lean on trifles."""
        return cls(features.mean(axis=0).astype(np.float32), np.maximum(features.std(axis=0), noise).astype(np.float32))

    def build(self, inputs: int) -> tuple[Run, int]:
        if expect(self.deviation, np.float32, inputs).min() < 1e-30:
            raise ValueError("its deviations are impossible")
        mean, factor = expect(self.mean, np.float32, inputs), 1 / self.deviation

        def run(rows: np.ndarray) -> np.ndarray:
            scaled = np.empty((len(rows), inputs), np.float32)
            _scale(rows, mean, factor, scaled)
            return scaled

        return run, inputs


@kernel
def _scale(rows: np.ndarray, mean: np.ndarray, factor: np.ndarray, scaled: np.ndarray) -> None:
    for row in range(len(rows)):
        for column in range(len(mean)):
            value = (rows[at(row), at(column)] - mean[at(column)]) * factor[at(column)]
            scaled[at(row), at(column)] = min(max(value, -LIMIT), LIMIT)


class Logistic(Stage, frozen=True, tag="logistic"):
    """Squeezes z-scores into 0 to 1."""

    spread: Annotated[float, Meta(gt=0, le=100)]

    def build(self, inputs: int) -> tuple[Run, int]:
        half, factor = np.float32(0.5), np.float32(0.5 / self.spread)
        return lambda rows: half + half * np.tanh(rows * factor), inputs


class Asinh(Stage, frozen=True, tag="asinh"):
    """Takes in long tails: an input counts as it is up to its knee, and beyond that by its logarithm."""

    knees: np.ndarray  # float32 [inputs]

    def build(self, inputs: int) -> tuple[Run, int]:
        if expect(self.knees, np.float32, inputs).min() <= 0:
            raise ValueError("its knees are impossible")
        return lambda rows: np.arcsinh(rows.astype(np.float32) / self.knees), inputs


class Leading(Stage, frozen=True, tag="leading"):
    """Leaves out the last features, which only rules use."""

    count: Annotated[int, Meta(ge=1)]

    def build(self, inputs: int) -> tuple[Run, int]:
        if self.count > inputs:
            raise ValueError("it has too few features")
        return lambda rows: np.ascontiguousarray(rows[:, : self.count]), self.count
