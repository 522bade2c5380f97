"""The square root of the share of pixels near each HSV hue, and of those too grey to have one.

Bins are 15 degrees apart and triangular, so that a slight change of colour never jumps between them.
"""

import numpy as np

from calibration.tables import GREY, HUE_STEPS, hue_table
from edge.jit import at, kernel, wide
from edge.vision.fixed import root_ratio
from edge.vision.patches import Patches

_BINS = 24
_STEPS = HUE_STEPS // _BINS
_TABLE = hue_table()

NAMES = (*(f"hue_{index * 360 // _BINS}" for index in range(_BINS)), "hue_grey")
NOISE = (0.08,) * len(NAMES)


@kernel
def _measure(patches: Patches, table: np.ndarray, counts: np.ndarray, rows: np.ndarray, first: int) -> None:
    pixels = patches.mask.shape[1] * patches.mask.shape[2]
    for row in range(len(rows)):
        planes, mask, out = patches.colour[row].reshape(3, pixels), patches.mask[row].reshape(pixels), rows[row, first:]
        for hue in range(len(counts)):
            counts[at(hue)] = 0
        total = 0
        for index in range(pixels):
            if mask[at(index)]:
                base = 255 - wide(planes[1, at(index)])
                counts[table[at(base + planes[2, at(index)]), at(base + planes[0, at(index)])]] += 1
                total += 1
        for centre in range(_BINS):
            weight = 0
            for offset in range(-_STEPS, _STEPS):
                weight += counts[(centre * _STEPS + offset) % HUE_STEPS] * (2 * _STEPS - abs(2 * offset + 1))
            out[centre] = root_ratio(weight, 2 * _STEPS * total) if weight else 0
        out[_BINS] = root_ratio(counts[GREY], total)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, _TABLE, np.empty(HUE_STEPS + 1, np.int32), rows, first)
