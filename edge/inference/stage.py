"""What every stage of a model is."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from edge.jit import float_kernel, kernel

MAX_CLASSES = 64  # beside `unknown`
MAX_COLUMNS = 4096  # that a stage or a layer gives
MAX_VECTORS = 250_000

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


def stored_rows(vectors: np.ndarray, inputs: int) -> np.ndarray:
    """Check rows that each object is compared with."""
    if vectors.size > MAX_VECTORS * inputs:
        raise ValueError(f"it compares each object with more than {MAX_VECTORS} rows")
    return expect(vectors, np.float32, max(vectors.size // inputs, 1), inputs)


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


def squared_distances(vectors: np.ndarray, inputs: int) -> tuple[Run, int]:
    """Return a function from rows to their squared distances from each vector, and how many vectors there are."""
    vectors = stored_rows(vectors, inputs)

    def run(rows: np.ndarray) -> np.ndarray:
        distances = np.empty((len(rows), len(vectors)), np.float32)
        _distances(rows.astype(np.float32, copy=False), vectors, distances)
        return distances

    return run, len(vectors)


@float_kernel
def _distances(rows: np.ndarray, vectors: np.ndarray, distances: np.ndarray) -> None:
    for row in range(len(rows)):
        for index in range(len(vectors)):
            total = np.float32(0)
            for column in range(rows.shape[1]):
                gap = rows[row, column] - vectors[index, column]
                total += gap * gap
            distances[row, index] = total
