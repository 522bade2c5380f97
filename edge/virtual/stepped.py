"""The virtual rig on a virtual clock: repeatable, and as fast as the host can draw."""

import numpy as np

from edge.cameras.camera import Frame
from edge.clock import VirtualClock
from edge.errors import SortbinError
from edge.rig import CameraSettings, Rig
from edge.typed import Words
from edge.valves.ideal import IdealValves
from edge.virtual import hands
from edge.virtual.world import Simulation, Truth, World


class SteppedRig:
    problem = ""

    def __init__(self, simulation: Simulation) -> None:
        self.world, self.clock = World(simulation, 0), VirtualClock()
        self.period_ns = simulation.scene.period_ns
        self._exposures = self.world.exposures()
        self._next = next(self._exposures)
        self._pixels = np.empty((simulation.scene.camera.height_px, simulation.scene.camera.width_px, 3), np.uint8)

    def read(self, timeout_s: float) -> Frame | None:
        until_ns = self.clock() + round(timeout_s * 1e9)
        while self._next[1] <= until_ns:
            (exposed_ns, delivered_ns), self._next = self._next, next(self._exposures)
            self.clock.now_ns = max(delivered_ns, self.clock())
            if self.world.photograph(exposed_ns, self._pixels):
                return Frame(self._pixels, exposed_ns)
        self.clock.now_ns = until_ns
        return None

    def valves(self, rig: Rig) -> IdealValves:
        return IdealValves(rig.limits, self.clock, self.world.edge, rig.control.feeder, self.world.closed_switches)

    def adjust(self, settings: CameraSettings) -> None:
        self.world.adjust(settings)

    def act(self, words: Words) -> str | SortbinError:
        return hands.act(self.world, words)

    def note_marked(self, time_ns: int, x_px: float, y_px: float) -> None:
        self.world.note_marked(time_ns, x_px, y_px)

    def truth(self) -> Truth:
        return self.world.truth

    def is_clear(self) -> bool:
        return not self.world.bodies

    def close(self) -> None:
        pass
