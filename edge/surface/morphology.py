"""Subtracting the background with a disc, at a cost that grows with its radius and not its area."""

import math
from functools import cache

import numpy as np

from edge.jit import at, kernel


@cache
def _plan(radius: int) -> np.ndarray:
    """Return steps of (pixels to widen by, rows up and down to take in), from the disc's middle to its poles."""
    steps, widths = [], [math.isqrt(radius * radius - dy * dy) for dy in range(radius + 1)]
    for dy in range(1, radius + 1):
        narrowing = widths[dy - 1] - widths[dy]
        steps += [(1, dy - 1)] * (narrowing - 1) + [(min(narrowing, 1), dy)]
    return np.array(steps, np.int64)


@kernel
def _erode_and_invert(image: np.ndarray, plan: np.ndarray, lines: np.ndarray, out: np.ndarray) -> None:
    height, width = image.shape
    lines[:] = 255
    for y in range(height):
        old, new, own = lines[0], lines[1], image[y]
        for x in range(width):
            old[at(x + 1)] = own[at(x)]
        for widen, dy in plan:
            above, below = image[max(y - dy, 0)], image[min(y + dy, height - 1)]
            left, middle, right, least = old[1 - widen :], old[1:], old[1 + widen :], new[1:]
            for x in range(width):
                least[at(x)] = min(left[at(x)], middle[at(x)], right[at(x)], above[at(x)], below[at(x)])
            old, new = new, old
        own = out[y]
        for x in range(width):
            own[at(x)] = 255 - old[at(x + 1)]


def top_hat(image: np.ndarray, radius: int) -> np.ndarray:
    """Return how far each pixel stands above the opening by the disc x**2 + y**2 <= radius**2."""
    lines, eroded, opened = np.empty((2, image.shape[1] + 2), np.uint8), np.empty_like(image), np.empty_like(image)
    _erode_and_invert(image, _plan(radius), lines, eroded)
    _erode_and_invert(eroded, _plan(radius), lines, opened)
    return np.subtract(image, opened, out=opened)
