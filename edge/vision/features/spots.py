"""Spots and blemishes at four sizes: the mean over a small square less that over one two to three times as wide.

For grey, red over green and green over blue, in natural logarithms: the `least` and the `most` of that, and the roots
of its mean size below zero (`under`) and of its mean square below (`low`) and above (`high`). At the darkest spot:
the other two planes' values, and how far `out` it lies, as a share of the patch's half. All but that are signed roots.
"""

import math

import numpy as np

from edge.jit import at, kernel, narrow, step
from edge.vision.features.relief import NEPER, Relief, blur, load, relief_for, span
from edge.vision.fixed import fixed
from edge.vision.patches import Patches

_REACHES = (0, 1, 3, 7, 14)
_KINDS = ("least", "most", "under", "low", "high")
_PER_PLANE = len(_KINDS) + 1

NAMES = tuple(
    f"spot_{plane}_{kind}_{size}"
    for plane, last in (("grey", "out"), ("rg", "darkest"), ("gb", "darkest"))
    for size in range(1, len(_REACHES))
    for kind in (*_KINDS, last)
)
NOISE = tuple(0.05 if "_out_" in name else 0.03 if name.endswith("_1") else 0.015 for name in NAMES)


@step
def root(value: float) -> int:
    """Of a plane's units."""
    return fixed(math.copysign(math.sqrt(abs(value) / NEPER + 0.0025) - 0.05, value))


@step
def _describe(inner: np.ndarray, outer: np.ndarray, mask: np.ndarray, area: int, out: np.ndarray) -> int:
    least = most = narrow(0)
    under = low = high = 0
    for i in range(len(mask)):
        gap = narrow((inner[at(i)] - outer[at(i)]) * mask[at(i)])
        below, above = min(gap, narrow(0)), max(gap, narrow(0))
        least, most, under = min(least, gap), max(most, gap), under - below
        low, high = low + narrow(below * below), high + narrow(above * above)
    out[0], out[1], out[2] = root(float(least)), root(float(most)), root(under / area)
    out[3], out[4] = root(math.sqrt(low / area)), root(math.sqrt(high / area))
    return least


@kernel
def _measure(patches: Patches, relief: Relief, darkest: np.ndarray, rows: np.ndarray, first: int) -> None:
    (start, end), side = span(relief), relief.side
    mask = relief.planes[3, start:end]
    for row in range(len(rows)):
        area, column = load(patches.colour[row], patches.mask[row], 3, relief), first
        for plane in range(3):
            inner = relief.planes[plane, start:end]
            for size in range(1, len(_REACHES)):
                blur(relief, plane, _REACHES[size], relief.means[size % 2])
                outer, out = relief.means[size % 2, start:end], rows[row, column:]
                least = _describe(inner, outer, mask, area, out)
                if plane == 0:
                    place = 0
                    while place < len(mask) - 1 and not (
                        mask[at(place)] and inner[at(place)] - outer[at(place)] <= least
                    ):
                        place += 1
                    x, y = 2 * ((start + place) % side) + 1 - side, 2 * ((start + place) // side) + 1 - side
                    darkest[size], out[5] = place, fixed(math.sqrt(x * x + y * y) / patches.mask.shape[1])
                else:
                    out[5] = root(float(inner[darkest[size]] - outer[darkest[size]]))
                inner, column = outer, column + _PER_PLANE


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, relief_for(patches), np.zeros(len(_REACHES), np.int64), rows, first)
