"""Fixed-point arithmetic. Every feature is an int32 holding its value times ONE."""

import math

from edge.jit import step

SHIFT = 12
ONE = 1 << SHIFT


@step
def isqrt(value: int) -> int:
    """Return the square root rounded down. IEEE 754 fixes sqrt to the bit, so every processor agrees."""
    return int(math.sqrt(max(value, 0)))


@step
def ratio(top: int, bottom: int) -> int:
    return (top << SHIFT) // max(bottom, 1)


@step
def root_ratio(top: int, bottom: int) -> int:
    """Return sqrt(top / bottom), for `top` below 2**39."""
    return isqrt((top << 2 * SHIFT) // max(bottom, 1))


@step
def deviation(total: int, squares: int, count: int) -> int:
    """Return the standard deviation of `count` values from their sum and their sum of squares."""
    return root_ratio(squares - total * total // max(count, 1), count)
