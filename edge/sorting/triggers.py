"""When to fire: by the clock, or by the distance that an encoder has counted."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from msgspec.structs import replace

from edge.rig import Outlet, Rig
from edge.sorting.aim import NOBODY, Aimer
from edge.sorting.odometer import Odometer
from edge.valves.timetable import Pulses, Shot

_NS_PER_MM = 1_000_000  # at a metre a second
_CRAWL_MM_S = 15.0
_LONG_FLIGHT_S = 0.25  # over less, the objects' own spread of speeds would look like a change
_SOON_NS = 3_000_000  # for a shot to reach the valve process
_SHORTEST_NS = 900_000  # a shorter piece moves no valve, and could be over before it is begun
_STOPPING = 0.4  # of the speed
_BRAKING_NS = 250_000_000  # a shot this long before the belt is seen to be stopping was already mistimed


class ByClock:
    """Trusts each object to keep its speed, and notices when those in view do not."""

    is_busy = is_paused = False
    late, belt_mm_s = 0, math.nan

    def __init__(self, outlets: Sequence[Outlet]) -> None:
        self.aimer = Aimer(outlets)
        self.outlets, self.problem = self.aimer.outlets, ""
        self._pace = self._speed = math.nan
        self._paces: deque[float] = deque(maxlen=3)
        self._peak = 0.0  # of the pace, halving each second
        self._spread, self._frame_ns, self._slow_frames = 0.0, 0, 0
        self._flights: list[tuple[int, float, float, float]] = []  # the end, the pace, the slip then, what is allowed
        self._until_ns = -_BRAKING_NS

    def follow(self, frame_ns: int, pace: float, pacers: int, pulses: Pulses) -> None:
        """`pace` is the speed of what is in view, or NaN."""
        seconds, self._frame_ns = (frame_ns - self._frame_ns) / 1e9, frame_ns
        if math.isnan(pace):
            return
        self._paces.append(pace)
        pace = sorted(self._paces)[len(self._paces) // 2]  # one false match, as with a stain, can give any speed
        is_slow = pacers > 1 and pace < _STOPPING * self._peak  # one alone may be stuck
        self._slow_frames = (self._slow_frames + 1) * (is_slow and frame_ns < self._until_ns + _BRAKING_NS)
        self._pace = pace if math.isnan(self._pace) else self._pace + (pace - self._pace) / 4
        self._peak = max(self._pace, self._peak * 0.5**seconds)
        if self._flights:
            self._flights = [
                (end_ns, then, slip_mm + (pace - then) * seconds, most_mm)
                for end_ns, then, slip_mm, most_mm in self._flights
                if end_ns > frame_ns
            ]
        if self._slow_frames > 2 or any(abs(slip_mm) > most_mm for _, _, slip_mm, most_mm in self._flights):
            self.problem = "speed-changed"

    def shots(self, verdicts: np.ndarray, now_ns: int, others: np.ndarray = NOBODY) -> list[Shot]:
        if not (shots := self.aimer.shots(verdicts, others)):
            return shots
        speed, end_ns = float(verdicts["motion"]["speed"][-1]), max(map(itemgetter(2), shots))
        if self._speed > 0:
            self._spread += (min(abs(speed / self._speed - 1), 0.1) - self._spread) / 8
        self._speed, self._until_ns = speed, max(self._until_ns, end_ns)
        if self.outlets["distance_mm"][verdicts["outlet"].max()] > _LONG_FLIGHT_S * self._pace:
            allowed_mm = (
                verdicts["motion"]["length_mm"][-1] / 2
                + (0.02 + 3 * self._spread) * self._pace * (end_ns - now_ns) / 1e9
            )
            self._flights.append((end_ns, self._pace, 0.0, float(allowed_mm)))
        return shots

    def forget(self) -> None:
        self._flights, self._until_ns, self._peak, self.problem = [], -_BRAKING_NS, 0.0, ""


@dataclass
class _Waiting:
    pin: int
    on_mm: float
    off_mm: float
    sent_ns: int = 0  # up to when it has been fired


class ByDistance:
    """Holds each shot as a stretch of travel, and hands it to the valves in pieces, a little ahead of the belt."""

    def __init__(self, outlets: Sequence[Outlet], mm_per_pulse: float, period_ns: int) -> None:
        self.aimer = Aimer([replace(each, valve_delay_ms=0, min_pulse_ms=1e-3, max_on_ms=1e9) for each in outlets])
        self.outlets = Aimer(outlets).outlets
        self._odometer, self._ahead_ns = (
            Odometer(mm_per_pulse, max(each.distance_mm for each in outlets)),
            2 * period_ns + 10_000_000,
        )
        self._outlet_of = {pin: each for each in outlets for pin in each.pins}
        self._waiting: list[_Waiting] = []
        self.late = 0

    @property
    def problem(self) -> str:
        return "encoder-wrong" if self._odometer.is_wrong else ""

    @property
    def belt_mm_s(self) -> float:
        return self._odometer.speed_mm_s

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    @property
    def is_paused(self) -> bool:
        return self._odometer.speed_mm_s < _CRAWL_MM_S

    def follow(self, frame_ns: int, pace: float, pacers: int, pulses: Pulses) -> None:
        self._odometer.update(pulses, frame_ns, pace)

    def shots(self, verdicts: np.ndarray, now_ns: int, others: np.ndarray = NOBODY) -> list[Shot]:
        """No pulse is trimmed for `others`: on a belt that pauses, it is not known when they will arrive."""
        if len(verdicts):
            self._waiting += [_Waiting(pin, on / _NS_PER_MM, off / _NS_PER_MM) for pin, on, off in self._aim(verdicts)]
        if self.is_paused or not self._waiting:
            return []
        place_mm, ns_per_mm, shots, kept = self._odometer.place_mm(now_ns), 1e9 / self._odometer.speed_mm_s, [], []
        for each in self._waiting:
            outlet, soonest_ns, latest_ns = self._outlet_of[each.pin], now_ns + _SOON_NS, now_ns + self._ahead_ns
            half_ns = (
                min(max((each.off_mm - each.on_mm) * ns_per_mm, outlet.min_pulse_ms * 1e6), 0.9e6 * outlet.max_on_ms)
                / 2
            )
            middle_ns = now_ns + ((each.on_mm + each.off_mm) / 2 - place_mm) * ns_per_mm - outlet.valve_delay_ms * 1e6
            from_ns = max(round(middle_ns - half_ns) if each.sent_ns < soonest_ns else each.sent_ns, soonest_ns)
            if (until_ns := min(round(middle_ns + half_ns), latest_ns)) - from_ns >= _SHORTEST_NS:
                shots.append((each.pin, from_ns, until_ns))
                each.sent_ns = until_ns
            if middle_ns + half_ns > soonest_ns:
                kept.append(each)
            else:
                self.late += not each.sent_ns
        self._waiting = kept
        return shots

    def forget(self) -> None:
        self._waiting, self._odometer.is_wrong = [], False

    def _aim(self, verdicts: np.ndarray) -> list[Shot]:
        """Aim as if the belt ran at a metre a second, so that a shot's times are distances."""
        verdicts = verdicts.copy()
        motion = verdicts["motion"]
        motion["seen_ns"] = [
            round(_NS_PER_MM * self._odometer.place_mm(seen_ns)) for seen_ns in motion["seen_ns"].tolist()
        ]
        motion["along_mm"], motion["across_mm"] = verdicts["last_along_mm"], verdicts["last_across_mm"]
        motion["speed"], motion["acceleration"], motion["drift"] = 1000, 0, 0
        return self.aimer.shots(verdicts)


def trigger_for(rig: Rig, period_ns: int) -> ByClock | ByDistance:
    if rig.control.encoder_pin is None or rig.control.mm_per_pulse is None:
        return ByClock(rig.outlet)
    return ByDistance(rig.outlet, rig.control.mm_per_pulse, period_ns)
