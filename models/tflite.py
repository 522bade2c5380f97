"""Writing a ReLU net as an int8 .tflite file, with no TensorFlow."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.inference.scaling import LIMIT

_MIN_LOGIT_RANGE = 3.5  # either way; so a sure class can score over 99%

Layer = tuple[np.ndarray, np.ndarray]  # weights [inputs, outputs] and biases


def _record(kind: type, **fields: Any) -> Any:
    record = kind()
    vars(record).update(fields)
    return record


class _Graph:
    def __init__(self) -> None:
        self.tensors: list[Any] = []
        self.buffers = [schema.BufferT()]  # the first is empty by convention

    def tensor(self, shape: Sequence[int], step: float, zero: int = 0, counts: np.ndarray | None = None) -> int:
        tensor = _record(
            schema.TensorT,
            name=f"t{len(self.tensors)}",
            shape=list(shape),
            type=schema.TensorType.INT32 if len(shape) == 1 else schema.TensorType.INT8,
            quantization=_record(schema.QuantizationParametersT, scale=[step], zeroPoint=[zero]),
        )
        if counts is None:
            tensor.shapeSignature = [-1, shape[1]]
        else:
            tensor.buffer = len(self.buffers)
            self.buffers.append(_record(schema.BufferT, data=np.frombuffer(counts.tobytes(), np.uint8)))
        self.tensors.append(tensor)
        return len(self.tensors) - 1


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
    graph, operators = _Graph(), []
    step = LIMIT / 127
    source = graph.tensor([1, rows.shape[1]], step)
    for index, ((weights, biases), peak) in enumerate(zip(layers, peaks, strict=True), 1):
        hidden = index < len(layers)
        weight_step = max(float(np.abs(weights).max()), 1e-6) / 127
        counts = np.rint(weights.T / weight_step).astype(np.int8)
        offsets = np.rint(biases / (step * weight_step)).astype("<i4")
        operands = [graph.tensor(counts.shape, weight_step, 0, counts)]
        operands.append(graph.tensor(offsets.shape, step * weight_step, 0, offsets))
        step, zero = (peak / 255, -128) if hidden else (peak / 127, 0)
        result = graph.tensor([1, len(biases)], step, zero)
        activation = schema.ActivationFunctionType.RELU if hidden else schema.ActivationFunctionType.NONE
        operators.append(
            _record(
                schema.OperatorT,
                inputs=[source, *operands],
                outputs=[result],
                builtinOptionsType=schema.BuiltinOptions.FullyConnectedOptions,
                builtinOptions=_record(schema.FullyConnectedOptionsT, fusedActivationFunction=activation),
            )
        )
        source = result
    dense = schema.BuiltinOperator.FULLY_CONNECTED
    code = _record(schema.OperatorCodeT, builtinCode=dense, deprecatedBuiltinCode=dense, version=4)
    net = _record(schema.SubGraphT, tensors=graph.tensors, operators=operators, inputs=[0], outputs=[source])
    model = _record(schema.ModelT, version=3, operatorCodes=[code], subgraphs=[net], buffers=graph.buffers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
