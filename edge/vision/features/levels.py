"""Percentiles of green, of red and of R - G: the lowest level that so many in a hundred pixels do not exceed."""

import numpy as np

from edge.jit import at, kernel, wide
from edge.vision.fixed import SHIFT
from edge.vision.patches import Patches

_PERCENTS = (10, 50, 90)

NAMES = tuple(f"p{percent}_{plane}" for plane in ("g", "r", "r_minus_g") for percent in _PERCENTS)
NOISE = (6,) * len(NAMES)


@kernel
def _measure(patches: Patches, counts: np.ndarray, rows: np.ndarray, first: int) -> None:
    pixels = patches.mask.shape[1] * patches.mask.shape[2]
    every_count = counts.reshape(counts.size)
    for row in range(len(rows)):
        planes, mask, out = patches.colour[row].reshape(3, pixels), patches.mask[row].reshape(pixels), rows[row, first:]
        for index in range(len(every_count)):
            every_count[at(index)] = 0
        total, lowest = 0, 510
        for index in range(pixels):
            if mask[at(index)]:
                green, red = wide(planes[1, at(index)]), wide(planes[2, at(index)])
                counts[0, at(green)] += 1
                counts[1, at(red)] += 1
                counts[2, at(red - green + 255)] += 1
                total, lowest = total + 1, min(lowest, red - green + 255)
        for plane, (start, zero) in enumerate(((0, 0), (0, 0), (lowest, 255))):
            level, seen = start - 1, 0
            for column, percent in enumerate(_PERCENTS):
                while 100 * seen < percent * total:
                    level += 1
                    seen += counts[plane, at(level)]
                out[3 * plane + column] = level - zero << SHIFT


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, np.empty((3, 512), np.uint16), rows, first)
