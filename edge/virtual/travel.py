"""How far a conveyor that pauses has come. The valve process uses this too, so it needs no numpy."""

from bisect import bisect_left
from typing import NamedTuple

from edge.valves.timetable import Pulses

_RAMP_NS = 400_000_000  # to stop, and to get up to speed


class Travel(NamedTuple):
    first_ns: int
    pauses: tuple[tuple[int, int], ...] = ()  # when it begins to slow, and to speed up, from first_ns

    def belt_ns(self, time_ns: int) -> int:
        """Return when the belt would have come this far, had it never paused."""
        since_ns = time_ns - self.first_ns
        return time_ns - sum(
            _lost_ns(since_ns - stop_ns) - _lost_ns(since_ns - go_ns) for stop_ns, go_ns in self.pauses
        )

    def pulses(self, time_ns: int, pulse_ns: int) -> Pulses:
        """Return the count of an encoder that gives a pulse for each `pulse_ns` of the belt's own time."""
        number = (self.belt_ns(time_ns) - self.first_ns) // pulse_ns
        times_ns = range(self.first_ns, time_ns + 1, 10_000)
        last = bisect_left(times_ns, self.first_ns + number * pulse_ns, key=self.belt_ns)
        return Pulses(number, self.first_ns + 10_000 * last)


def _lost_ns(slowing_ns: int) -> int:
    return max(slowing_ns, 0) ** 2 // (2 * _RAMP_NS) if slowing_ns < _RAMP_NS else slowing_ns - _RAMP_NS // 2
