"""Variance of red and of green, and the mean of grey (0.299 R + 0.587 G + 0.114 B), over the object."""

import numpy as np

from edge.jit import kernel
from edge.vision.features.colour import dot
from edge.vision.fixed import fixed
from edge.vision.patches import Patches

NAMES = ("variance_of_r", "variance_of_g", "mean_grey")
NOISE = (50, 50, 3)


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    pixels = patches.mask.shape[1] * patches.mask.shape[2]
    for row in range(len(rows)):
        planes, mask, out = patches.colour[row].reshape(3, pixels), patches.mask[row].reshape(pixels), rows[row, first:]
        count = max(dot(mask, mask), 1)
        blue, green, red = dot(planes[0], mask) / count, dot(planes[1], mask) / count, dot(planes[2], mask) / count
        out[0] = fixed(dot(planes[2], planes[2]) / count - red * red)
        out[1] = fixed(dot(planes[1], planes[1]) / count - green * green)
        out[2] = fixed(0.299 * red + 0.587 * green + 0.114 * blue)
