"""Colour from the middle of an object to its rim, in four rings of the ellipse with its second moments.

The mean of grey, of red over green and of green over blue, in natural logarithms and less the whole object's; and the
root of their standard deviations. `tilt` is the root of how fast each changes along the object, and across it.
"""

import math

import numpy as np

from edge.jit import at, kernel
from edge.vision.features.relief import NEPER, PAD, Relief, load, relief_for
from edge.vision.features.ridges import axes
from edge.vision.features.spots import root
from edge.vision.fixed import fixed
from edge.vision.patches import Patches

_RINGS, _PLANES = 4, ("grey", "rg", "gb")

NAMES = tuple(
    name
    for plane in _PLANES
    for name in (
        *(f"ring_{plane}_{kind}_{ring}" for ring in range(_RINGS) for kind in ("mean", "spread")),
        *(f"tilt_{plane}_{way}" for way in ("along", "across")),
        f"log_{plane}",
    )
)
NOISE = (0.025,) * len(NAMES)


@kernel
def _measure(patches: Patches, relief: Relief, sums: np.ndarray, rows: np.ndarray, first: int) -> None:
    size = patches.mask.shape[1]
    for row in range(len(rows)):
        area, sums[:] = load(patches.colour[row], patches.mask[row], 0, relief), 0
        cos, sin, long, short = axes(patches.outline[row], size)
        for y in range(size):
            for x in range(size):
                if patches.mask[row, at(y), at(x)]:
                    u, v = x + 0.5 - size / 2, y + 0.5 - size / 2
                    along, across = (u * cos + v * sin) / long, (v * cos - u * sin) / short
                    reach = along * along + across * across
                    ring = (reach > 0.1) + (reach > 0.35) + (reach > 0.65)
                    for plane in range(3):
                        own, level = sums[plane, ring], relief.planes[plane, at((y + PAD) * relief.side + x + PAD)]
                        own[0], own[1], own[2] = own[0] + 1, own[1] + level, own[2] + level * level
                        own[3], own[4] = own[3] + level * along, own[4] + level * across
                    sums[3, 0, 3], sums[3, 0, 4] = sums[3, 0, 3] + along, sums[3, 0, 4] + across
        for plane in range(3):
            out, whole = rows[row, first + plane * (2 * _RINGS + 3) :], sums[plane, :, 1].sum() / area
            for ring in range(_RINGS):
                count = sums[plane, ring, 0]
                mean = sums[plane, ring, 1] / count if count else whole
                out[2 * ring] = fixed((mean - whole) / NEPER)
                out[2 * ring + 1] = root(math.sqrt(max(sums[plane, ring, 2] / max(count, 1) - mean * mean, 0)))
            for way in range(2):
                out[2 * _RINGS + way] = root(
                    4 * abs(sums[plane, :, 3 + way].sum() - whole * sums[3, 0, 3 + way]) / area
                )
            out[2 * _RINGS + 2] = fixed(whole / NEPER)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, relief_for(patches), np.empty((4, _RINGS, 5)), rows, first)
