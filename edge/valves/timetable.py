"""From shots to the edges of each pin: overlapping shots merge, and no valve exceeds its limits."""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from edge.clock import FAR_FUTURE_NS

Shot = tuple[int, int, int]  # pin, on_ns, off_ns
Write = Callable[[int, bool, int], None]  # pin, level, and when that was due

_OPEN, _CLOSE = range(2)  # at one instant opening comes first, so that shots that touch merge too


class Limit(NamedTuple):
    max_on_ns: int
    max_duty: float


class Pulses(NamedTuple):
    """Of the conveyor's encoder."""

    number: int = 0
    last_ns: int = 0


@dataclass
class Misses:
    late: int = 0  # shots not fired because their time had passed
    cut: int = 0  # shots shortened or refused by a valve's limits


class Valves(Protocol):
    """What the loop needs of the valves."""

    @property
    def misses(self) -> Misses: ...

    @property
    def pulses(self) -> Pulses: ...

    def schedule(self, shots: Iterable[Shot]) -> None: ...


class _Valve:
    """Has a store of on-time that holds at most max_on_ns, and refills while it is closed at the rate of its duty."""

    def __init__(self, limit: Limit) -> None:
        self.limit, self.stored_ns = limit, limit.max_on_ns
        self.is_open, self.changed_ns, self.wanted_until_ns = False, -FAR_FUTURE_NS, 0

    def available_ns(self, now_ns: int) -> int:
        rate = -1 if self.is_open else self.limit.max_duty / (1 - self.limit.max_duty)
        return min(self.stored_ns + int(rate * (now_ns - self.changed_ns)), self.limit.max_on_ns)


class Timetable:
    def __init__(self, limits: dict[int, Limit], write: Write) -> None:
        self._valves = {pin: _Valve(limit) for pin, limit in limits.items()}
        self._write = write
        self._events: list[tuple[int, int, int, int]] = []  # when, what, pin, the shot's end
        self.misses = Misses()

    @property
    def next_ns(self) -> int | None:
        return self._events[0][0] if self._events else None

    def add(self, shot: Shot, now_ns: int) -> None:
        pin, on_ns, off_ns = shot
        if on_ns < now_ns:
            self.misses.late += 1
        else:
            heapq.heappush(self._events, (on_ns, _OPEN, pin, off_ns))

    def run_until(self, until_ns: int, woke_ns: int | None = None) -> None:
        """Write every edge that is due. In real time give `woke_ns`: a shot half over by then is not begun."""
        while self._events and self._events[0][0] <= until_ns:
            due_ns, what, pin, off_ns = heapq.heappop(self._events)
            valve = self._valves[pin]
            if what == _CLOSE:
                if valve.is_open and due_ns == min(valve.wanted_until_ns, valve.changed_ns + valve.stored_ns):
                    self._set(pin, False, due_ns)
            elif woke_ns is not None and 2 * woke_ns > due_ns + off_ns:
                self.misses.late += 1
            else:
                self._open(pin, due_ns, off_ns)

    def close_all(self, now_ns: int) -> None:
        """Forget every shot, and close every valve."""
        self._events.clear()
        for pin, valve in self._valves.items():
            if valve.is_open:
                self._set(pin, False, now_ns)

    def _open(self, pin: int, on_ns: int, off_ns: int) -> None:
        valve = self._valves[pin]
        available_ns = valve.available_ns(on_ns)
        self.misses.cut += available_ns < off_ns - on_ns
        if not valve.is_open:
            if available_ns < min(off_ns - on_ns, valve.limit.max_on_ns // 2):
                return  # it rests, instead of chattering
            valve.wanted_until_ns = on_ns
            self._set(pin, True, on_ns)
        valve.wanted_until_ns = max(valve.wanted_until_ns, off_ns)
        heapq.heappush(self._events, (min(off_ns, on_ns + available_ns), _CLOSE, pin, 0))

    def _set(self, pin: int, level: bool, due_ns: int) -> None:
        valve = self._valves[pin]
        valve.stored_ns, valve.changed_ns, valve.is_open = valve.available_ns(due_ns), due_ns, level
        self._write(pin, level, due_ns)
