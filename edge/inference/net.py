"""A small net with smooth units, from converted weights."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from edge.inference.ridge import SHARPNESS
from edge.inference.stage import MAX_COLUMNS, Run, Stage, expect, softmax


class Net(Stage, frozen=True, tag="net"):
    """The last layer is linear. Where a source has a sigmoid there, leaving it out changes no label."""

    weights: Annotated[tuple[np.ndarray, ...], Meta(min_length=1, max_length=8)]  # float32 [inputs, outputs]
    biases: tuple[np.ndarray, ...]
    units: Literal["tanh", "sigmoid"]

    def build(self, inputs: int) -> tuple[Run, int]:
        layers, half = [], np.float32(0.5)
        for weights, bias in zip(self.weights, self.biases, strict=True):
            layers.append((expect(weights, np.float32, inputs, bias.size), expect(bias, np.float32, bias.size)))
            if (inputs := bias.size) > MAX_COLUMNS:
                raise ValueError(f"a layer has more than {MAX_COLUMNS} units")

        def run(rows: np.ndarray) -> np.ndarray:
            rows = rows.astype(np.float32, copy=False)
            for weights, bias in layers[:-1]:
                rows = rows @ weights + bias
                rows = np.tanh(rows) if self.units == "tanh" else half + half * np.tanh(half * rows)
            scores = (rows @ layers[-1][0] + layers[-1][1]) * (SHARPNESS if self.units == "tanh" else np.float32(1))
            softmax(scores)
            return scores

        return run, inputs
