"""The process that owns every pin. Start it with `python -m`: it must stay small and never wait for Python's lock.

It closes the valves and stops the feeder when the heartbeat stops, when its input ends, and on SIGTERM.
"""

import gc
import os
import select
import signal
import sys
import time
from collections import Counter
from contextlib import suppress

import msgspec

from edge.errors import SortbinError
from edge.valves.messages import HALT, ORDER, SET, SHOT, Report, Setup
from edge.valves.timetable import Pulses, Timetable

_PRIORITY = 40  # under the kernel's interrupt threads, at 50
_SPIN_NS = 250_000  # before an edge it polls instead of sleeping, since an idle core is slow to wake
_REPORT_EVERY_NS = 20_000_000
_PULSE_NEWS_NS = 8_000_000


def take_priority() -> bool:
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_PRIORITY))
    except PermissionError:
        return False
    return True


def _tell(message: Report | str) -> None:
    with suppress(BlockingIOError, BrokenPipeError):  # a sorter that does not read must not hold up a valve
        os.write(1, msgspec.json.encode(message) + b"\n")


class _Server:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._pins = setup, setup.open_pins()
        self._timetable = Timetable(setup.limits, self._write)
        self._lags: Counter[int] = Counter()  # edges by microseconds late, to two figures
        self._real_time, self._tripped = take_priority(), False
        self._pulses = self._reported_pulses = Pulses()
        if setup.encoder is not None:
            self._pins.on_pulse(setup.encoder, self._count_pulse)

    def serve(self) -> None:
        unread, report_ns, silent_ns = b"", 0, time.monotonic_ns() + self._setup.heartbeat_ns
        while True:
            wake_ns = min(self._timetable.next_ns or silent_ns, silent_ns)
            if self._setup.encoder is not None:  # its count must be fresh when a frame asks for it
                wake_ns = min(wake_ns, time.monotonic_ns() + _PULSE_NEWS_NS)
            readable = select.select([0], [], [], max(wake_ns - _SPIN_NS - time.monotonic_ns(), 0) / 1e9)[0]
            now_ns = time.monotonic_ns()
            self._timetable.run_until(now_ns, woke_ns=now_ns)
            if readable:
                if not (data := os.read(0, 64 * ORDER.size)):
                    return
                unread += data
                whole = len(unread) - len(unread) % ORDER.size
                for what, pin, first, second in ORDER.iter_unpack(unread[:whole]):
                    self._obey(what, pin, first, second, now_ns)
                unread, silent_ns = unread[whole:], now_ns + self._setup.heartbeat_ns
            elif now_ns >= silent_ns:
                self._trip()
                silent_ns = now_ns + self._setup.heartbeat_ns
            is_due = now_ns >= report_ns or self._pulses != self._reported_pulses
            if is_due and (self._timetable.next_ns or silent_ns) > now_ns + 2 * _SPIN_NS:
                self.report()
                report_ns = now_ns + _REPORT_EVERY_NS

    def report(self) -> None:
        edges, later, p99_us = self._lags.total(), 0, 0
        for p99_us in sorted(self._lags, reverse=True):
            later += self._lags[p99_us]
            if later > edges // 100:
                break
        closed, worst_us = tuple(filter(self._pins.is_closed, self._setup.switches)), max(self._lags, default=0)
        pulses = self._reported_pulses = self._pulses
        _tell(Report(self._timetable.misses, closed, self._tripped, self._real_time, edges, p99_us, worst_us, pulses))

    def halt(self) -> None:
        self._timetable.close_all(time.monotonic_ns())
        for pin in [self._setup.feeder, *self._setup.limits]:
            if pin is not None:
                self._pins.write(pin, False)

    def _count_pulse(self) -> None:
        """The pins call this, from a thread of their own."""
        self._pulses = Pulses(self._pulses.number + 1, time.monotonic_ns())

    def _trip(self) -> None:
        self.halt()
        self._tripped = True
        if self._setup.alarm is not None:
            self._pins.write(self._setup.alarm, True)

    def _obey(self, what: int, pin: int, first: int, second: int, now_ns: int) -> None:
        if what == HALT:
            self.halt()
            self._tripped = False
        elif what == SHOT and not self._tripped:
            self._timetable.add((pin, first, second), now_ns)
        elif what == SET and not self._tripped and pin in self._setup.steady:
            self._pins.write(pin, bool(first))

    def _write(self, pin: int, level: bool, due_ns: int) -> None:
        self._pins.write(pin, level)
        lag_us = (time.monotonic_ns() - due_ns) // 1000
        self._lags[round(lag_us, 2 - len(str(lag_us)))] += 1


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the sorter, which then clears the belt
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    os.set_blocking(1, False)
    try:
        server = _Server(msgspec.json.decode(sys.argv[1], type=Setup))
    except SortbinError as error:
        _tell(str(error))
        return
    gc.disable()  # nothing here makes cycles
    try:
        server.report()
        server.serve()
    finally:
        server.halt()
        server.report()


if __name__ == "__main__":
    main()
