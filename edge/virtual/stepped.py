"""The virtual rig on a virtual clock: repeatable, and as fast as the host can draw."""

from collections.abc import Iterator

import numpy as np

from edge.cameras.camera import Frame
from edge.clock import VirtualClock
from edge.valves.ideal import IdealValves
from edge.valves.timetable import Limit
from edge.virtual.world import Simulation, Truth, World


class SteppedRig:
    def __init__(self, simulation: Simulation) -> None:
        self.world, self.clock = World(simulation), VirtualClock()
        self.period_ns = simulation.scene.period_ns
        self._exposures = self.world.exposures(0)
        self._pixels = np.empty((simulation.scene.camera.height_px, simulation.scene.camera.width_px, 3), np.uint8)

    def __iter__(self) -> Iterator[Frame]:
        for exposed_ns, delivered_ns in self._exposures:
            self.clock.now_ns = delivered_ns
            self.world.photograph(exposed_ns, self._pixels)
            yield Frame(self._pixels, exposed_ns)

    def valves(self, limits: dict[int, Limit]) -> IdealValves:
        return IdealValves(limits, self.clock, self.world.jets.edge)

    def feed(self, running: bool) -> None:
        self.world.feeder.switch(running, self.clock())

    def note_marked(self, time_ns: int, x_px: float, y_px: float) -> None:
        self.world.note_marked(time_ns, x_px, y_px)

    def is_clear(self) -> bool:
        return not self.world.bodies

    def truth(self) -> Truth:
        return self.world.truth

    def close(self) -> None:
        pass
