"""The sorter's end of the valve process."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import IO, cast

import msgspec

from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import Rig
from edge.valves.messages import HALT, HEARTBEAT, ORDER, SET, SHOT, Report, Setup
from edge.valves.outputs import ValvesDeadError
from edge.valves.timetable import Misses, Pulses, Shot

WIRING_NAME = "wiring.json"  # in the state folder: the pins that the service last opened

_pack_shot = partial(ORDER.pack, SHOT)
_MIN_UNANSWERED = 8  # orders: silence means nothing if the sorter itself was held up


def setup_for(rig: Rig) -> Setup:
    control = rig.control
    steady, switches = tuple(control.outputs), tuple(control.inputs)
    return Setup(
        limits=rig.limits,
        feeder=control.feeder,
        alarm=control.alarm_pin,
        steady=steady,
        switches=switches,
        encoder=control.encoder_pin,
    )


def last_setup(state: Path) -> Setup | None:
    try:
        return msgspec.json.decode((state / WIRING_NAME).read_bytes(), type=Setup)
    except (OSError, ValueError):
        return None


class ValveLink:
    """Every order, even `schedule` with no shots, is a heartbeat."""

    def __init__(self, setup: Setup, pass_fds: Sequence[int] = ()) -> None:
        command = [sys.executable, "-P", "-m", "edge.valves.process", msgspec.json.encode(setup).decode()]
        pipe, self._setup = subprocess.PIPE, setup
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, pass_fds=pass_fds)
        self._orders, self._reports = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        first = msgspec.json.decode(self._reports.readline() or b"null", type=Report | str | None)
        if not isinstance(first, Report):
            self.close()
            raise SortbinError(first or _("The valve process did not start. Run the installer again."))
        self.report, self._heard_ns, self._unanswered = first, time.monotonic_ns(), 0
        os.set_blocking(self._reports.fileno(), False)
        os.set_blocking(self._orders.fileno(), False)

    @property
    def misses(self) -> Misses:
        return self.report.misses

    @property
    def closed_switches(self) -> tuple[int, ...]:
        return self.report.closed_switches

    @property
    def pulses(self) -> Pulses:
        return self.report.pulses

    @property
    def tripped(self) -> bool:
        return self.report.tripped

    def schedule(self, shots: Iterable[Shot]) -> None:
        self._send(b"".join(starmap(_pack_shot, shots)) or ORDER.pack(HEARTBEAT, 0, 0, 0))

    def set(self, pin: int, level: bool) -> None:
        self._send(ORDER.pack(SET, pin, level, 0))

    def halt(self) -> None:
        self._send(ORDER.pack(HALT, 0, 0, 0))

    def close(self) -> None:
        self._orders.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self._take_over()
        self._read_reports()
        self._reports.close()

    def _send(self, orders: bytes) -> None:
        try:
            sent = self._orders.write(orders)
        except BrokenPipeError:
            sent = 0
        self._unanswered += 1
        self._read_reports()
        hung = self._unanswered > _MIN_UNANSWERED and time.monotonic_ns() - self._heard_ns > self._setup.heartbeat_ns
        if sent != len(orders) or hung:
            self._take_over()
            raise ValvesDeadError

    def _take_over(self) -> None:
        """Drive the pins from here, since a Pi keeps an output as a dead process left it."""
        self.process.kill()
        self.process.wait()
        self._pins = self._setup.open_pins()
        if self._setup.alarm is not None:
            self._pins.write(self._setup.alarm, True)

    def _read_reports(self) -> None:
        if lines := self._reports.read(1 << 16):  # reports are written whole, and this is all that a pipe holds
            self.report = msgspec.json.decode(lines.splitlines()[-1], type=Report)
            self._heard_ns, self._unanswered = time.monotonic_ns(), 0
