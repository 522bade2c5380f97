"""From a verdict to shots: which nozzles, and from when to when."""

import math
from collections.abc import Sequence

import numpy as np

from edge.jit import kernel, step
from edge.rig import Outlet
from edge.sorting.motion import MOTION, NEVER, arrival
from edge.valves.timetable import Shot

_SURE_MM = 1.0  # a jet must overlap the object's middle by this much to be enough alone
_JET_MM = 5.0  # along the belt
_CLUMP_SHARE = 0.8  # of its length and width, that its air covers
_SHORTER, _ASIDE = 0.1, 0.25  # what halving a pulse, and using the next nozzle, must spare: each risks a miss
NOBODY = np.empty(0, MOTION)
_MAX_WAIT_S = 600.0  # an object further off than this is as good as standing still

_NUMBERS = ("distance_mm", "first_nozzle_mm", "pitch_mm", "valve_delay_ms", "min_pulse_ms", "max_on_ms")
_OUTLET = np.dtype([*((name, np.float64) for name in _NUMBERS), ("first_pin", np.int64), ("nozzles", np.int64)])


@step
def pulse_for(motion: np.void, outlet: np.void, is_clump: bool = False) -> tuple[float, float, float]:
    """Return the opening and closing edges, in seconds from the latest sighting, and the place across the belt.

    Air is centred on the object's arrival, and lasts while its middle, half of its length, goes by.
    """
    seconds, speed = arrival(motion, outlet["distance_mm"])
    pulse_ms = 1000 * (_CLUMP_SHARE if is_clump else 0.5) * motion["length_mm"] / speed
    pulse_s = min(max(pulse_ms, outlet["min_pulse_ms"]), outlet["max_on_ms"] - 0.001) / 1000
    on_s = seconds - outlet["valve_delay_ms"] / 1000 - pulse_s / 2
    return on_s, on_s + pulse_s, motion["across_mm"] + motion["drift"] * seconds


@step
def _risk(outlet: np.void, nozzle: int, middle_ns: float, half_s: float, others: np.ndarray) -> float:
    """Return about how many of the other objects a pulse would take along."""
    total, nozzle_mm = 0.0, outlet["first_nozzle_mm"] + nozzle * outlet["pitch_mm"]
    for other in others:
        seconds, speed = arrival(other, outlet["distance_mm"])
        beside_mm = abs(other["across_mm"] + other["drift"] * seconds - nozzle_mm) - outlet["pitch_mm"] / 2
        behind_mm = (abs(seconds - (middle_ns - other["seen_ns"]) * 1e-9) - half_s) * speed - _JET_MM / 2
        gap_mm = max(behind_mm - other["length_mm"] / 4, beside_mm - other["width_mm"] / 4)
        total += min(max(0.5 - gap_mm / (2 * _SURE_MM), 0), 1) if seconds < NEVER else 0
    return total


@step
def _overlap_mm(outlet: np.void, nozzle: int, across_mm: float, reach_mm: float) -> float:
    if not 0 <= nozzle < outlet["nozzles"]:
        return -1.0
    return reach_mm + outlet["pitch_mm"] / 2 - abs(across_mm - outlet["first_nozzle_mm"] - nozzle * outlet["pitch_mm"])


@step
def _choose(verdict: np.void, outlet: np.void, others: np.ndarray) -> tuple[int, int, float, float]:
    """Return the first and last nozzle, and the edges in seconds from the latest sighting."""
    motion = verdict["motion"]
    on_s, off_s, across_mm = pulse_for(motion, outlet, verdict["is_clump"])
    if not on_s < _MAX_WAIT_S:
        return 0, -1, on_s, off_s
    place, last = (across_mm - outlet["first_nozzle_mm"]) / outlet["pitch_mm"], outlet["nozzles"] - 1
    if verdict["is_clump"]:
        reach = _CLUMP_SHARE / 2 * motion["width_mm"] / outlet["pitch_mm"]
        return max(math.floor(place - reach + 0.5), 0), min(math.floor(place + reach + 0.5), last), on_s, off_s
    nearest, reach_mm = min(max(math.floor(place + 0.5), 0), last), motion["width_mm"] / 4
    second = nearest + (1 if place > nearest else -1)
    overlap_mm, second_mm = (
        _overlap_mm(outlet, nearest, across_mm, reach_mm),
        _overlap_mm(outlet, second, across_mm, reach_mm),
    )
    if overlap_mm < _SURE_MM:
        second = second if second_mm > 0 else nearest
        return min(nearest, second), max(nearest, second) if overlap_mm > 0 else -1, on_s, off_s
    middle_s, best, least = (on_s + off_s) / 2, (nearest, (off_s - on_s) / 2), math.inf
    air_ns = motion["seen_ns"] + 1e9 * middle_s + 1e6 * outlet["valve_delay_ms"]
    for choice in range(6 if second_mm > 1.5 * _SURE_MM else 3):
        nozzle = nearest if choice < 3 else second
        half_s = max((off_s - on_s) / (2 << choice % 3), min(outlet["min_pulse_ms"] / 2000, (off_s - on_s) / 2))
        cost = _risk(outlet, nozzle, air_ns, half_s, others) + _SHORTER * (choice % 3) + _ASIDE * (choice >= 3)
        if cost < least:
            best, least = (nozzle, half_s), cost
        if least <= _SHORTER:
            break
    return best[0], best[0], middle_s - best[1], middle_s + best[1]


@kernel
def _aim(
    verdicts: np.ndarray, others: np.ndarray, outlets: np.ndarray, pins: np.ndarray, shots: np.ndarray
) -> tuple[int, int]:
    count = unaimed = 0
    for verdict in verdicts:
        if verdict["outlet"] >= 0:
            outlet, seen_ns = outlets[verdict["outlet"]], verdict["motion"]["seen_ns"]
            first, last, on_s, off_s = _choose(verdict, outlet, others)
            for nozzle in range(first, last + 1):
                shots[0, count] = pins[outlet["first_pin"] + nozzle]
                shots[1, count], shots[2, count] = seen_ns + round(on_s * 1e9), seen_ns + round(off_s * 1e9)
                count += 1
            unaimed += last < first
    return count, unaimed


class Aimer:
    def __init__(self, outlets: Sequence[Outlet]) -> None:
        self._pins = np.array([pin for outlet in outlets for pin in outlet.pins], np.int64)
        firsts = [self._pins.tolist().index(outlet.pins[0]) for outlet in outlets]
        rows = zip(outlets, firsts, strict=True)
        self.outlets = np.array(
            [(*(getattr(o, n) for n in _NUMBERS), first, len(o.pins)) for o, first in rows], _OUTLET
        )
        self.unaimed = 0  # objects for an outlet that pass beside its nozzles, or are not moving towards them

    def shots(self, verdicts: np.ndarray, others: np.ndarray = NOBODY) -> list[Shot]:
        """`others` are the motions of objects to spare."""
        if not len(verdicts):
            return []
        shots = np.empty((3, len(self._pins) * len(verdicts)), np.int64)
        count, unaimed = _aim(verdicts, others, self.outlets, self._pins, shots)
        self.unaimed += unaimed
        return list(zip(*shots[:, :count].tolist(), strict=True))
