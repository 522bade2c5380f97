"""Ratios of the outline and of its convex hull, free of position, size, rotation and mirroring.

Length and breadth are the outline's reach along and across its major axis. rectangularity: area over their product.
compactness: perimeter**2 / area. breadth_ratio: breadth / length. eccentricity: of the ellipse with the same second
moments. convexity: area / hull's area. hull_smoothness: hull's perimeter / perimeter. sphericity: the least distance
from the centroid over the greatest.

The family `reach` has the area, perimeter, length and breadth themselves, in millimetres.
"""

import math
from types import SimpleNamespace

import numpy as np

from edge.jit import kernel, step, wide
from edge.vision.features.shape import inertia
from edge.vision.fixed import fixed
from edge.vision.patches import RADIUS, Patches

NAMES = ("rectangularity", "compactness", "breadth_ratio", "eccentricity", "convexity", "hull_smoothness", "sphericity")
NOISE = (0.01, 0.2, 0.01, 0.02, 0.003, 0.005, 0.01)

_HALF = 1 << 15  # makes a coordinate positive, so that two pack into one number that sorts by x


@step
def _spans(outline: np.ndarray) -> tuple[float, float, float, float, float, float]:
    """Return area, perimeter, length, breadth, eccentricity and sphericity."""
    area, xx, yy, xy = inertia(outline)
    gap = math.sqrt(float((xx - yy) * (xx - yy) + 4 * xy * xy))
    axis_x, axis_y = (xx - yy + gap + 1e-9, 2.0 * xy) if xx >= yy else (2.0 * xy, yy - xx + gap)
    norm = math.sqrt(axis_x * axis_x + axis_y * axis_y)
    perimeter = front = back = left = right = farthest = 0.0
    nearest, last = 1e9, outline[-1]
    for point in outline:
        x, y = float(point[0]), float(point[1])
        perimeter += math.sqrt((x - last[0]) * (x - last[0]) + (y - last[1]) * (y - last[1]))
        along, across = (x * axis_x + y * axis_y) / norm, (y * axis_x - x * axis_y) / norm
        front, back, left, right = max(front, along), min(back, along), min(left, across), max(right, across)
        nearest, farthest, last = min(nearest, x * x + y * y), max(farthest, x * x + y * y), point
    eccentricity, sphericity = math.sqrt(2 * gap / max(xx + yy + gap, 1.0)), math.sqrt(nearest / max(farthest, 1.0))
    return max(area, 1), max(perimeter, 1.0), max(front - back, 1.0), max(right - left, 1.0), eccentricity, sphericity


@step
def _cross(origin: int, first: int, second: int) -> int:
    x, y = origin >> 16, origin & 0xFFFF
    return ((first >> 16) - x) * ((second & 0xFFFF) - y) - ((first & 0xFFFF) - y) * ((second >> 16) - x)


@step
def _hull(outline: np.ndarray, points: np.ndarray, chain: np.ndarray) -> tuple[float, float]:
    """Return the convex hull's area and perimeter, by Andrew's monotone chain."""
    for count, point in enumerate(outline):
        key, place = wide(point[0]) + _HALF << 16 | wide(point[1]) + _HALF, count
        while place and points[place - 1] > key:
            points[place], place = points[place - 1], place - 1
        points[place] = key
    twice_area, perimeter = 0, 0.0
    for backwards in range(2):
        top = 0
        for index in range(len(points)):
            key = points[len(points) - 1 - index if backwards else index]
            while top > 1 and _cross(chain[top - 2], chain[top - 1], key) <= 0:
                top -= 1
            chain[top], top = key, top + 1
        for index in range(top - 1):
            dx, dy = (
                (chain[index + 1] >> 16) - (chain[index] >> 16),
                (chain[index + 1] & 0xFFFF) - (chain[index] & 0xFFFF),
            )
            twice_area, perimeter = (
                twice_area + _cross(points[0], chain[index], chain[index + 1]),
                perimeter + math.sqrt(dx * dx + dy * dy),
            )
    return max(twice_area / 2, 1.0), perimeter


@kernel
def _measure(patches: Patches, room: np.ndarray, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        area, perimeter, length, breadth, eccentricity, sphericity = _spans(patches.outline[row])
        hull_area, hull_perimeter = _hull(patches.outline[row], room[0], room[1])
        boxed = area / (length * breadth), perimeter * perimeter / area, breadth / length
        for column, value in enumerate(
            (*boxed, eccentricity, area / hull_area, hull_perimeter / perimeter, sphericity)
        ):
            rows[row, first + column] = fixed(value)


def measure(patches: Patches, rows: np.ndarray, first: int) -> None:
    _measure(patches, np.empty((2, patches.outline.shape[1]), np.int64), rows, first)


@kernel
def _measure_reach(patches: Patches, rows: np.ndarray, first: int) -> None:
    for row in range(len(rows)):
        area, perimeter, length, breadth, _, _ = _spans(patches.outline[row])
        unit_mm = patches.radius_um[row] / (1000 * RADIUS)
        for column, value in enumerate((area * unit_mm, perimeter, length, breadth)):
            rows[row, first + column] = fixed(value * unit_mm)


REACH = SimpleNamespace(
    NAMES=("area_mm2", "perimeter_mm", "reach_mm", "breadth_mm"), NOISE=(1, 0.3, 0.1, 0.1), measure=_measure_reach
)
