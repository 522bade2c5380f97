"""The virtual rig in real time. It renders in a process of its own, and is wired to the real valve process."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from multiprocessing import Pipe

from edge.cameras.camera import Frame
from edge.errors import SortbinError
from edge.valves.link import ValveLink
from edge.valves.messages import Setup
from edge.valves.timetable import Limit
from edge.virtual.live_process import slots_in
from edge.virtual.world import Simulation, Truth


class LiveRig:
    def __init__(self, simulation: Simulation) -> None:
        self.clock, self.period_ns = time.monotonic_ns, simulation.scene.period_ns
        (self._control, far_control), (self._frames, far_frames) = Pipe(), Pipe()
        memory, (far_wire, self._wire) = os.memfd_create("frames"), os.pipe()
        self._slots = slots_in(memory, simulation.scene)
        shared = [far_control.fileno(), far_frames.fileno(), memory, far_wire]
        command = [sys.executable, "-P", "-m", "edge.virtual.live_process", *map(str, shared)]
        self._process = subprocess.Popen(command, pass_fds=shared)
        far_control.close()
        far_frames.close()
        os.close(memory)
        os.close(far_wire)
        self._control.send(simulation)
        self.link: ValveLink | None = None

    def __iter__(self) -> Iterator[Frame]:
        while True:
            try:
                slot, exposed_ns, overwritten_ns = self._frames.recv()
            except EOFError:
                raise SortbinError("The virtual rig's process has stopped. Start sortbin again.") from None
            if self.clock() < overwritten_ns:
                yield Frame(self._slots[slot], exposed_ns)

    def valves(self, limits: dict[int, Limit]) -> ValveLink:
        self.link = ValveLink(Setup("edge.virtual.wire:open_pins", {"descriptor": self._wire}, limits), [self._wire])
        return self.link

    def feed(self, running: bool) -> None:
        self._control.send(("feed", running, self.clock()))

    def note_marked(self, time_ns: int, x_px: float, y_px: float) -> None:
        self._control.send(("marked", time_ns, x_px, y_px))

    def is_clear(self) -> bool:
        self._control.send("truth")
        return not self._control.recv()[1]

    def truth(self) -> Truth:
        self._control.send("truth")
        return self._control.recv()[0]

    def close(self) -> None:
        if self.link:
            self.link.close()
        self._control.close()
        self._frames.close()
        self._process.wait()
        os.close(self._wire)
