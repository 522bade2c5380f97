"""Rounding a ReLU net to int8, with no TensorFlow."""

from collections.abc import Sequence

import numpy as np

from edge.inference.scaling import LIMIT
from edge.inference.tflite import Dense, Quantised, write

_MIN_LOGIT_RANGE = 3.5  # either way; so a sure class can score over 99%

Layer = tuple[np.ndarray, np.ndarray]  # weights [inputs, outputs] and biases


def _balanced(layers: Sequence[Layer], rows: np.ndarray) -> tuple[list[Layer], list[float]]:
    """Return an equivalent net that loses less to int8, and the range that each layer needs for `rows`.

    Scaling a ReLU unit up and its outgoing weights down changes nothing, so each unit can be given a fair part of
    the 256 steps. Adding one number to every logit changes nothing either.
    """
    layers, peaks = list(layers), []
    for index in range(len(layers) - 1):
        (weights, biases), (onward, onward_biases) = layers[index : index + 2]
        reach_in, reach_out = np.abs(weights).max(axis=0), np.abs(onward).max(axis=1)
        factor = np.sqrt((reach_out + 1e-3) / (reach_in + 1e-3))
        layers[index : index + 2] = (weights * factor, biases * factor), (onward / factor[:, None], onward_biases)
        rows = np.maximum(rows @ layers[index][0] + layers[index][1], 0)
        peaks.append(max(float(np.quantile(rows.max(axis=1), 0.999)), 1e-3))
    weights, biases = layers[-1]
    layers[-1] = weights - weights.mean(axis=1, keepdims=True), biases - biases.mean()
    # The winning logit may saturate, so long as the runner-up does not: the steps are better spent near ties.
    runner_up = np.sort(rows @ layers[-1][0] + layers[-1][1], axis=1)[:, -2]
    return layers, [*peaks, max(1.2 * float(np.quantile(runner_up, 0.999)), _MIN_LOGIT_RANGE)]


def to_tflite(layers: Sequence[Layer], rows: np.ndarray) -> bytes:
    """Quantise a net. `rows` are inputs like those that it will see."""
    layers, peaks = _balanced(layers, rows)
    quantised, step = [], LIMIT / 127
    for index, ((weights, biases), peak) in enumerate(zip(layers, peaks, strict=True), 1):
        weight_step = max(float(np.abs(weights).max()), 1e-6) / 127
        counts, offsets = np.rint(weights.T / weight_step), np.rint(biases / (step * weight_step))
        step = peak / (255 if index < len(layers) else 127)
        quantised.append(Dense(counts.astype(np.int8), offsets.astype("<i4"), weight_step, step))
    return write(Quantised(LIMIT / 127, quantised))
