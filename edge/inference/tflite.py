"""The one kind of .tflite file that sortbin writes and runs: a chain of fully connected int8 layers.

LiteRT trusts the shapes and operators in a file. So it is given only what `write` has made of checked numbers.
"""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.inference.stage import MAX_COLUMNS

_MAX_LAYERS, _MAX_WEIGHTS = 8, 8 << 20


class Dense(NamedTuple):
    """A layer. All but the last have a ReLU. A step is the value of one count."""

    weights: np.ndarray  # int8 [outputs, inputs]
    biases: np.ndarray  # int32 [outputs], in steps of the input's times the weights'
    weight_step: float
    output_step: float


class Quantised(NamedTuple):
    input_step: float
    layers: list[Dense]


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


def write(net: Quantised) -> bytes:
    graph, operators, step = _Graph(), [], net.input_step
    source = graph.tensor([1, net.layers[0].weights.shape[1]], step)
    for layer in net.layers:
        hidden = layer is not net.layers[-1]
        weights = graph.tensor(layer.weights.shape, layer.weight_step, 0, layer.weights)
        biases = graph.tensor(layer.biases.shape, step * layer.weight_step, 0, layer.biases)
        result = graph.tensor([1, len(layer.biases)], step := layer.output_step, -128 * hidden)
        activation = schema.ActivationFunctionType.RELU if hidden else schema.ActivationFunctionType.NONE
        operators.append(
            _record(
                schema.OperatorT,
                inputs=[source, weights, biases],
                outputs=[result],
                builtinOptionsType=schema.BuiltinOptions.FullyConnectedOptions,
                builtinOptions=_record(schema.FullyConnectedOptionsT, fusedActivationFunction=activation),
            )
        )
        source = result
    dense = schema.BuiltinOperator.FULLY_CONNECTED
    code = _record(schema.OperatorCodeT, builtinCode=dense, deprecatedBuiltinCode=dense, version=4)
    whole = _record(schema.SubGraphT, tensors=graph.tensors, operators=operators, inputs=[0], outputs=[source])
    model = _record(schema.ModelT, version=3, operatorCodes=[code], subgraphs=[whole], buffers=graph.buffers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def read(content: bytes, inputs: int) -> Quantised:
    """Take the numbers out of a file. Raise ValueError unless they make a net of so many inputs."""
    try:
        return _read(schema.Model.GetRootAs(content), inputs)
    except (struct.error, AttributeError, TypeError, ValueError, OverflowError):  # as its offsets happen to fall
        raise ValueError(f"its net is not a chain of int8 layers on {inputs} inputs, within the limits") from None


def _read(model: Any, inputs: int) -> Quantised:
    graph, layers = model.Subgraphs(0), []

    def step_of(tensor: int) -> float:
        if not 1e-12 < (step := graph.Tensors(tensor).Quantization().Scale(0)) < 1e6:
            raise ValueError
        return step

    def counts_of(tensor: int, kind: str) -> np.ndarray:
        return model.Buffers(graph.Tensors(tensor).Buffer()).DataAsNumpy().view(kind)

    if not 0 < graph.OperatorsLength() <= _MAX_LAYERS:
        raise ValueError
    step = input_step = step_of(graph.Inputs(0))
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        biases = counts_of(operator.Inputs(2), "<i4")
        weights = counts_of(operator.Inputs(1), "i1").reshape(len(biases), inputs)
        layers.append(layer := Dense(weights, biases, step_of(operator.Inputs(1)), step_of(operator.Outputs(0))))
        if not 0 < len(biases) <= MAX_COLUMNS or step * layer.weight_step > 1e6 * layer.output_step:
            raise ValueError  # LiteRT aborts the process on a rescaling that it cannot hold
        if sum(each.weights.size for each in layers) > _MAX_WEIGHTS:  # layers may share one buffer
            raise ValueError
        inputs, step = len(biases), layer.output_step
    return Quantised(input_step, layers)
