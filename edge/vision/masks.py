"""A mask's pixels as a list. A loop over that has no branch to mispredict at each rim."""

import numpy as np

from edge.jit import at, narrow, step
from edge.vision.words import eight_bytes

_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_PLACES, _COUNTS = np.argsort(1 - _BITS, axis=1, kind="stable").astype(np.uint8), _BITS.sum(axis=1).astype(np.uint8)
MOST_LISTED = 128 * 128 + 8  # the largest patch, and what a list runs over


@step
def list_masked(mask: np.ndarray, into: np.ndarray) -> int:
    """List the flat indices of a mask of 0 and 1, eight at a time, and return how many."""
    count, whole = 0, mask.size & ~7
    for first in range(0, whole, 8):
        bits = at(eight_bytes(mask, first) * 0x0102040810204080 >> 56 & 255)
        for place in range(8):
            into[at(count) + at(place)] = narrow(first) + _PLACES[bits, at(place)]
        count += _COUNTS[bits]
    for index in range(whole, mask.size):
        into[at(count)] = index
        count += mask.flat[index]
    return count
