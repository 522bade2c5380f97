"""From a verdict to shots: which nozzles, and from when to when."""

import math
from collections.abc import Sequence

import numpy as np

from edge.jit import kernel, step
from edge.rig import Outlet
from edge.sorting.motion import arrival
from edge.valves.timetable import Shot

_SURE_MM = 1.0  # a jet must overlap the object's middle by this much to be enough alone
_MAX_WAIT_S = 600.0  # an object further off than this is as good as standing still

_NUMBERS = ("distance_mm", "first_nozzle_mm", "pitch_mm", "valve_delay_ms", "min_pulse_ms", "max_on_ms")
_OUTLET = np.dtype([*((name, np.float64) for name in _NUMBERS), ("first_pin", np.int64), ("nozzles", np.int64)])


@step
def pulse_for(motion: np.void, outlet: np.void) -> tuple[float, float, float]:
    """Return the opening and closing edges, in seconds from the latest sighting, and the place across the belt.

    Air is centred on the object's arrival, and lasts while its middle, half of its length, goes by.
    """
    seconds, speed = arrival(motion, outlet["distance_mm"])
    pulse_s = min(max(500 * motion["length_mm"] / speed, outlet["min_pulse_ms"]), outlet["max_on_ms"] - 0.001) / 1000
    on_s = seconds - outlet["valve_delay_ms"] / 1000 - pulse_s / 2
    return on_s, on_s + pulse_s, motion["across_mm"] + motion["drift"] * seconds


@kernel
def _aim(verdicts: np.ndarray, outlets: np.ndarray, pins: np.ndarray, shots: np.ndarray) -> tuple[int, int]:
    count = unaimed = 0
    for verdict in verdicts:
        if verdict["outlet"] < 0:
            continue
        motion, outlet, before = verdict["motion"], outlets[verdict["outlet"]], count
        on_s, off_s, across_mm = pulse_for(motion, outlet)
        if on_s < _MAX_WAIT_S:
            place = (across_mm - outlet["first_nozzle_mm"]) / outlet["pitch_mm"]
            nearest = min(max(math.floor(place + 0.5), 0), outlet["nozzles"] - 1)
            for nozzle in (nearest, nearest + (1 if place > nearest else -1)):
                overlap_mm = motion["width_mm"] / 4 + (0.5 - abs(place - nozzle)) * outlet["pitch_mm"]
                if overlap_mm > 0 and 0 <= nozzle < outlet["nozzles"]:
                    shots[count, 0] = pins[outlet["first_pin"] + nozzle]
                    shots[count, 1] = motion["seen_ns"] + round(on_s * 1e9)
                    shots[count, 2] = motion["seen_ns"] + round(off_s * 1e9)
                    count += 1
                if overlap_mm >= _SURE_MM:
                    break
        unaimed += count == before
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

    def shots(self, verdicts: np.ndarray) -> list[Shot]:
        if not len(verdicts):
            return []
        shots = np.empty((2 * len(verdicts), 3), np.int64)
        count, unaimed = _aim(verdicts, self.outlets, self._pins, shots)
        self.unaimed += unaimed
        return list(map(tuple, shots[:count].tolist()))
