"""Percentiles of green, of red and of R - G: the lowest level that so many in a hundred pixels do not exceed."""

import numpy as np

from edge.jit import at, kernel, wide
from edge.vision.fixed import SHIFT
from edge.vision.masks import MOST_LISTED, list_masked
from edge.vision.patches import Patches
from edge.vision.words import on_stack

_PERCENTS = (10, 50, 90)

NAMES = tuple(f"p{percent}_{plane}" for plane in ("g", "r", "r_minus_g") for percent in _PERCENTS)
NOISE = (6,) * len(NAMES)


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    pixels = patches.mask.shape[1] * patches.mask.shape[2]
    listed, counts = on_stack(MOST_LISTED, np.int32), on_stack(1024, np.uint16)  # green, red, R - G
    for row in range(len(rows)):
        planes, out, counts[:] = patches.colour[row].reshape(3, pixels), rows[row, first:], 0
        total, lowest = list_masked(patches.mask[row], listed), 510
        for index in listed[:total]:
            green, red = wide(planes[1, at(index)]), wide(planes[2, at(index)])
            counts[at(green)] += 1
            counts[at(256 + red)] += 1
            counts[at(512 + 255 + red - green)] += 1
            lowest = min(lowest, red - green)
        for plane, (start, zero) in enumerate(((0, 0), (256, 256), (512 + 255 + lowest, 512 + 255))):
            level, seen = start - 1, 0
            for column, percent in enumerate(_PERCENTS):
                while 100 * seen < percent * total:
                    level += 1
                    seen += counts[at(level)]
                out[3 * plane + column] = level - zero << SHIFT
