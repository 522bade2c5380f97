"""The virtual rig in real time. It renders in a process of its own, and is wired to the real valve process."""

import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from edge.cameras.camera import Frame, frame_of
from edge.errors import SortbinError
from edge.rig import CameraSettings, Rig
from edge.typed import Words
from edge.valves.link import ValveLink, setup_for
from edge.virtual.bank import bank_path, wired
from edge.virtual.live_process import slots_in
from edge.virtual.world import Simulation, Truth


class LiveRig:
    """It starts its process at once, and the simulation when `begin` is called, so that the two can load together."""

    problem = ""

    def __init__(self, bank: Path | None = None) -> None:
        self.clock, self.period_ns = time.monotonic_ns, 0
        self._bank = bank or bank_path(Path(uuid.uuid4().hex))
        (self._control, far_control), (self._frames, far_frames) = Pipe(), Pipe()
        self._memory, name = tempfile.mkstemp(dir="/dev/shm")  # some builds of Python lack memfd_create
        Path(name).unlink()
        far_wire, self._wire = os.pipe()
        os.set_blocking(self._wire, False)
        shared = [far_control.fileno(), far_frames.fileno(), self._memory, far_wire]
        command = [sys.executable, "-P", "-m", "edge.virtual.live_process", str(self._bank), *map(str, shared)]
        self.process = subprocess.Popen(command, pass_fds=shared)
        far_control.close()
        far_frames.close()
        os.close(far_wire)
        self.link: ValveLink | None = None

    def begin(self, simulation: Simulation) -> "LiveRig":
        self.period_ns, self._slots = simulation.scene.period_ns, slots_in(self._memory, simulation)
        travel = simulation.scene.travel(self.clock())
        self._encoder = json.dumps([simulation.pulse_ns, *travel])
        self._control.send((simulation, travel.first_ns))
        return self

    def read(self, timeout_s: float) -> Frame | None:
        try:
            while self._frames.poll(timeout_s):
                slot, exposed_ns, overwritten_ns = self._frames.recv()
                if self.clock() < overwritten_ns:
                    return frame_of(self._slots[slot], exposed_ns)
        except (EOFError, ConnectionError):
            time.sleep(min(timeout_s, 0.1))  # its process is gone, which is a silent camera
        return None

    def valves(self, rig: Rig) -> ValveLink:
        self.link = ValveLink(wired(setup_for(rig), self._bank, wire=self._wire, encoder=self._encoder), [self._wire])
        return self.link

    def adjust(self, settings: CameraSettings) -> None:
        with suppress(ConnectionError):
            self._control.send(("adjust", settings))

    def act(self, words: Words) -> str | SortbinError:
        self._control.send(("act", words))
        return self._control.recv()

    def note_marked(self, time_ns: int, x_px: float, y_px: float, outlet: str) -> None:
        self._control.send(("marked", time_ns, x_px, y_px, outlet))

    def truth(self) -> Truth:
        self._control.send("truth")
        return self._control.recv()[0]

    def is_clear(self) -> bool:
        self._control.send("truth")
        return self._control.recv()[1]

    def close(self) -> None:
        if self.link:
            self.link.close()
        self._control.close()
        self._frames.close()
        self.process.kill()
        self.process.wait()
        for descriptor in (self._wire, self._memory):
            os.close(descriptor)
        with suppress(FileNotFoundError):
            self._bank.unlink()
