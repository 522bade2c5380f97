"""The area of dark blemishes, as a share of the object and in square millimetres. It wants a patch of about 64.

Brightness is the largest channel, which a blush does not lower. A quadratic surface is fitted to it, and again without
what is well under that, to follow the shading of a round fruit. A blemish is under 83% of that surface, and at least
three pixels thick, which a stem is not. A calyx or a stem's cavity is a funnel, so the skin round it is dark too:
a spot counts only if that skin has 96% of the surface's brightness, or if it covers a tenth of the fruit.
"""

import numpy as np

from edge.jit import at, kernel, step, wide
from edge.vision.features.shape import inertia
from edge.vision.fixed import fixed
from edge.vision.patches import RADIUS, Patches

NAMES = ("defect_share", "defect_mm2")
NOISE = (0.002, 5)

_DARK, _CLEAN_SKIN, _TOO_LARGE = 0.83, 0.96, 0.1
_OUTSIDE, _SKIN, _DARKER, _SPOT, _COUNTED = range(5)


@step
def _terms(y: int, x: int, size: int) -> tuple[float, float, float, float, float, float]:
    u, v = (2 * x + 1 - size) / size, (2 * y + 1 - size) / size
    return 1.0, u, v, u * v, u * u, v * v


@step
def _relate(planes: np.ndarray, mask: np.ndarray, normal: np.ndarray, ratios: np.ndarray) -> None:
    """Fit the surface to every other pixel whose ratio is over 0.9, and set each pixel's ratio to it."""
    size = len(mask)
    normal[:] = 0.0
    for y in range(0, size, 2):
        for x in range(0, size, 2):
            if mask[y, x] and ratios[y, x] > 0.9:
                terms = _terms(y, x, size)
                for i in range(6):
                    normal[i, 6] += terms[i] * max(planes[0, y, x], planes[1, y, x], planes[2, y, x])
                    for j in range(6):
                        normal[i, j] += terms[i] * terms[j]
    for i in range(6):  # Gauss-Jordan; the matrix is positive, so it needs no pivoting
        normal[i, i] += 1e-6
        for other in range(6):
            factor = normal[other, i] / normal[i, i] if other != i else 0.0
            for j in range(7):
                normal[other, j] -= factor * normal[i, j]
    for i in range(6):
        normal[i, 6] /= normal[i, i]
    for y in range(size):
        for x in range(size):
            surface, terms = 0.0, _terms(y, x, size)
            for i in range(6):
                surface += terms[i] * normal[i, 6]
            ratios[y, x] = max(planes[0, y, x], planes[1, y, x], planes[2, y, x]) / max(surface, 1.0)


@step
def _mark_spots(mask: np.ndarray, ratios: np.ndarray, kinds: np.ndarray) -> int:
    """Mark each 3 x 3 block that is wholly dark. Return the object's pixels."""
    size, pixels = len(mask), 0
    for y in range(size):
        for x in range(size):
            kinds[y, x], pixels = mask[y, x] * (_SKIN + (ratios[y, x] < _DARK)), pixels + mask[y, x]
    for y in range(size - 2):
        for x in range(size - 2):
            dark = 0
            while dark < 9 and kinds[y + dark // 3, x + dark % 3] >= _DARKER:
                dark += 1
            if dark == 9:
                kinds[y : y + 3, x : x + 3] = _SPOT
    return pixels


@step
def _take_spot(kinds: np.ndarray, ratios: np.ndarray, y: int, x: int, queue: np.ndarray) -> tuple[int, float]:
    """Return a spot's pixels, and the mean ratio of the sound skin in a frame from 1 to 3 pixels outside its box."""
    size, top, left, bottom, right = len(kinds), y, x, y, x
    kinds[y, x], queue[0], done, end = _COUNTED, y * size + x, 0, 1
    while done < end:
        y, x, done = queue[done] // size, queue[done] % size, done + 1
        top, left, bottom, right = min(top, y), min(left, x), max(bottom, y), max(right, x)
        for near_y, near_x in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= near_y < size and 0 <= near_x < size and kinds[near_y, near_x] == _SPOT:
                kinds[near_y, near_x], queue[end], end = _COUNTED, near_y * size + near_x, end + 1
    total, count = 0.0, 0
    for y in range(max(top - 3, 0), min(bottom + 4, size)):
        for x in range(max(left - 3, 0), min(right + 4, size)):
            if _SKIN <= kinds[at(y), at(x)] <= _DARKER and not (top <= y <= bottom and left <= x <= right):
                total, count = total + ratios[y, x], count + 1
    return end, total / max(count, 1)


@kernel
def _measure(patches: Patches, room: tuple, rows: np.ndarray, first: int) -> None:
    normal, ratios, kinds, queue = room
    for row in range(len(rows)):
        ratios[:] = 1.0
        for _ in range(2):
            _relate(patches.colour[row], patches.mask[row], normal, ratios)
        pixels, blemished = _mark_spots(patches.mask[row], ratios, kinds), 0
        for y in range(len(kinds)):
            for x in range(len(kinds)):
                if kinds[y, x] == _SPOT:
                    area, skin = _take_spot(kinds, ratios, y, x, queue)
                    blemished += area * (skin >= _CLEAN_SKIN or area >= _TOO_LARGE * pixels)
        share, unit_mm = blemished / max(pixels, 1), wide(patches.radius_um[row]) / (1000 * RADIUS)
        rows[row, first] = fixed(share)
        rows[row, first + 1] = fixed(share * inertia(patches.outline[row])[0] * unit_mm * unit_mm)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    square = patches.mask.shape[1:]
    room = np.empty((6, 7)), np.empty(square), np.empty(square, np.uint8), np.empty(square[0] ** 2, np.int64)
    _measure(patches, room, rows, first)
