"""An int8 multilayer perceptron, run by LiteRT."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from edge.inference import tflite
from edge.inference.stage import Run, Stage, softmax
from edge.jit import at, kernel

_BATCHES = (4, 8, 16, 32, 64)  # resizing an interpreter costs more than a frame's inference, so each has its own


class Mlp(Stage, frozen=True, tag="mlp"):
    tflite: np.ndarray  # uint8: the bytes of a .tflite file with int8 rows in and int8 logits out

    def build(self, inputs: int) -> tuple[Run, int]:
        checked = tflite.write(tflite.read(self.tflite.tobytes(), inputs))
        batches = [_Batch(checked, size, inputs) for size in _BATCHES]
        fitting = [next(batch for batch in batches if batch.size >= count) for count in range(_BATCHES[-1] + 1)]

        def run(rows: np.ndarray) -> np.ndarray:
            scores = np.empty((len(rows), batches[0].outputs), np.float32)
            if len(rows) <= _BATCHES[-1]:
                return fitting[len(rows)].run(rows, scores)
            for first in range(0, len(rows), _BATCHES[-1]):
                part = rows[first : first + _BATCHES[-1]]
                fitting[len(part)].run(part, scores[first : first + len(part)])
            return scores

        return run, batches[0].outputs


class _Batch:
    def __init__(self, content: bytes, size: int, inputs: int) -> None:
        # XNNPACK rounds differently, and gains nothing on a net this small.
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self._net = Interpreter(model_content=content, num_threads=1, experimental_op_resolver_type=plain)
        source, result = self._net.get_input_details()[0], self._net.get_output_details()[0]
        self._net.resize_tensor_input(source["index"], [size, inputs])
        self._net.allocate_tensors()
        self._input, self._output = self._net.tensor(source["index"]), self._net.tensor(result["index"])
        self._input_step, self._input_zero = source["quantization"]
        self._output_step = result["quantization"][0]
        self.size = size
        _, self.outputs = self._output().shape

    def run(self, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        _quantise(rows, 1 / self._input_step, self._input_zero, self._input())
        self._net.invoke()
        _to_scores(self._output(), self._output_step, scores)
        return scores


@kernel
def _quantise(rows: np.ndarray, factor: float, zero: int, counts: np.ndarray) -> None:
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            counts[at(row), at(column)] = min(max(np.rint(rows[at(row), at(column)] * factor) + zero, -128), 127)


@kernel
def _to_scores(logits: np.ndarray, step: float, scores: np.ndarray) -> None:
    for row in range(len(scores)):
        for column in range(scores.shape[1]):
            scores[row, column] = logits[row, column] * step
    softmax(scores)
