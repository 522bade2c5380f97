"""Valves that are never late of their own accord, for a virtual clock."""

from collections.abc import Iterable

from edge.clock import Clock
from edge.valves.timetable import Limit, Shot, Timetable, Write


class IdealValves:
    def __init__(self, limits: dict[int, Limit], clock: Clock, write: Write) -> None:
        self._timetable, self._clock = Timetable(limits, write), clock
        self.misses = self._timetable.misses

    def schedule(self, shots: Iterable[Shot]) -> None:
        for shot in shots:
            self._timetable.add(shot, self._clock())
        self._timetable.run_until(self._clock())

    def finish(self) -> None:
        """Write the edges that are still to come."""
        self._timetable.run_until(1 << 63)
