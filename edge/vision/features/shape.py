"""Ratios of the outline, free of position, size, rotation and mirroring.

roundness: 4 pi area / perimeter**2. aspect: the minor over the major axis of the ellipse with the same second
moments. ellipse_fill: area over that ellipse's, 1 for an ellipse and less for any other shape. circle_fill: area
over that of the circle about the centroid through the farthest point. radius_spread: deviation over mean of the
distance from the centroid.
"""

import math

import numpy as np

from edge.jit import kernel, step, wide
from edge.vision.fixed import ONE, SHIFT, deviation, isqrt, ratio, root_ratio
from edge.vision.patches import RADIUS, Patches

NAMES = ("roundness", "aspect", "ellipse_fill", "circle_fill", "radius_spread")
NOISE = (0.04,) * len(NAMES)

PI = round(math.pi * ONE)


@step
def inertia(outline: np.ndarray) -> tuple[int, int, int, int]:
    """Return a polygon's area, its variances in x and y, and their covariance."""
    twice_area = xx = yy = xy = sum_x = sum_y = 0
    x0, y0 = wide(outline[-1, 0]), wide(outline[-1, 1])
    for point in outline:
        x1, y1 = wide(point[0]), wide(point[1])
        cross = x0 * y1 - x1 * y0
        twice_area, sum_x, sum_y = twice_area + cross, sum_x + cross * (x0 + x1), sum_y + cross * (y0 + y1)
        xx += cross * (x0 * x0 + x0 * x1 + x1 * x1)
        yy += cross * (y0 * y0 + y0 * y1 + y1 * y1)
        xy += cross * (x0 * y1 + 2 * x0 * y0 + 2 * x1 * y1 + x1 * y0)
        x0, y0 = x1, y1
    twice_area = max(twice_area, 1)
    mean_x, mean_y = sum_x // (3 * twice_area), sum_y // (3 * twice_area)
    xx, yy = xx // (6 * twice_area) - mean_x * mean_x, yy // (6 * twice_area) - mean_y * mean_y
    return twice_area // 2, xx, yy, xy // (12 * twice_area) - mean_x * mean_y


@step
def moments(outline: np.ndarray) -> tuple[int, int, int]:
    """Return a polygon's area, and its variance along its major and minor axes."""
    area, xx, yy, xy = inertia(outline)
    gap = isqrt((xx - yy) * (xx - yy) + 4 * xy * xy)
    return area, max((xx + yy + gap) // 2, 1), max((xx + yy - gap) // 2, 1)


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        outline, out = patches.outline[row], rows[row, first:]
        area, major, minor = moments(outline)
        perimeter = radii = squares = 0  # the perimeter is x 16
        last = outline[-1]
        for point in outline:
            perimeter += isqrt((point[0] - last[0]) ** 2 + (point[1] - last[1]) ** 2 << 8)
            radius = isqrt(point[0] ** 2 + point[1] ** 2)
            radii, squares, last = radii + radius, squares + radius * radius, point
        out[0] = 4 * PI * area // max(perimeter * perimeter >> 8, 1)
        out[1] = root_ratio(minor, major)
        out[2] = min(ratio(area, 4 * PI * isqrt(major * minor) >> SHIFT), ONE)
        out[3] = ratio(area, PI * RADIUS * RADIUS >> SHIFT)
        out[4] = deviation(radii, squares, len(outline)) * len(outline) // max(radii, 1)
