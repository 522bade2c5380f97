"""How the outline turns, from teeth to lobes, and how broad the object is along its length.

The turn at a point is the angle between the chords to the points a 128th, 64th ... 8th of the way round, before and
after it; at least one point. `turn_N_B` is the root of the share of points near each of seven angles, the first hollow.
`bend_N_` are the sharpest turn `out`, and `in`, and the mean `size`, in radians.
`breadth_K`, `taper_K`: the mean and the difference of the breadths of the Kth tenth from each end, over the greatest.
`lean_K`: how far their middles are off the axis.
"""

import numpy as np

from edge.jit import at, kernel, step
from edge.vision.features.ridges import axes
from edge.vision.fixed import angle, fixed, root_ratio
from edge.vision.patches import Patches

_PARTS = (128, 64, 32, 16, 8)
_BINS, _SLICES = 7, 10
_KNOTS = (-0.9, -0.35, -0.1, 0.08, 0.3, 0.65, 1.3)

NAMES = (
    *(
        name
        for n in _PARTS
        for name in (*(f"turn_{n}_{b}" for b in range(_BINS)), *(f"bend_{n}_{k}" for k in ("out", "in", "size")))
    ),
    *(f"{kind}_{k}" for k in range(_SLICES // 2) for kind in ("breadth", "taper", "lean")),
)
NOISE = tuple(
    0.06 if "_128_" in name or "_64_" in name else 0.03 if "bend" in name or "turn" in name else 0.015 for name in NAMES
)


@step
def _turns(outline: np.ndarray, reach: int, shift: float, counts: np.ndarray, out: np.ndarray) -> None:
    count, most, least, total = len(outline), 0.0, 0.0, 0.0
    counts[:] = 0
    for index in range(count):
        here, before, after = (
            outline[at(index)],
            outline[at((index + count - reach) % count)],
            outline[at((index + reach) % count)],
        )
        ax, ay, bx, by = here[0] - before[0], here[1] - before[1], after[0] - here[0], after[1] - here[1]
        turn = angle(float(ax * by - ay * bx), float(ax * bx + ay * by))
        most, least, total = max(most, turn), min(least, turn), total + abs(turn)
        place, low = turn - shift, 0
        while low < _BINS - 2 and place > _KNOTS[low + 1]:
            low += 1
        share = int(256 * min(max((place - _KNOTS[low]) / (_KNOTS[low + 1] - _KNOTS[low]), 0), 1))
        counts[low], counts[low + 1] = counts[low] + 256 - share, counts[low + 1] + share
    for index in range(_BINS):
        out[index] = root_ratio(counts[index], 256 * count)
    out[_BINS], out[_BINS + 1], out[_BINS + 2] = fixed(most), fixed(least), fixed(total / count)


@step
def _breadths(outline: np.ndarray, sides: np.ndarray, out: np.ndarray) -> None:
    cos, sin, _, _ = axes(outline, 1)
    low = high = widest = 0.0
    for point in outline:
        low, high = min(low, point[0] * cos + point[1] * sin), max(high, point[0] * cos + point[1] * sin)
    sides[0], sides[1] = 1e9, -1e9
    for point in outline:
        part = min(int((point[0] * cos + point[1] * sin - low) / (high - low + 1) * _SLICES), _SLICES - 1)
        across = point[1] * cos - point[0] * sin
        sides[0, part], sides[1, part] = min(sides[0, part], across), max(sides[1, part], across)
    heavier = 0.0
    for part in range(_SLICES):
        if sides[0, part] > sides[1, part]:
            sides[:, part] = 0
        widest = max(widest, sides[1, part] - sides[0, part], 1)
        heavier += (sides[1, part] - sides[0, part]) * (2 * part + 1 - _SLICES)
    for k in range(_SLICES // 2):
        one, other = sides[1, k] - sides[0, k], sides[1, -1 - k] - sides[0, -1 - k]
        lean = abs(sides[1, k] + sides[0, k]) + abs(sides[1, -1 - k] + sides[0, -1 - k])
        out[3 * k], out[3 * k + 2] = fixed((one + other) / (2 * widest)), fixed(lean / (2 * widest))
        out[3 * k + 1] = fixed((other - one if heavier > 0 else one - other) / widest)


@kernel
def _measure(patches: Patches, counts: np.ndarray, sides: np.ndarray, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        outline = patches.outline[row]
        for index, parts in enumerate(_PARTS):
            reach = max(len(outline) // parts, 1)
            _turns(outline, reach, 5 * reach / len(outline), counts, rows[row, first + index * (_BINS + 3) :])
        _breadths(outline, sides, rows[row, first + len(_PARTS) * (_BINS + 3) :])


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, np.empty(_BINS, np.int64), np.empty((2, _SLICES)), rows, first)
