"""The area of blemishes, as a share of the object and in square millimetres. It is tuned for a patch of 40.

Dark spots are sought in red, which blush lowers least and rot most. Tan ones on red skin are sought in R - G / 2.
The larger of the two areas stands. A quadratic surface is fitted to each plane, and again without what is well under
it, to follow the shading of a round fruit. A spot falls short of that surface by 16% (or 10%) of red's, and is at
least two pixels thick, which a stem is not. A calyx or a stem's cavity is a funnel, so the skin round it falls short
too: a spot counts only if that within two pixels does so by under 7% (or 2%), or if it is dark and covers a tenth.
"""

import numpy as np

from edge.jit import kernel, step, wide
from edge.vision.features.shape import inertia
from edge.vision.fixed import fixed
from edge.vision.patches import RADIUS, Patches

NAMES = ("defect_share", "defect_mm2")
NOISE = (0.002, 5)

_CUES = ((0.0, 0.84, 0.93), (0.5, 0.9, 0.98))  # the share of green taken from red; the ratios of a spot and of skin
_TOO_LARGE = 0.1
_SPOT, _COUNTED = -1, -2  # owners; a positive one is the last spot whose skin a pixel was


@step
def _terms(y: int, x: int, size: int) -> tuple[float, float, float, float, float, float]:
    u, v = (2 * x + 1 - size) / size, (2 * y + 1 - size) / size
    return 1.0, u, v, u * v, u * u, v * v


@step
def _fit(values: np.ndarray, mask: np.ndarray, normal: np.ndarray, surface: np.ndarray) -> None:
    """Fit `surface` anew, to the pixels that have nine tenths of it."""
    size = len(mask)
    normal[:] = 0.0
    for y in range(size):
        for x in range(size):
            if mask[y, x] and values[y, x] > 0.9 * surface[y, x]:
                terms = _terms(y, x, size)
                for i in range(6):
                    normal[i, 6] += terms[i] * values[y, x]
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
            terms, surface[y, x] = _terms(y, x, size), 0.0
            for i in range(6):
                surface[y, x] += terms[i] * normal[i, 6]


@step
def _relate(planes: np.ndarray, mask: np.ndarray, green: float, normal: np.ndarray, sheets: np.ndarray) -> None:
    """Set sheets[0] to one less each pixel's shortfall. Red must go first, since its surface is kept in sheets[1]."""
    values, reds, surface = sheets[0], sheets[1], sheets[2 if green else 1]
    surface[:] = -1000.0
    for y in range(len(mask)):
        for x in range(len(mask)):
            values[y, x] = planes[2, y, x] - green * planes[1, y, x]
    for _ in range(2):
        _fit(values, mask, normal, surface)
    for y in range(len(mask)):
        for x in range(len(mask)):
            values[y, x] = 1 + (values[y, x] - surface[y, x]) / max(reds[y, x], 1.0)


@step
def _mark_spots(mask: np.ndarray, ratios: np.ndarray, limit: float, owners: np.ndarray) -> int:
    """Mark each 2 x 2 block that is wholly dark. Return the object's pixels."""
    size, pixels = len(mask), 0
    owners[:] = 0
    for y in range(size):
        for x in range(size):
            pixels, dark = pixels + mask[y, x], y > 0 and x > 0
            for corner in range(4):
                dark = (
                    dark and mask[y - corner // 2, x - corner % 2] and ratios[y - corner // 2, x - corner % 2] < limit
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
    normal, sheets, owners, queue = room
    for row in range(len(rows)):
        mask, share, unit_mm = patches.mask[row], 0.0, wide(patches.radius_um[row]) / (1000 * RADIUS)
        for green, spot, clean in _CUES:
            _relate(patches.colour[row], mask, green, normal, sheets)
            pixels, blemished = _mark_spots(mask, sheets[0], spot, owners), 0
            for y in range(len(owners)):
                for x in range(len(owners)):
                    if owners[y, x] == _SPOT:
                        area, skin = _take_spot(mask, sheets[0], owners, y, x, queue)
                        blemished += area * (skin >= clean or (area >= _TOO_LARGE * pixels and not green))
            share = max(share, blemished / max(pixels, 1))
        rows[row, first] = fixed(share)
        rows[row, first + 1] = fixed(share * inertia(patches.outline[row])[0] * unit_mm * unit_mm)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    square = patches.mask.shape[1:]
    room = np.empty((6, 7)), np.empty((3, *square)), np.empty(square, np.int64), np.empty(square[0] ** 2, np.int64)
    _measure(patches, room, rows, first)
