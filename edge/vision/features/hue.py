"""The square root of the share of pixels near each HSV hue, and of those too grey to have one.

Bins are 15 degrees apart and triangular, so that a slight change of colour never jumps between them.
"""

import numpy as np

from calibration.tables import GREY, HUE_STEPS, hue_table
from edge.jit import at, kernel, wide
from edge.vision.fixed import root_ratio
from edge.vision.masks import MOST_LISTED, list_masked
from edge.vision.patches import Patches
from edge.vision.words import on_stack

_BINS = 24
_STEPS = HUE_STEPS // _BINS
_ROOM = _STEPS + HUE_STEPS + 1
_TABLE = hue_table()

NAMES = (*(f"hue_{index * 360 // _BINS}" for index in range(_BINS)), "hue_grey")
NOISE = (0.08,) * len(NAMES)


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    pixels = patches.mask.shape[1] * patches.mask.shape[2]
    listed, counts = on_stack(MOST_LISTED, np.int32), on_stack(_ROOM, np.int32)
    for row in range(len(rows)):
        planes, out, counts[:] = patches.colour[row].reshape(3, pixels), rows[row, first:], 0
        total = list_masked(patches.mask[row], listed)
        for index in listed[:total]:
            base = 255 - wide(planes[1, at(index)])
            counts[_STEPS + _TABLE[at(base + planes[2, at(index)]), at(base + planes[0, at(index)])]] += 1
        for step in range(_STEPS):  # hue goes round, so the last steps come before the first too
            counts[step] = counts[HUE_STEPS + step]
        for centre in range(_BINS):
            weight = 0
            for step in range(2 * _STEPS):
                weight += counts[at(centre * _STEPS + step)] * (2 * _STEPS - abs(2 * (step - _STEPS) + 1))
            out[at(centre)] = root_ratio(weight, 2 * _STEPS * total)
        out[_BINS] = root_ratio(counts[_STEPS + GREY], total)
