"""Descriptors of how often two levels are neighbours. A family for each plane.

c(i, j) is the symmetric matrix of 32 levels at distance 1, with the pairs of all four directions pooled. Red, green
and blue are taken in the middle half of the patch; `whole` is red over all of the object, at half the patch's
resolution, where lenticels blur away and blemishes do not.

entropy: -sum c ln c. uniformity: sum c**2. contrast: sum (i-j)**2 c. correlation: of i with j, 1 if neither varies.
difference: sum |i-j| c. inverse_difference: sum c / (i-j)**2 off the diagonal. peak: the largest c. homogeneity:
sum c / (1 + (i-j)**2). variance: of i. directivity: the trace. cluster: sum (i + j - 2 mean)**2 c.
"""

from dataclasses import dataclass

import numpy as np

from edge.jit import at, kernel, step, wide
from edge.vision.features.window_colour import window
from edge.vision.fixed import fixed, logarithm
from edge.vision.patches import Patches

LEVELS = 32

_WHOLE = 3
_NOISES = {
    "entropy": 0.1,
    "uniformity": 0.005,
    "contrast": 0.1,
    "correlation": 0.01,
    "difference": 0.05,
    "inverse_difference": 0.02,
    "peak": 0.01,
    "homogeneity": 0.02,
    "variance": 0.2,
    "directivity": 0.02,
    "cluster": 0.8,
}


@step
def _count_pairs(planes: np.ndarray, mask: np.ndarray, plane: int, levels: np.ndarray, counts: np.ndarray) -> None:
    """A pixel outside the object has the level LEVELS, whose row and column are never read."""
    low, high = (0, len(mask) // 2) if plane == _WHOLE else window(len(mask))
    side = high - low
    levels[: side + 1, : side + 2] = LEVELS
    counts[:] = 0
    for y in range(low, high):
        for x in range(low, high):
            if plane == _WHOLE:
                inside = total = 0
                for corner in range(4):
                    row, column = 2 * y + corner // 2, 2 * x + corner % 2
                    inside, total = inside + mask[row, column], total + planes[2, row, column]
                levels[y, x + 1] = total >> 5 if inside == 4 else LEVELS
            elif mask[at(y), at(x)]:
                levels[at(y - low), at(x - low + 1)] = planes[plane, y, x] >> 3
    for y in range(side):
        here, below = levels[y], levels[y + 1]
        for x in range(side):
            line = counts[here[at(x + 1)]]
            for other in (here[at(x + 2)], below[at(x)], below[at(x + 1)], below[at(x + 2)]):
                line[other] += 1


@step
def _describe(counts: np.ndarray, out: np.ndarray) -> None:
    total = squares = peak = gaps = squared_gaps = same = sums = products = 0
    logs = inverse = near = 0.0
    for i in range(LEVELS):
        for j in range(i + 1):
            cell = wide(counts[i, j]) + wide(counts[j, i])
            if cell:
                gap, both = i - j, cell if i == j else 2 * cell
                total, squares, peak = total + both, squares + both * cell, max(peak, cell)
                gaps, squared_gaps, same = gaps + both * gap, squared_gaps + both * gap * gap, same + both * (gap == 0)
                sums, products = sums + both * (i + j), products + both * (i + j) * (i + j)
                logs, near = logs + both * logarithm(float(cell)), near + both / (1 + gap * gap)
                inverse += both / (gap * gap) if gap else 0.0
    total = max(total, 1)
    contrast, cluster = squared_gaps / total, (products * total - sums * sums) / (total * total)
    correlation = (cluster - contrast) / (cluster + contrast) if cluster + contrast > 0 else 1.0
    entropy, uniformity = logarithm(float(total)) - logs / total, squares / (total * total)
    first = entropy, uniformity, contrast, correlation, gaps / total, inverse / total
    for index, value in enumerate(
        (*first, peak / total, near / total, (cluster + contrast) / 4, same / total, cluster)
    ):
        out[index] = fixed(value)


@kernel
def _measure(
    patches: Patches, plane: int, levels: np.ndarray, counts: np.ndarray, rows: np.ndarray, first: int
) -> None:
    for row in range(len(rows)):
        _count_pairs(patches.colour[row], patches.mask[row], plane, levels, counts)
        _describe(counts, rows[row, first:])


@dataclass(frozen=True)
class Plane:
    index: int
    NAMES: tuple[str, ...]
    NOISE: tuple[float, ...] = tuple(_NOISES.values())

    def measure(self, patches: Patches, rows: np.ndarray, first: int) -> None:
        levels = np.empty((patches.mask.shape[1] + 1, patches.mask.shape[1] + 2), np.uint8)
        _measure(patches, self.index, levels, np.empty((LEVELS + 1, LEVELS + 1), np.int32), rows, first)


BLUE, GREEN, RED, WHOLE = (
    Plane(index, tuple(f"{kind}_{plane}" for kind in _NOISES)) for index, plane in enumerate(("b", "g", "r", "whole"))
)
