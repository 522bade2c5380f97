"""Channel means in six colour spaces, over the object's pixels in the middle half of the patch.

Levels are 0 to 255. Hue is HSI's, in degrees from -180 to 180 so that red is not split; saturation is 0 to 1.
"""

import numpy as np

from calibration.tables import hsi_hue_table
from edge.jit import at, kernel, step, wide
from edge.vision.fixed import fixed
from edge.vision.patches import Patches

_MIXES = {  # of red, green, blue and a constant
    "r": (1, 0, 0, 0),
    "g": (0, 1, 0, 0),
    "b": (0, 0, 1, 0),
    "hsi_i": (1 / 3, 1 / 3, 1 / 3, 0),
    "yiq_y": (0.299, 0.587, 0.114, 0),
    "yiq_i": (0.5959, -0.2746, -0.3213, 0),
    "yiq_q": (0.2115, -0.5227, 0.3112, 0),
    "ycbcr_y": (65.481 / 255, 128.553 / 255, 24.966 / 255, 16),
    "ycbcr_cb": (-37.797 / 255, -74.203 / 255, 112 / 255, 128),
    "ycbcr_cr": (112 / 255, -93.786 / 255, -18.214 / 255, 128),
    "r_minus_g": (1, -1, 0, 0),
    "b_minus_yellow": (-1, -1, 2, 0),
    "sum": (1, 1, 1, 0),
    "ohta_1": (1 / 3, 1 / 3, 1 / 3, 0),
    "ohta_2": (0.5, 0, -0.5, 0),
    "ohta_3": (-0.25, 0.5, -0.25, 0),
}
_WEIGHTS = np.array(list(_MIXES.values()))

NAMES = tuple(f"window_{name}" for name in ("hsi_h", "hsi_s", *_MIXES))
NOISE = (3, 0.02, *(3 * np.abs(_WEIGHTS[:, :3]).sum(axis=1)).tolist())


@step
def window(size: int) -> tuple[int, int]:
    return size // 4, size - size // 4


@kernel
def _measure(patches: Patches, hues: np.ndarray, weights: np.ndarray, rows: np.ndarray, first: int) -> None:
    low, high = window(patches.mask.shape[1])
    for row in range(len(rows)):
        planes, mask, out = patches.colour[row], patches.mask[row], rows[row, first:]
        count = reds = greens = blues = hue = saturation = 0
        for y in range(low, high):
            for x in range(low, high):
                if mask[at(y), at(x)]:
                    blue, green, red = wide(planes[0, y, x]), wide(planes[1, y, x]), wide(planes[2, y, x])
                    count, reds, greens, blues = count + 1, reds + red, greens + green, blues + blue
                    hue += hues[at(red - green + 255), at(blue - green + 255)]
                    total = red + green + blue
                    saturation += (total - 3 * min(red, green, blue) << 16) // max(total, 1)
        count = max(count, 1)
        out[0], out[1] = fixed(hue / count / 64), fixed(saturation / count / 65536)
        for index, mix in enumerate(weights):
            out[2 + index] = fixed((mix[0] * reds + mix[1] * greens + mix[2] * blues) / count + mix[3])


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, hsi_hue_table(), _WEIGHTS, rows, first)
