"""Regions of a clump, held as sums that add up when two join, and how unlike one object of the product each is."""

import math

import numpy as np

from edge.jit import step

# Columns of a region's row: its samples, the sums of their places and of those's products, and of their colours.
COUNT, X, Y, XX, YY, XY, BLUE, GREEN, RED = range(9)
SUMS = 9

# Weights of what counts against a region. They were tuned on trays of coffee cherries and of beans.
_RAGGED, _LARGE, _SMALL, _MOST_FOR_SMALL, _ASPECT = 25.0, 2.0, 1.0, 1.5, 4.0
_ROUNDER = 0.35  # it may be this much rounder than usual for nothing, as the logarithm of a ratio

Usual = tuple[float, float, float]  # an object's area in samples, how far that is trusted, and its aspect's logarithm


@step
def add_sample(sums: np.ndarray, x: int, y: int, colour: int) -> None:
    for column, value in enumerate((1, x, y, x * x, y * y, x * y, colour & 255, colour >> 8 & 255, colour >> 16 & 255)):
        sums[column] += value


@step
def combine(first: np.ndarray, second: np.ndarray, sign: int, result: np.ndarray) -> None:
    for column in range(SUMS):
        result[column] = first[column] + sign * second[column]


@step
def spread_of(sums: np.ndarray) -> tuple[float, float, float, float, float]:
    """Return the centroid's x and y, the variances in x and y, and their covariance. A sample is a unit square."""
    share = 1 / sums[COUNT]
    x, y = sums[X] * share, sums[Y] * share
    return x, y, sums[XX] * share - x * x + 1 / 12, sums[YY] * share - y * y + 1 / 12, sums[XY] * share - x * y


@step
def shape_of(count: int, xx: float, yy: float, xy: float) -> tuple[float, float]:
    """Return the area over that of the ellipse with the same spread, and that ellipse's length over its width."""
    root = math.sqrt(xx * yy - xy * xy)
    return count / (4 * math.pi * root), (xx + yy + math.sqrt((xx - yy) ** 2 + 4 * xy * xy)) / (2 * root)


@step
def form_of(sums: np.ndarray) -> tuple[float, float]:
    return shape_of(sums[COUNT], *spread_of(sums)[2:])


@step
def strangeness(sums: np.ndarray, usual: Usual) -> float:
    area, trust, aspect = usual
    (fill, own_aspect), share = form_of(sums), sums[COUNT] / area
    size, longer = math.log(share), math.log(own_aspect) - aspect
    by_size = _LARGE * trust * size**2 if size > 0 else min(_SMALL * size**2, _MOST_FOR_SMALL)
    by_aspect = _ASPECT * max(longer, -longer - _ROUNDER, 0) ** 2
    return _RAGGED * (1 - fill) * min(share, 2.8) + by_size + by_aspect * min(share, 1)


@step
def contrast(first: np.ndarray, second: np.ndarray, usual: Usual) -> float:
    """Return what their colours say against two regions being one object. A small one says little."""
    levels = 0.0
    for column in (BLUE, GREEN, RED):
        levels += abs(first[column] / first[COUNT] - second[column] / second[COUNT])
    return levels / 100 * min(2 * min(first[COUNT], second[COUNT]) / usual[0], 1)
