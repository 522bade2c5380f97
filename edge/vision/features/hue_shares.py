"""Shares of the object's pixels by HSI hue: five bins of 20 degrees from 0 to 100, and all that is plainly red.

Reds just under 360 degrees, from 300, count in the first bin. red_share is the part of that bin whose saturation is
at least 0.15.
"""

import numpy as np

from calibration.tables import hsi_hue_table
from edge.jit import at, kernel, wide
from edge.vision.fixed import ratio
from edge.vision.patches import Patches

NAMES = (*(f"hue_share_{start}" for start in range(0, 100, 20)), "red_share")
NOISE = (0.05,) * len(NAMES)


@kernel
def _measure(patches: Patches, hues: np.ndarray, rows: np.ndarray, first: int) -> None:
    pixels = patches.mask.shape[1] * patches.mask.shape[2]
    for row in range(len(rows)):
        planes, mask, out = patches.colour[row].reshape(3, pixels), patches.mask[row].reshape(pixels), rows[row, first:]
        out[:6], total = 0, 0
        for index in range(pixels):
            if mask[at(index)]:
                blue, green, red = wide(planes[0, index]), wide(planes[1, index]), wide(planes[2, index])
                hue, total = hues[at(red - green + 255), at(blue - green + 255)], total + 1
                if -60 * 64 <= hue < 100 * 64 and not blue == green == red:
                    out[max(hue, 0) // (20 * 64)] += 1
                    out[5] += hue < 20 * 64 and 60 * min(blue, green, red) <= 17 * (blue + green + red)
        for column in range(6):
            out[column] = ratio(out[column], total)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, hsi_hue_table(), rows, first)
