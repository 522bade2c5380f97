"""Outputs that are never late of their own accord, for a virtual clock."""

from collections.abc import Callable, Collection, Iterable

from edge.clock import FAR_FUTURE_NS, Clock
from edge.valves.timetable import Limit, Pulses, Shot, Timetable, Write


class IdealValves:
    tripped = False

    def __init__(
        self,
        limits: dict[int, Limit],
        clock: Clock,
        write: Write,
        feeder: int | None = None,
        closed_switches: Collection[int] = (),
        pulses_at: Callable[[int], Pulses] = lambda now_ns: Pulses(),
    ) -> None:
        self._timetable, self._clock, self._write, self._feeder = Timetable(limits, write), clock, write, feeder
        self.misses, self.closed_switches = self._timetable.misses, closed_switches
        self._pulses_at = pulses_at

    @property
    def pulses(self) -> Pulses:
        return self._pulses_at(self._clock())

    def schedule(self, shots: Iterable[Shot]) -> None:
        for shot in shots:
            self._timetable.add(shot, self._clock())
        self._timetable.run_until(self._clock())

    def set(self, pin: int, level: bool) -> None:
        self._write(pin, level, self._clock())

    def halt(self) -> None:
        self._timetable.run_until(self._clock())
        self._timetable.close_all(self._clock())
        if self._feeder is not None:
            self.set(self._feeder, False)

    def finish(self) -> None:
        """Write the edges that are still to come."""
        self._timetable.run_until(FAR_FUTURE_NS)

    close = halt
