"""The sorter's end of the valve process."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import IO, cast

import msgspec

from edge.errors import SortbinError
from edge.valves.messages import HEARTBEAT, SHOT, Report, Setup
from edge.valves.timetable import Misses, Shot

_DIED = "The valve process has stopped, so nothing is being sorted. Start sortbin again."


class ValveLink:
    """Every call of `schedule`, even with no shots, is a heartbeat."""

    def __init__(self, setup: Setup, pass_fds: Sequence[int] = ()) -> None:
        command = [sys.executable, "-P", "-m", "edge.valves.process", msgspec.json.encode(setup).decode()]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, pass_fds=pass_fds)
        self._shots, self._reports = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        if not (first := self._reports.readline()):
            raise SortbinError(_DIED)
        self.report = msgspec.json.decode(first, type=Report)
        os.set_blocking(self._reports.fileno(), False)
        os.set_blocking(self._shots.fileno(), False)

    @property
    def misses(self) -> Misses:
        return self.report.misses

    def schedule(self, shots: Iterable[Shot]) -> None:
        message = b"".join(SHOT.pack(*shot) for shot in shots) or SHOT.pack(*HEARTBEAT)
        try:
            sent = self._shots.write(message)
        except BrokenPipeError:
            sent = 0
        if sent != len(message):
            raise SortbinError(_DIED)
        self._read_reports()

    def close(self) -> None:
        self._shots.close()
        self.process.wait()
        self._read_reports()
        self._reports.close()

    def _read_reports(self) -> None:
        if lines := self._reports.read(1 << 16):  # reports are written whole, and this is all that a pipe holds
            self.report = msgspec.json.decode(lines.splitlines()[-1], type=Report)
