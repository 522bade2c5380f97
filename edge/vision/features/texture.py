"""How green and red vary between patch pixels, over those whose four neighbours are in the mask too.

slope: root mean square of the central differences' length. ripple: root mean square of the Laplacian.
grain: mean size of the Laplacian, which a few spots move less than they do ripple. All in levels.
"""

import numpy as np

from edge.jit import at, kernel, narrow, step
from edge.vision.fixed import ratio, root_ratio
from edge.vision.patches import Patches

NAMES = tuple(f"{kind}_{plane}" for plane in "gr" for kind in ("slope", "ripple", "grain"))
NOISE = (6,) * len(NAMES)

_SAFE = 2048  # pixels whose sums fit in 32 bits, of which a vector holds twice as many


@step
def _describe(plane: np.ndarray, mask: np.ndarray, size: int, out: np.ndarray) -> None:
    count = slope = ripple = grain = 0
    for first in range(0, size * size - 2 * size, _SAFE):
        own_count = own_slope = own_ripple = own_grain = narrow(0)
        for index in range(min(size * size - 2 * size - first, _SAFE)):
            above = at(index) + at(first)
            left, here, right, below = (
                above + at(size - 1),
                above + at(size),
                above + at(size + 1),
                above + at(2 * size),
            )
            inner = narrow(mask[above] & mask[left] & mask[here] & mask[right] & mask[below])
            dx, dy = narrow(narrow(plane[right]) - plane[left]), narrow(narrow(plane[below]) - plane[above])
            around = narrow(plane[above] + plane[left] + plane[right] + plane[below])
            curve = narrow((around - narrow(4 * plane[here])) * inner)
            own_count, own_slope = narrow(own_count + inner), narrow(own_slope + (dx * dx + dy * dy) * inner)
            own_ripple, own_grain = narrow(own_ripple + curve * curve), narrow(own_grain + abs(curve))
        count, slope, ripple, grain = count + own_count, slope + own_slope, ripple + own_ripple, grain + own_grain
    out[0], out[1], out[2] = root_ratio(slope, count), root_ratio(ripple, count), ratio(grain, count)


@kernel
def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    size = patches.mask.shape[1]
    for row in range(len(rows)):
        planes, mask = patches.colour[row].reshape(3, size * size), patches.mask[row].reshape(size * size)
        for plane in range(2):
            _describe(planes[1 + plane], mask, size, rows[row, first + 3 * plane :])
