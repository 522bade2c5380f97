"""The area of dark blemishes, as a share of the object and in square millimetres. It is tuned for a patch of 40.

Red is the channel that blush lowers least and rot most. A quadratic surface is fitted to it, and again without what is
well under that, to follow the shading of a round fruit. A blemish is under 84% of that surface, and at least two
pixels thick, which a stem is not. A calyx or a stem's cavity is a funnel, so the skin round it is dark too: a spot
counts only if the skin within two pixels has 93% of the surface, or if it covers a tenth of the fruit.
"""

import numpy as np

from edge.jit import kernel, step, wide
from edge.vision.features.shape import inertia
from edge.vision.fixed import fixed
from edge.vision.patches import RADIUS, Patches

NAMES = ("defect_share", "defect_mm2")
NOISE = (0.002, 5)

_DARK, _CLEAN_SKIN, _TOO_LARGE = 0.84, 0.93, 0.1
_SPOT, _COUNTED = -1, -2  # owners; a positive one is the last spot whose skin a pixel was


@step
def _terms(y: int, x: int, size: int) -> tuple[float, float, float, float, float, float]:
    u, v = (2 * x + 1 - size) / size, (2 * y + 1 - size) / size
    return 1.0, u, v, u * v, u * u, v * v


@step
def _relate(red: np.ndarray, mask: np.ndarray, normal: np.ndarray, ratios: np.ndarray) -> None:
    """Fit the surface to the pixels whose ratio is over 0.9, and set each pixel's ratio to it."""
    size = len(mask)
    normal[:] = 0.0
    for y in range(size):
        for x in range(size):
            if mask[y, x] and ratios[y, x] > 0.9:
                terms = _terms(y, x, size)
                for i in range(6):
                    normal[i, 6] += terms[i] * red[y, x]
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
            ratios[y, x] = red[y, x] / max(surface, 1.0)


@step
def _mark_spots(mask: np.ndarray, ratios: np.ndarray, owners: np.ndarray) -> int:
    """Mark each 2 x 2 block that is wholly dark. Return the object's pixels."""
    size, pixels = len(mask), 0
    owners[:] = 0
    for y in range(size):
        for x in range(size):
            pixels, dark = pixels + mask[y, x], y > 0 and x > 0
            for corner in range(4):
                dark = (
                    dark and mask[y - corner // 2, x - corner % 2] and ratios[y - corner // 2, x - corner % 2] < _DARK
                )
            if dark:
                owners[y - 1 : y + 1, x - 1 : x + 1] = _SPOT
    return pixels


@step
def _take_spot(
    mask: np.ndarray, ratios: np.ndarray, owners: np.ndarray, y: int, x: int, queue: np.ndarray
) -> tuple[int, float]:
    """Return a spot's pixels, and the mean ratio of the skin round it."""
    size, mine = len(mask), y * len(mask) + x + 1
    owners[y, x], queue[0], done, end = _COUNTED, y * size + x, 0, 1
    while done < end:
        y, x, done = queue[done] // size, queue[done] % size, done + 1
        for near_y, near_x in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= near_y < size and 0 <= near_x < size and owners[near_y, near_x] == _SPOT:
                owners[near_y, near_x], queue[end], end = _COUNTED, near_y * size + near_x, end + 1
    total, count = 0.0, 0
    for index in queue[:end]:
        for y in range(max(index // size - 2, 0), min(index // size + 3, size)):
            for x in range(max(index % size - 2, 0), min(index % size + 3, size)):
                if mask[y, x] and 0 <= owners[y, x] != mine:
                    owners[y, x], total, count = mine, total + ratios[y, x], count + 1
    return end, total / max(count, 1)


@kernel
def _measure(patches: Patches, room: tuple, rows: np.ndarray, first: int) -> None:
    normal, ratios, owners, queue = room
    for row in range(len(rows)):
        ratios[:] = 1.0
        for _ in range(2):
            _relate(patches.colour[row, 2], patches.mask[row], normal, ratios)
        pixels, blemished = _mark_spots(patches.mask[row], ratios, owners), 0
        for y in range(len(owners)):
            for x in range(len(owners)):
                if owners[y, x] == _SPOT:
                    area, skin = _take_spot(patches.mask[row], ratios, owners, y, x, queue)
                    blemished += area * (skin >= _CLEAN_SKIN or area >= _TOO_LARGE * pixels)
        share, unit_mm = blemished / max(pixels, 1), wide(patches.radius_um[row]) / (1000 * RADIUS)
        rows[row, first] = fixed(share)
        rows[row, first + 1] = fixed(share * inertia(patches.outline[row])[0] * unit_mm * unit_mm)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    square = patches.mask.shape[1:]
    room = np.empty((6, 7)), np.empty(square), np.empty(square, np.int64), np.empty(square[0] ** 2, np.int64)
    _measure(patches, room, rows, first)
