"""The virtual machine, carrying boards in place of separate objects."""

import numpy as np

from edge.virtual.boards import Conveyor
from edge.virtual.world import Simulation, World

_LINGER_S = 0.3  # after the last marker, so that reports of edges and verdicts are all in


class BoardWorld(World):
    def __init__(self, simulation: Simulation, first_ns: int) -> None:
        super().__init__(simulation, first_ns)
        self.conveyor = Conveyor(self.scene, simulation.planks, first_ns)
        self.truth.marking, self._opened_ns = self.conveyor.marking, dict[int, int]()

    @property
    def is_clear(self) -> bool:
        return super().is_clear and not self.conveyor.laid

    def edge(self, pin: int, level: bool, time_ns: int) -> None:
        if pin == self._control.feeder:
            self.conveyor.switch(level)
        for outlet in (each for each in self.scene.outlet if pin in each.pins):
            paint_ns = self.travel.belt_ns(time_ns + round(outlet.valve_delay_ms * 1e6))
            if level:
                self._opened_ns[pin] = paint_ns
            elif pin in self._opened_ns:
                across_mm = outlet.first_nozzle_mm + outlet.pitch_mm * outlet.pins.index(pin)
                middle_ns = (self._opened_ns.pop(pin) + paint_ns) // 2
                self.conveyor.note_mark(middle_ns, outlet.distance_mm, across_mm, outlet.pitch_mm)
        self.jets.edge(pin, level, time_ns)

    def note_marked(self, time_ns: int, x_px: float, y_px: float, outlet: str) -> None:
        self.conveyor.note_report(self.travel.belt_ns(time_ns), *self.scene.to_belt(x_px, y_px))

    def _draw(self, time_ns: int, frames: np.ndarray) -> None:
        self.conveyor.move_to(time_ns, self._end_mm + _LINGER_S * self.scene.feed.speed_mm_s)
        for across_mm, frame in zip((0, *self.scene.board.cameras_mm, 0, 0, 0), frames, strict=False):
            centre_mm = self.scene.camera.shift_along_mm, self.scene.camera.shift_across_mm + across_mm
            under = self.conveyor.picture(time_ns, self.scene.view, centre_mm) if self.prop is None else self.prop
            self._renderer.render(self.bodies, under, time_ns, frame)
            if self._rng.random() < self.scene.board.stripes:
                top = self._rng.integers(len(frame) - 8)
                frame[top : top + self._rng.integers(2, 24)] = 0


def world_of(simulation: Simulation, first_ns: int) -> World:
    return (BoardWorld if simulation.planks else World)(simulation, first_ns)
