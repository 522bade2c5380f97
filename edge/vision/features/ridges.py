"""Creases, veins and wrinkles, at three sizes, from the slope and the curvature of grey's logarithm.

Directions are the object's own. In its `spine`, the middle third of its breadth, and in its `flanks` and `tips`: the
mean size of the slope `along` and `across` it; of the sharper curvature where that is a `valley` and a `crest`; of the
gentler one (`knob`); and of the slope's `slant` away from the spine. Each is a signed root.
"""

import math

import numpy as np

from edge.jit import at, kernel, narrow, step
from edge.vision.features.relief import PAD, Relief, blur, load, relief_for
from edge.vision.features.shape import inertia
from edge.vision.features.spots import root
from edge.vision.patches import RADIUS, Patches

_STEPS = (1, 2, 4)
_ZONES, _KINDS = ("spine", "flanks", "tips"), ("along", "across", "valley", "crest", "knob", "slant")

NAMES = tuple(f"ridge_{zone}_{kind}_{n}" for n in _STEPS for zone in _ZONES for kind in _KINDS)
NOISE = tuple(0.03 if name.endswith("_1") else 0.015 for name in NAMES)


@step
def axes(outline: np.ndarray, size: int) -> tuple[float, float, float, float]:
    """Return the major axis's cosine and sine, and the half length and half breadth in patch pixels."""
    _, xx, yy, xy = inertia(outline)
    gap = math.sqrt((xx - yy) * (xx - yy) + 4 * xy * xy)
    double = (xx - yy) / gap if gap else 1.0
    cos, sin = math.sqrt(max(1 + double, 0) / 2), math.copysign(math.sqrt(max(1 - double, 0) / 2), xy)
    long, short = math.sqrt(max(xx + yy + gap, 2) / 2), math.sqrt(max(xx + yy - gap, 2) / 2)
    return cos, sin, long * size / RADIUS, short * size / RADIUS


@step
def _line(grey: np.ndarray, first: int, dx: int, dy: int, cos: float, sin: float, out: np.ndarray) -> None:
    """Fill a row of `out` for each kind, along a row of pixels."""
    c, s, half = np.float32(cos), np.float32(sin), np.float32(0.5)
    own, left, right, up, down = (
        grey[first:],
        grey[first - dx :],
        grey[first + dx :],
        grey[first - dy :],
        grey[first + dy :],
    )
    a, b, e, f = grey[first - dx - dy :], grey[first + dx - dy :], grey[first - dx + dy :], grey[first + dx + dy :]
    for x in range(out.shape[1]):
        i = at(x)
        gx, gy = np.float32(narrow(right[i] - left[i])), np.float32(narrow(down[i] - up[i]))
        xx, yy = np.float32(narrow(left[i] + right[i] - 2 * own[i])), np.float32(narrow(up[i] + down[i] - 2 * own[i]))
        xy = np.float32(narrow(a[i] + f[i] - b[i] - e[i])) * half
        along, across = gx * c + gy * s, gy * c - gx * s
        mean, spread = (xx + yy) * half, np.sqrt((xx - yy) * (xx - yy) + xy * xy) * half
        sharp = narrow(abs(mean) + spread)
        out[0, i], out[1, i] = narrow(abs(along)), narrow(abs(across))
        out[2, i], out[3, i] = sharp * (mean > 0), sharp * (mean < 0)
        out[4, i] = narrow(max(abs(mean) - spread, np.float32(0)))
        out[5, i] = narrow(along * across / (abs(along) + abs(across) + np.float32(1)))


@kernel
def _measure(
    patches: Patches, relief: Relief, lines: np.ndarray, sums: np.ndarray, rows: np.ndarray, first: int
) -> None:
    size, side, zones, signs = patches.mask.shape[1], relief.side, relief.means[1], relief.means[2]
    for row in range(len(rows)):
        load(patches.colour[row], patches.mask[row], 1, relief)
        cos, sin, long, short = axes(patches.outline[row], size)
        for y in range(size):
            for x in range(size):
                u, v = x + 0.5 - size / 2, y + 0.5 - size / 2
                along, across = u * cos + v * sin, v * cos - u * sin
                zone = 2 if abs(along) > 0.62 * long else 1 if 3 * abs(across) > short else 0
                zones[at(y * size + x)], signs[at(y * size + x)] = zone, 1 if across > 0 else -1
        for index, pace in enumerate(_STEPS):
            blur(relief, 0, pace // 2, relief.means[0])
            sums[:] = 0
            for y in range(size):
                here, mask = (y + PAD) * side + PAD, relief.planes[3]
                _line(relief.means[0], here, pace, pace * side, cos, sin, lines)
                far, below = max(pace // 2, 1), max(pace // 2, 1) * side
                a, b, c, d = (
                    mask[here - far - below :],
                    mask[here + far - below :],
                    mask[here - far + below :],
                    mask[here + far + below :],
                )
                own, sign, inner = zones[y * size :], signs[y * size :], lines[6]
                for x in range(size):
                    inner[at(x)] = a[at(x)] & b[at(x)] & c[at(x)] & d[at(x)] & mask[at(here + x)]
                    lines[5, at(x)] *= sign[at(x)]
                for zone in range(len(sums)):
                    for kind in range(len(lines)):
                        total, line = narrow(0), lines[kind]
                        for x in range(size):
                            total = narrow(total + (line[at(x)] if (own[at(x)] == zone) & (inner[at(x)] > 0) else 0))
                        sums[zone, kind] += total
            for zone in range(len(sums)):
                for kind in range(len(_KINDS)):
                    column = first + (index * len(sums) + zone) * len(_KINDS) + kind
                    rows[row, column] = root(abs(sums[zone, kind]) / max(sums[zone, 6], 1))


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    lines, sums = (
        np.empty((len(_KINDS) + 1, patches.mask.shape[1]), np.int32),
        np.empty((len(_ZONES), len(_KINDS) + 1), np.int64),
    )
    _measure(patches, relief_for(patches), lines, sums, rows, first)
