"""Thresholds that turn scores, or areas, into an alarm."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from edge.inference.stage import Run, Stage, expect

_TINY = 1e-37


def log_odds(scores: np.ndarray) -> np.ndarray:
    """Of the second of two classes."""
    logs = np.log(np.maximum(scores, _TINY, dtype=np.float64))
    return logs[:, 1] - logs[:, 0]


def two_scores(odds: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(odds)), odds]) / (1 + odds[:, None])


class Alarm(Stage, frozen=True, tag="alarm"):
    """Shifts the scores of two classes, so that the second wins where its log odds were over a threshold."""

    threshold: Annotated[float, Meta(ge=-100, le=100)]

    def build(self, inputs: int) -> tuple[Run, int]:
        if inputs != 2:
            raise ValueError("an alarm needs two classes")
        return lambda scores: two_scores(np.exp(log_odds(scores) - self.threshold)).astype(np.float32), 2


class Limits(Stage, frozen=True, tag="limits"):
    """The second of two classes wins where any input is over its limit."""

    limits: np.ndarray  # float32 [inputs], positive

    def build(self, inputs: int) -> tuple[Run, int]:
        if expect(self.limits, np.float32, inputs).min() <= 0:
            raise ValueError("its limits are impossible")
        return lambda rows: two_scores(((rows.clip(0) + 1.0) / self.limits).max(axis=1)).astype(np.float32), 2
