"""The virtual rig on a virtual clock: repeatable, and as fast as the host can draw."""

import numpy as np

from edge.cameras.camera import Frame, frame_of
from edge.clock import VirtualClock
from edge.errors import SortbinError
from edge.rig import CameraSettings, Rig
from edge.typed import Words
from edge.valves.ideal import IdealValves
from edge.valves.timetable import Pulses
from edge.virtual import hands
from edge.virtual.board_world import world_of
from edge.virtual.world import Simulation, Truth


class SteppedRig:
    problem = ""

    def __init__(self, simulation: Simulation) -> None:
        self.world, self.clock = world_of(simulation, 0), VirtualClock()
        self.period_ns = simulation.scene.period_ns
        self._exposures = self.world.exposures()
        self._next = next(self._exposures)
        self._pixels = np.empty(simulation.frames_shape, np.uint8)
        self._pulse_ns = simulation.pulse_ns

    def read(self, timeout_s: float) -> Frame | None:
        until_ns = self.clock() + round(timeout_s * 1e9)
        while self._next[1] <= until_ns:
            (exposed_ns, delivered_ns), self._next = self._next, next(self._exposures)
            self.clock.now_ns = max(delivered_ns, self.clock())
            if self.world.photograph(exposed_ns, self._pixels):
                return frame_of(self._pixels, exposed_ns)
        self.clock.now_ns = until_ns
        return None

    def valves(self, rig: Rig) -> IdealValves:
        def pulses_at(now_ns: int) -> Pulses:
            return Pulses() if rig.control.encoder_pin is None else self.world.travel.pulses(now_ns, self._pulse_ns)

        world = self.world
        return IdealValves(rig.limits, self.clock, world.edge, rig.control.feeder, world.closed_switches, pulses_at)

    def adjust(self, settings: CameraSettings) -> None:
        self.world.adjust(settings)

    def act(self, words: Words) -> str | SortbinError:
        return hands.act(self.world, words)

    def note_marked(self, time_ns: int, x_px: float, y_px: float, outlet: str) -> None:
        self.world.note_marked(time_ns, x_px, y_px, outlet)

    def truth(self) -> Truth:
        return self.world.truth

    def is_clear(self) -> bool:
        return self.world.is_clear

    def close(self) -> None:
        pass
