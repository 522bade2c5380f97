"""A strip as the logarithms of its colours, at halved resolutions. A difference of these is free of the exposure."""

import numpy as np

from edge.jit import at, kernel, narrow, step, wide
from edge.surface.strips import MASK_PX, Strip

NEPER = 256  # the units of a plane in a factor of e

# By the sum of four pixels. The pedestal keeps noise in the dark from counting.
_LOGS = np.rint(NEPER * np.log(np.arange(4 * 255 + 1) / 32 + 1)).astype(np.int16)
_PER_MASK = MASK_PX // 2


@kernel
def _take_logs(pixels: np.ndarray, logs: np.ndarray, planes: np.ndarray) -> None:
    for y in range(len(pixels) // 2):
        upper, lower = pixels[2 * y].reshape(-1), pixels[2 * y + 1].reshape(-1)
        for x in range(pixels.shape[1] // 2):
            blue, green, red = (
                logs[_square(upper, lower, 6 * x)],
                logs[_square(upper, lower, 6 * x + 1)],
                logs[_square(upper, lower, 6 * x + 2)],
            )
            planes[0, at(y), at(x)] = blue + 2 * green + red >> 2
            planes[1, at(y), at(x)], planes[2, at(y), at(x)] = red - blue, red - green


@step
def _square(upper: np.ndarray, lower: np.ndarray, first: int) -> int:
    return at(wide(upper[at(first)]) + upper[at(first + 3)] + lower[at(first)] + lower[at(first + 3)])


@step
def _nearest_seen(line: np.ndarray, index: int) -> int:
    for gap in range(len(line)):
        for near in (index - gap, index + gap):
            if 0 <= near < len(line) and line[near]:
                return near
    return -1


@kernel
def _fill(mask: np.ndarray, used: np.ndarray, planes: np.ndarray) -> None:
    """Carry the board on over all that is masked, along the belt first, so that its edges show no contrast."""
    for column in range(mask.shape[1]):
        for row in range(len(mask) * used[column]):
            if not mask[row, column]:
                source = _nearest_seen(mask[:, column], row)
                for plane in planes:
                    for y in range(row * _PER_MASK, (row + 1) * _PER_MASK):
                        for x in range(column * _PER_MASK, (column + 1) * _PER_MASK):
                            plane[y, x] = plane[source * _PER_MASK + (source < row), x]
    for column in range(mask.shape[1]):
        if not used[column]:
            source = _nearest_seen(used, column)
            for plane in planes:
                for line in plane:
                    line[column * _PER_MASK : (column + 1) * _PER_MASK] = line[source * _PER_MASK + (source < column)]


def planes_of(strip: Strip, mask: np.ndarray) -> np.ndarray:
    """Return int16 [(grey, R over B, R over G), rows, columns] at half size. `mask` is the strip's, padded."""
    planes = np.zeros((3, len(mask) * _PER_MASK, mask.shape[1] * _PER_MASK), np.int16)
    _take_logs(strip.pixels, _LOGS, planes)
    _fill(mask, mask.max(axis=0), planes)
    return planes


@kernel
def _halve(plane: np.ndarray, half: np.ndarray) -> None:
    for y in range(len(half)):
        upper, lower, line = plane[2 * y], plane[2 * y + 1], half[y]
        for x in range(len(line)):
            line[at(x)] = upper[at(2 * x)] + upper[at(2 * x + 1)] + lower[at(2 * x)] + lower[at(2 * x + 1)] + 2 >> 2


def halved(plane: np.ndarray) -> np.ndarray:
    _halve(plane, half := np.empty((len(plane) // 2, plane.shape[1] // 2), np.int16))
    return half


@step
def within(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@step
def repeat_ends(line: np.ndarray, padded: np.ndarray, pad: int) -> None:
    for x in range(len(line)):
        padded[at(x + pad)] = line[at(x)]
    padded[:pad], padded[pad + len(line) :] = line[0], line[-1]


@kernel
def _smooth(plane: np.ndarray, sums: np.ndarray, smooth: np.ndarray) -> None:
    for y in range(len(plane)):
        above, here, below, line = (
            plane[within(y - 1, len(plane))],
            plane[y],
            plane[within(y + 1, len(plane))],
            smooth[y],
        )
        for x in range(len(line)):
            sums[at(x + 1)] = above[at(x)] + 2 * here[at(x)] + below[at(x)]
        sums[0], sums[-1] = sums[1], sums[-2]
        for x in range(len(line)):
            line[at(x)] = narrow(sums[at(x)] + 2 * sums[at(x + 1)] + sums[at(x + 2)] + 8) >> 4


def smoothed(plane: np.ndarray) -> np.ndarray:
    """By 1, 2, 1 each way."""
    _smooth(plane, np.empty(plane.shape[1] + 2, np.int16), smooth := np.empty_like(plane))
    return smooth
