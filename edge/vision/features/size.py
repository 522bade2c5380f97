"""Millimetres: the diameter of the circle of equal area, and the axes of the ellipse with the same second moments."""

import numpy as np

from edge.jit import kernel
from edge.vision.features.shape import PI, moments
from edge.vision.fixed import SHIFT, isqrt
from edge.vision.patches import RADIUS, Patches

NAMES = ("diameter_mm", "length_mm", "width_mm")
NOISE = (0.1,) * len(NAMES)


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        area, major, minor = moments(patches.outline[row])
        for column, squared in enumerate(((4 * area << SHIFT) // PI, 16 * major, 16 * minor)):
            rows[row, first + column] = (isqrt(squared) * patches.radius_um[row] << SHIFT) // (1000 * RADIUS)
