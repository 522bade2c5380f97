"""Local binary patterns of grey, on rings of eight neighbours at three distances, and how they go together.

A pattern is how many neighbours are brighter, 0 to 8, if those lie in one run, and else 9. At distance 2 and 4 they
are means of 3x3 pixels. `pattern_D_P` is the root of its share; `pair_D_P_Q` that of five coarser kinds of pattern
(hollow, corner, edge, peak, mixed) at one distance and the next; `strong_D_P` like `pattern`, of the neighbours that
differ by over 3%.
"""

import numpy as np

from edge.jit import at, kernel, narrow, step
from edge.vision.features.relief import NEPER, Relief, blur, load, relief_for, span
from edge.vision.fixed import root_ratio
from edge.vision.patches import Patches

_RINGS = ((1, 1), (2, 1), (4, 3))  # how far the straight and the slanting neighbours are, in x and in y
_KINDS, _COARSE = 10, 5
_STRONG = round(0.03 * NEPER)

_RUNS = [(code ^ (code >> 1 | code << 7 & 255)).bit_count() for code in range(256)]
_PATTERNS = np.array([code.bit_count() if runs <= 2 else 9 for code, runs in enumerate(_RUNS)], np.uint8)
_COARSER = (3, 3, 1, 2, 2, 2, 1, 0, 0, 4)

NAMES = (
    *(f"{name}_{far}_{kind}" for far, _ in _RINGS for name in ("pattern", "strong") for kind in range(_KINDS)),
    *(f"pair_{far}_{one}_{other}" for far, _ in _RINGS[:-1] for one in range(_COARSE) for other in range(_COARSE)),
)
NOISE = (0.025,) * len(NAMES)


@step
def _codes(
    grey: np.ndarray, first: int, far: int, slant: int, side: int, signs: np.ndarray, strong: np.ndarray
) -> None:
    own, down, across = grey[first:], slant * side, far * side
    signs[:], strong[:] = 0, 0
    for way in (far, slant + down, across, down - slant, -far, -slant - down, -across, slant - down):
        near = grey[first + way :]
        for i in range(len(signs)):
            gap = narrow(near[at(i)] - own[at(i)])
            signs[at(i)] = signs[at(i)] << 1 | (gap > 0)
            strong[at(i)] = strong[at(i)] << 1 | (abs(gap) > _STRONG)


@kernel
def _measure(
    patches: Patches,
    relief: Relief,
    table: np.ndarray,
    codes: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    first: int,
) -> None:
    (start, end), side, mask = span(relief), relief.side, relief.planes[3]
    pairs = counts[2 * len(_RINGS) * _KINDS :]
    for row in range(len(rows)):
        load(patches.colour[row], patches.mask[row], 1, relief)
        blur(relief, 0, 1, relief.means[0])
        for ring, (far, slant) in enumerate(_RINGS):
            grey = relief.means[0] if ring else relief.planes[0]
            _codes(grey, start, far, slant, side, codes[2 * ring, : end - start], codes[2 * ring + 1, : end - start])
        counts[:], total = 0, 0
        for i in range(start, end):
            if mask[at(i)] and mask[at(i - 3)] & mask[at(i + 3)] & mask[at(i - 3 * side)] & mask[at(i + 3 * side)]:
                total, last = total + 1, 0
                for ring in range(len(_RINGS)):
                    kind = table[codes[2 * ring, at(i - start)]]
                    counts[at(2 * ring * _KINDS + kind)] += 1
                    counts[at((2 * ring + 1) * _KINDS + table[codes[2 * ring + 1, at(i - start)]])] += 1
                    if ring:
                        pairs[at(((ring - 1) * _COARSE + last) * _COARSE + table[at(256 + kind)])] += 1
                    last = table[at(256 + kind)]
        for column in range(len(counts)):
            rows[row, first + column] = root_ratio(counts[column], total)


_TABLE = np.array([*_PATTERNS, *_COARSER], np.uint8)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    relief = relief_for(patches)
    codes = np.empty((2 * len(_RINGS), relief.side**2), np.uint8)
    _measure(patches, relief, _TABLE, codes, np.empty(len(NAMES), np.int64), rows, first)
