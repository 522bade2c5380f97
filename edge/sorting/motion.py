"""How objects move: a least-squares line through each track's sightings, bent by the acceleration common to all.

Places are millimetres on the belt, speeds mm/s. One track alone tells acceleration too poorly to aim by.
"""

import math

import numpy as np

from edge.jit import step

MOTION = np.dtype(
    [
        ("seen_ns", np.int64),  # the latest sighting, at which the rest holds
        *((name, np.float64) for name in ("along_mm", "across_mm", "speed", "drift", "acceleration")),
        *((name, np.float64) for name in ("length_mm", "width_mm")),
    ]
)
SIGHTINGS = np.dtype(
    [
        ("first_ns", np.int64),
        ("time", np.float64, 5),  # sums of t**k
        ("along", np.float64, 3),  # sums of along * t**k
        ("across", np.float64, 2),
    ]
)
NEVER = math.inf


@step
def restart(sightings: np.void, seen_ns: int, along_mm: float, across_mm: float) -> None:
    sightings["first_ns"] = seen_ns
    sightings["time"][:] = sightings["along"][:] = sightings["across"][:] = 0.0
    add_sighting(sightings, seen_ns, along_mm, across_mm)


@step
def add_sighting(sightings: np.void, seen_ns: int, along_mm: float, across_mm: float) -> None:
    seconds, power = (seen_ns - sightings["first_ns"]) * 1e-9, 1.0
    for order in range(5):
        sightings["time"][order] += power
        if order < 3:
            sightings["along"][order] += power * along_mm
        if order < 2:
            sightings["across"][order] += power * across_mm
        power *= seconds


@step
def _line(time: np.ndarray, total: float, moment: float) -> tuple[float, float]:
    """Return the value at t = 0 and the slope of the best line through values with these two sums."""
    slope = (time[0] * moment - time[1] * total) / (time[0] * time[2] - time[1] ** 2)
    return (total - slope * time[1]) / time[0], slope


@step
def bend(sightings: np.void) -> tuple[float, float]:
    """Return (weight, weight x acceleration). The acceleration's variance is a sighting's over the weight."""
    time, along = sightings["time"], sightings["along"]
    if time[0] < 3:
        return 0.0, 0.0
    offset, slope = _line(time, time[2], time[3])
    return (time[4] - offset * time[2] - slope * time[3]) / 4, (along[2] - offset * along[0] - slope * along[1]) / 2


@step
def fit(sightings: np.void, acceleration: float, mm_per_px: float, motion: np.void) -> None:
    """Set a motion from two or more sightings."""
    time, along, across = sightings["time"], sightings["along"], sightings["across"]
    seconds = (motion["seen_ns"] - sightings["first_ns"]) * 1e-9
    start, speed = _line(time, along[0] - acceleration * time[2] / 2, along[1] - acceleration * time[3] / 2)
    motion["along_mm"] = start + (speed + acceleration * seconds / 2) * seconds
    motion["speed"], motion["acceleration"] = speed + acceleration * seconds, acceleration
    drift = _line(time, across[0], across[1])[1]
    sideways_px = drift * seconds / mm_per_px
    motion["drift"] = drift * sideways_px**4 / (sideways_px**4 + 16)  # under two pixels it is mostly the grid's noise
    motion["across_mm"] = across[0] / time[0] + motion["drift"] * (seconds - time[1] / time[0])


@step
def speed_after(speed: float, acceleration: float, travel_mm: float) -> float:
    return math.copysign(math.sqrt(max(speed**2 + 2 * acceleration * travel_mm, 0.01 * speed**2)), speed)


@step
def arrival(motion: np.void, distance_mm: float) -> tuple[float, float]:
    """Return the seconds from the latest sighting to a place along the belt, or NEVER, and the speed there."""
    if motion["speed"] <= 0:
        return NEVER, 1.0
    travel_mm = distance_mm - motion["along_mm"]
    speed = speed_after(motion["speed"], motion["acceleration"], travel_mm)
    return 2 * travel_mm / (motion["speed"] + speed), speed
