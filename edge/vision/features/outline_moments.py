"""Hu's seven invariants in Chen's form, whose moments are taken along the outline and not over the area.

With mu(p, q) = the integral of x**p y**q ds about the outline's own centre, eta = mu / length**(p + q + 1). Each
invariant is given as its signed root, in the unit of one eta: it is of degree 1, 2, 2, 2, 4, 3 and 4 in them. The
seventh changes sign in a mirror, so it is given by its size. Second-order eta are x 1000, and third-order x 10,000.
"""

import math

import numpy as np

from edge.jit import kernel, step
from edge.vision.fixed import fixed
from edge.vision.patches import Patches

NAMES = tuple(f"chen_{number}" for number in range(1, 8))
NOISE = (0.05,) * len(NAMES)


@step
def _cube_root(value: float) -> float:
    root = math.sqrt(math.sqrt(abs(value)))
    for _ in range(12):  # each turn takes a quarter of the error in the exponent
        root = math.sqrt(math.sqrt(abs(value) * root))
    return math.copysign(root, value)


@step
def _etas(outline: np.ndarray) -> tuple[float, float, float, float, float, float, float]:
    """Each side counts as its length at its middle."""
    length = mean_x = mean_y = xx = xy = yy = xxx = xxy = xyy = yyy = 0.0
    for centred in range(2):
        last = outline[-1]
        for point in outline:
            side = math.sqrt(float(point[0] - last[0]) ** 2 + float(point[1] - last[1]) ** 2)
            x, y, last = (point[0] + last[0]) / 2, (point[1] + last[1]) / 2, point
            if centred:
                x, y, side = (x - mean_x / length) / length, (y - mean_y / length) / length, side / length
                xx, xy, yy = xx + side * x * x, xy + side * x * y, yy + side * y * y
                xxx, xxy = xxx + side * x * x * x, xxy + side * x * x * y
                xyy, yyy = xyy + side * x * y * y, yyy + side * y * y * y
            else:
                length, mean_x, mean_y = length + side, mean_x + side * x, mean_y + side * y
        length = max(length, 1.0)
    return 1e3 * xx, 1e3 * xy, 1e3 * yy, 1e4 * xxx, 1e4 * xxy, 1e4 * xyy, 1e4 * yyy


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        xx, xy, yy, xxx, xxy, xyy, yyy = _etas(patches.outline[row])
        a, b, c, d = xxx + xyy, xxy + yyy, xxx - 3 * xyy, 3 * xxy - yyy
        cubed_real, cubed_imaginary = a * (a * a - 3 * b * b), b * (3 * a * a - b * b)
        fifth, seventh = c * cubed_real + d * cubed_imaginary, d * cubed_real - c * cubed_imaginary
        invariants = (
            xx + yy,
            math.sqrt((xx - yy) * (xx - yy) + 4 * xy * xy),
            math.sqrt(c * c + d * d),
            math.sqrt(a * a + b * b),
            math.copysign(math.sqrt(math.sqrt(abs(fifth))), fifth),
            _cube_root((xx - yy) * (a * a - b * b) + 4 * xy * a * b),
            math.sqrt(math.sqrt(abs(seventh))),
        )
        for column, value in enumerate(invariants):
            rows[row, first + column] = fixed(value)
