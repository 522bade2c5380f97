"""Mean and standard deviation of each channel, and of two differences between channels, in levels."""

import numpy as np

from edge.jit import at, kernel, narrow, step
from edge.vision.fixed import deviation, ratio
from edge.vision.patches import Patches

NAMES = (
    *("mean_b", "mean_g", "mean_r", "std_b", "std_g", "std_r", "std_r_minus_g", "std_g_minus_b"),
    *("share_r", "share_g"),  # of the sum of the three means
)
NOISE = (6,) * 8 + (0.02,) * 2


@step
def dot(first: np.ndarray, second: np.ndarray) -> int:
    total = narrow(0)  # holds the largest patch, 128 x 128 x 255 x 255, and vectorises twice as wide as int64
    for index in range(len(first)):
        total = narrow(total + first[at(index)] * second[at(index)])
    return int(total)


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    pixels = patches.mask.shape[1] * patches.mask.shape[2]
    for row in range(len(rows)):
        planes, mask, out = patches.colour[row].reshape(3, pixels), patches.mask[row].reshape(pixels), rows[row, first:]
        blue, green, red = planes[0], planes[1], planes[2]
        count = dot(mask, mask)
        sums = dot(blue, mask), dot(green, mask), dot(red, mask)
        squares = dot(blue, blue), dot(green, green), dot(red, red)
        for channel in range(3):
            out[channel] = ratio(sums[channel], count)
            out[3 + channel] = deviation(sums[channel], squares[channel], count)
        out[6] = deviation(sums[2] - sums[1], squares[2] + squares[1] - 2 * dot(red, green), count)
        out[7] = deviation(sums[1] - sums[0], squares[1] + squares[0] - 2 * dot(green, blue), count)
        out[8], out[9] = ratio(sums[2], sum(sums)), ratio(sums[1], sum(sums))
