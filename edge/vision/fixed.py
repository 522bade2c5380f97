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


# Below, floating point is used with + - * / and sqrt alone. IEEE 754 fixes those to the bit; a library's log or atan2
# may differ between processors.


@step
def fixed(value: float) -> int:
    return math.floor(min(max(value * ONE + 0.5, -2.0e9), 2.0e9))


@step
def angle(y: float, x: float) -> float:
    """Return atan2(y, x), to 1e-6."""
    reach = math.sqrt(x * x + y * y)
    tangent = abs(y) / max(reach + abs(x), 1e-300)  # of half the angle from the x axis
    tangent /= 1 + math.sqrt(1 + tangent * tangent)
    total = 0.0
    for odd in range(15, 0, -2):
        total = 1 / odd - tangent * tangent * total
    turn = 4 * tangent * total
    return math.copysign(math.pi - turn if x < 0 else turn, y if y else 1.0)


@step
def logarithm(value: float) -> float:
    """Return the natural logarithm of a positive number, to 1e-6."""
    doublings = 0
    while value > 1.5:
        value, doublings = value * 0.5, doublings + 1
    while 0 < value < 0.75:
        value, doublings = value * 2, doublings - 1
    z = (value - 1) / (value + 1)
    return 2 * z * (1 + z * z * (1 / 3 + z * z * (1 / 5 + z * z / 7))) + doublings * 0.6931471805599453
