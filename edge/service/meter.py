"""Rates and margins over the last few seconds."""

from collections import deque
from dataclasses import dataclass

from edge.clock import FAR_FUTURE_NS, SECOND_NS, Clock

_SECONDS = 5


@dataclass
class _Second:
    began_ns: int
    frames: int = 0
    objects: int = 0
    busy_ns: int = 0
    air_ns: int = 0
    least_lead_ns: int = FAR_FUTURE_NS


@dataclass(frozen=True)
class Rates:
    objects_per_s: float
    frames_per_s: float
    idle_share: float  # of the loop's time
    spare_ms: float | None  # by which the tightest shot was in time
    open_valves: float  # on average: times one nozzle's flow, that is the air used


class Meter:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.restart()

    def restart(self) -> None:
        self._seconds = deque([_Second(self._clock())], _SECONDS)

    def count_frame(self, objects: int, began_ns: int) -> None:
        second = self._current()
        second.frames, second.objects = second.frames + 1, second.objects + objects
        second.busy_ns += self._clock() - began_ns

    def count_shots(self, first_on_ns: int, air_ns: int) -> None:
        second = self._current()
        second.air_ns += air_ns
        second.least_lead_ns = min(second.least_lead_ns, first_on_ns - self._clock())

    def rates(self) -> Rates:
        self._current()
        now_ns = self._clock()
        recent = [each for each in self._seconds if now_ns - each.began_ns <= _SECONDS * SECOND_NS]
        span_s, lead_ns = (
            max(now_ns - recent[0].began_ns, SECOND_NS // 10) / SECOND_NS,
            min(e.least_lead_ns for e in recent),
        )
        objects, frames, busy_ns = map(sum, zip(*((e.objects, e.frames, e.busy_ns) for e in recent), strict=True))
        spare_ms = round(lead_ns / 1e6, 1) if lead_ns < FAR_FUTURE_NS else None
        idle, air = 1 - busy_ns / 1e9 / span_s, sum(each.air_ns for each in recent) / 1e9 / span_s
        return Rates(round(objects / span_s, 1), round(frames / span_s, 1), round(idle, 3), spare_ms, round(air, 3))

    def _current(self) -> _Second:
        if self._clock() - self._seconds[-1].began_ns >= SECOND_NS:
            self._seconds.append(_Second(self._clock()))
        return self._seconds[-1]
