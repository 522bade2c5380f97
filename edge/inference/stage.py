"""What every stage of a model is."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from edge.jit import kernel

Run = Callable[[Any], np.ndarray]


class Stage(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="type"):
    """Stored numbers that turn a row per object into another."""

    def build(self, inputs: int) -> tuple[Run, int]:
        """Return the function that runs the stage on rows of `inputs` columns, and its columns out.

        Raise ValueError if the stored numbers do not fit: kernels trust the shapes that they are given.
        """
        raise NotImplementedError


def expect(array: np.ndarray, dtype: type, *shape: int) -> np.ndarray:
    if array.dtype != dtype or array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"an array is {array.dtype}{list(array.shape)}, not finite {dtype.__name__}{list(shape)}")
    return np.ascontiguousarray(array)


@kernel
def softmax(rows: np.ndarray) -> None:
    for row in rows:
        top = row[0]
        for value in row:
            top = max(top, value)
        total = 0.0
        for column in range(len(row)):
            row[column] = np.exp(row[column] - top)
            total += row[column]
        for column in range(len(row)):
            row[column] /= total
