"""The process that owns the valves. Start it with `python -m`: it must stay small and never wait for Python's lock.

It closes every valve and ends when its input ends, when the heartbeat stops, or on a signal.
"""

import gc
import os
import pkgutil
import select
import signal
import sys
import time
from collections import Counter
from contextlib import suppress

import msgspec

from edge.valves.messages import HEARTBEAT, SHOT, Report, Setup
from edge.valves.timetable import Timetable

_PRIORITY = 40  # under the kernel's interrupt threads, at 50
_REPORT_EVERY_NS = 20_000_000


def _take_priority() -> bool:
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_PRIORITY))
    except PermissionError:
        return False
    return True


class _Server:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._pins = pkgutil.resolve_name(setup.pins)(list(setup.limits), **setup.options)
        self._timetable = Timetable(setup.limits, self._write)
        self._lags: Counter[int] = Counter()  # edges by microseconds late, to two figures
        self._real_time = _take_priority()

    def _write(self, pin: int, level: bool, due_ns: int) -> None:
        self._pins.write(pin, level)
        lag_us = (time.monotonic_ns() - due_ns) // 1000
        self._lags[round(lag_us, 2 - len(str(lag_us)))] += 1

    def report(self) -> None:
        edges, later, p99_us = self._lags.total(), 0, 0
        for p99_us in sorted(self._lags, reverse=True):
            later += self._lags[p99_us]
            if later > edges // 100:
                break
        report = Report(self._timetable.misses, self._real_time, edges, p99_us, max(self._lags, default=0))
        with suppress(BlockingIOError, BrokenPipeError):  # a sorter that does not read must not hold up a valve
            os.write(1, msgspec.json.encode(report) + b"\n")

    def serve(self) -> None:
        unread, report_ns, silent_ns = b"", 0, time.monotonic_ns() + self._setup.heartbeat_ns
        while True:
            wake_ns = min(self._timetable.next_ns or silent_ns, silent_ns)
            readable = select.select([0], [], [], max(wake_ns - time.monotonic_ns(), 0) / 1e9)[0]
            now_ns = time.monotonic_ns()
            self._timetable.run_until(now_ns, woke_ns=now_ns)
            if not readable:
                if now_ns >= silent_ns:
                    return
                continue
            if not (data := os.read(0, 64 * SHOT.size)):
                return
            unread += data
            whole = len(unread) - len(unread) % SHOT.size
            for shot in SHOT.iter_unpack(unread[:whole]):
                if shot != HEARTBEAT:
                    self._timetable.add(shot, now_ns)
            unread, silent_ns = unread[whole:], now_ns + self._setup.heartbeat_ns
            if now_ns >= report_ns:
                self.report()
                report_ns = now_ns + _REPORT_EVERY_NS

    def close(self) -> None:
        for pin in self._setup.limits:
            self._pins.write(pin, False)


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    os.set_blocking(1, False)
    server = _Server(msgspec.json.decode(sys.argv[1], type=Setup))
    gc.disable()  # nothing here makes cycles
    try:
        server.report()
        server.serve()
    finally:
        server.close()
        server.report()


if __name__ == "__main__":
    main()
