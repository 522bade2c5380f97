"""A patch's colours as logarithms, and their means over squares, in which only the object's own pixels count."""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from edge.jit import at, kernel, narrow, step
from edge.vision.patches import Patches

NEPER = 1024  # the units of a plane in a factor of e
PAD = 16  # round a plane, so that no neighbour needs a bounds test

_LOGS = np.rint(NEPER * np.log(np.arange(256) / 16 + 1)).astype(np.int32)  # the pedestal quietens noise in the dark


class Relief(NamedTuple):
    """Room to work in. Each array is flat, with PAD pixels round the patch."""

    planes: np.ndarray  # int32 [(grey, red over green, green over blue, mask), pixels]
    sums: np.ndarray  # the same, summed over all that is above and to the left
    means: np.ndarray  # int32 [4, pixels], for a family's own use
    logs: np.ndarray
    side: int


def relief_for(patches: Patches) -> Relief:
    return _relief(patches.mask.shape[1] + 2 * PAD, threading.get_ident())


@lru_cache(16)
def _relief(side: int, thread: int) -> Relief:
    """Kept, since fresh memory costs more than measuring one object. No kernel writes where one reads the padding."""
    planes, sums, means = np.zeros((3, 4, side * side), np.int32)
    return Relief(planes, sums, means, _LOGS, side)


@step
def span(relief: Relief) -> tuple[int, int]:
    """Return the first and the last pixel, exclusive, of the rows that the patch is in."""
    return PAD * relief.side + PAD, (relief.side - PAD) * relief.side - PAD


@kernel
def load(colour: np.ndarray, mask: np.ndarray, count: int, relief: Relief) -> int:
    """Take in a patch, sum the first `count` planes and the mask, and return the object's area."""
    planes, sums, logs, side = relief.planes, relief.sums, relief.logs, relief.side
    for y in range(len(mask)):
        for x in range(len(mask)):
            index, inside = at((y + PAD) * side + x + PAD), narrow(mask[at(y), at(x)])
            blue, green, red = (
                logs[colour[0, at(y), at(x)]],
                logs[colour[1, at(y), at(x)]],
                logs[colour[2, at(y), at(x)]],
            )
            planes[0, index], planes[3, index] = inside * (blue + 2 * green + red >> 2), inside
            planes[1, index], planes[2, index] = inside * (red - green), inside * (green - blue)
    for plane in range(4):
        for y in range(PAD, side if plane < count or plane == 3 else 0):
            line, above, out, total = (
                planes[plane, y * side :],
                sums[plane, (y - 1) * side :],
                sums[plane, y * side :],
                0,
            )
            for x in range(side):
                total += line[at(x)]
                out[at(x)] = above[at(x)] + total
    return max(sums[3, -1], 1)


@kernel
def blur(relief: Relief, plane: int, reach: int, out: np.ndarray) -> None:
    """Take the mean of the object's pixels within `reach` of each pixel, which must be under PAD."""
    (first, end), side, sums, counts = span(relief), relief.side, relief.sums[plane], relief.sums[3]
    a, b = first - (reach + 1) * side - reach - 1, first - (reach + 1) * side + reach
    c, d = first + reach * side - reach - 1, first + reach * side + reach
    s0, s1, s2, s3, n0, n1, n2, n3 = (
        sums[a:],
        sums[b:],
        sums[c:],
        sums[d:],
        counts[a:],
        counts[b:],
        counts[c:],
        counts[d:],
    )
    means = out[first:end]
    for i in range(end - first):
        total = narrow(s3[at(i)] - s2[at(i)] - s1[at(i)] + s0[at(i)])
        count = narrow(n3[at(i)] - n2[at(i)] - n1[at(i)] + n0[at(i)])
        means[at(i)] = narrow(np.float32(total) / np.float32(max(count, narrow(1))))
