"""Making a score of 0.9 right nine times in ten."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from edge.inference.stage import Run, Stage, softmax
from edge.jit import kernel

_TINY = 1e-30


class Calibration(Stage, frozen=True, tag="calibration"):
    """Raises the scores to a power, and makes them sum to one again. No label changes."""

    power: Annotated[float, Meta(gt=0, le=100)]

    @classmethod
    def fitted(cls, scores: np.ndarray, labels: np.ndarray) -> "Calibration":
        """Take the likeliest power, given held-out scores. One mistake is assumed, or none would mean certainty."""
        logs, doubt = np.log(np.maximum(scores, _TINY, dtype=float)), 1 / (len(labels) + 2)
        logs -= logs.max(axis=1, keepdims=True)
        wanted = np.eye(scores.shape[1])[labels] * (1 - doubt) + doubt / scores.shape[1]
        powers = np.geomspace(0.05, 20, 90)
        losses = [np.log(np.exp(each * logs).sum(axis=1)).sum() - each * (wanted * logs).sum() for each in powers]
        return cls(round(float(powers[np.argmin(losses)]), 3))

    def build(self, inputs: int) -> tuple[Run, int]:
        def run(scores: np.ndarray) -> np.ndarray:
            _raise(np.ascontiguousarray(scores), self.power, raised := np.empty(scores.shape, np.float32))
            return raised

        return run, inputs


@kernel
def _raise(scores: np.ndarray, power: float, raised: np.ndarray) -> None:
    for row in range(len(scores)):
        for label in range(scores.shape[1]):
            raised[row, label] = power * np.log(max(scores[row, label], _TINY))
    softmax(raised)
