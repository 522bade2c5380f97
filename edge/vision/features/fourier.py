"""Fourier terms of the outline, whose points are evenly spaced and taken clockwise from the farthest.

signature: the distance from the centroid, scaled to run from 0 to 1. Amplitudes of harmonics 1 to 36 are in percent.
Central moments 2 to 11 are of twice the signature, which keeps the high ones within fixed point.

contour: the points as complex numbers. Terms 1 to 36 are the harmonics -1, 2, -2, 3 ... 19, each divided by
harmonic 1, which takes out size and rotation. Amplitudes are in percent.

Phases are in radians. They change with mirroring, and jump where two points are nearly the farthest.
"""

import math
from functools import cache
from types import SimpleNamespace

import numpy as np

from edge.jit import at, kernel, step, wide
from edge.vision.fixed import angle, fixed, isqrt
from edge.vision.patches import Patches

TERMS = 36

_MOMENTS = range(2, 12)
_WAVE = 1 << 14


@cache
def _waves(points: int) -> np.ndarray:
    """Return int32 [harmonic, (cos, sin), point] x _WAVE."""
    turns = 2 * np.pi * (np.arange(TERMS + 1)[:, None] * np.arange(points) % points) / points
    return np.rint(np.stack([np.cos(turns), np.sin(turns)], axis=1) * _WAVE).astype(np.int32)


@step
def _unroll(outline: np.ndarray, lines: np.ndarray) -> None:
    """Fill `lines` with x, y and 16 times the radius, from the farthest point on."""
    start = farthest = 0
    for index, point in enumerate(outline):
        squared = wide(point[0]) * point[0] + wide(point[1]) * point[1]
        if squared > farthest:
            start, farthest = index, squared
    for index in range(len(outline)):
        point = outline[start + index - len(outline) * (start + index >= len(outline))]
        x, y = wide(point[0]), wide(point[1])
        lines[0, index], lines[1, index], lines[2, index] = x, y, isqrt(x * x + y * y << 8)


@step
def _against(line: np.ndarray, wave: np.ndarray) -> tuple[float, float]:
    cosine = sine = 0
    for index in range(len(line)):
        cosine += wide(line[at(index)]) * wave[0, at(index)]
        sine += wide(line[at(index)]) * wave[1, at(index)]
    return float(cosine), float(sine)


@kernel
def _signature(patches: Patches, waves: np.ndarray, lines: np.ndarray, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        _unroll(patches.outline[row], lines)
        radii, out, least, total = lines[2], rows[row, first:], lines[2, 0], 0
        for radius in radii:
            least, total = min(least, radius), total + radius
        span, mean = max(radii[0] - least, 1), total / len(radii)
        for index in range(len(radii)):
            radii[index] -= least
        for term in range(TERMS):
            cosine, sine = _against(radii, waves[term + 1])
            out[term] = fixed(100 * math.sqrt(cosine * cosine + sine * sine) / (span * len(radii) * _WAVE))
            out[TERMS + term] = fixed(angle(-sine, cosine))
        for order in range(2, 12):
            moment = 0.0
            for radius in radii:
                gap, power = 2 * (radius + least - mean) / span, 1.0
                for _ in range(order):
                    power *= gap
                moment += power
            out[2 * TERMS + order - 2] = fixed(moment / len(radii))


@kernel
def _contour(patches: Patches, waves: np.ndarray, lines: np.ndarray, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        _unroll(patches.outline[row], lines)
        out, base_real, base_imaginary = rows[row, first:], 1.0, 0.0
        for harmonic in range(1, TERMS // 2 + 2):
            x_cos, x_sin = _against(lines[0], waves[harmonic])
            y_cos, y_sin = _against(lines[1], waves[harmonic])
            for sign in (1, -1):
                real, imaginary, term = x_cos + sign * y_sin, y_cos - sign * x_sin, 2 * harmonic - 2 - (sign > 0)
                if term < 0:
                    base_real, base_imaginary = real, imaginary
                elif term < TERMS:
                    base = max(base_real * base_real + base_imaginary * base_imaginary, 1.0)
                    out[term] = fixed(100 * math.sqrt((real * real + imaginary * imaginary) / base))
                    turned = (
                        imaginary * base_real - real * base_imaginary,
                        real * base_real + imaginary * base_imaginary,
                    )
                    out[TERMS + term] = fixed(angle(*turned))


def _family(name: str, run: object, more: dict[str, float]) -> SimpleNamespace:
    def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
        points = patches.outline.shape[1]
        run(patches, _waves(points), np.empty((3, points), np.int32), rows, first)  # type: ignore[operator]

    noises = {
        f"{name}_{kind}_{n}": noise for kind, noise in (("amplitude", 0.1), ("phase", 0.3)) for n in range(1, TERMS + 1)
    }
    return SimpleNamespace(NAMES=(*noises, *more), NOISE=(*noises.values(), *more.values()), measure=measure)


SIGNATURE = _family("signature", _signature, {f"signature_moment_{order}": 0.01 for order in _MOMENTS})
CONTOUR = _family("contour", _contour, {})
