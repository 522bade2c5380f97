"""The virtual machine as a whole, and the truth about what went into each bin."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from edge.rig import CameraSettings, Control
from edge.virtual.boards import Marking, Plank
from edge.virtual.bodies import Body
from edge.virtual.feeder import Feeder
from edge.virtual.jets import Jets
from edge.virtual.render import Renderer
from edge.virtual.scene import Scene
from edge.virtual.sprites import Sprite

_SLOW_MS = 200
_LINGER_NS = 300_000_000  # after the last nozzle, so that reports of edges and verdicts are all in


@dataclass(frozen=True)
class Simulation:
    scene: Scene
    sprites: list[Sprite]
    good: frozenset[str]  # the classes that ought to pass
    rate: float  # objects a second
    seed: int
    control: Control  # where the feeder and the switches are wired
    camera: CameraSettings = field(default_factory=CameraSettings)  # the settings under which the scene is as it says
    sides: int = 0  # further cameras, which are like the first and show other sides of each object
    planks: tuple[Plank, ...] = ()  # if there are any, they are fed in place of objects

    @property
    def frames_shape(self) -> tuple[int, int, int, int]:
        return 1 + self.sides, self.scene.camera.height_px, self.scene.camera.width_px, 3

    @property
    def pulse_ns(self) -> int:
        """Of the encoder, at full speed."""
        return round(
            1e9 * (self.scene.feed.mm_per_pulse or self.control.mm_per_pulse or 1) / self.scene.feed.speed_mm_s
        )


@dataclass
class Truth:
    good: frozenset[str]
    bins: Counter[tuple[str, str | None]] = field(default_factory=Counter)  # (true class, outlet or None)
    marked: int = 0
    marked_hit: int = 0  # and went into the outlet that was meant
    strays: int = 0  # were meant to pass, and did not
    touching: int = 0
    air_s: float = 0.0  # for which valves were open, added up
    marking: Marking | None = None  # of boards

    @property
    def fed(self) -> int:
        return self.bins.total()

    def ejected_share(self, good: bool) -> float | None:
        """Return the share of good objects, or of rejects, that was ejected. None if there were none."""
        counts = [(outlet, count) for (label, outlet), count in self.bins.items() if (label in self.good) == good]
        return sum(n for outlet, n in counts if outlet) / sum(n for _, n in counts) if counts else None


class World:
    def __init__(self, simulation: Simulation, first_ns: int) -> None:
        self.first_ns, self._control = first_ns, simulation.control
        self.closed_switches: set[int] = set()
        self.now_ns, self._seed, scene = first_ns, simulation.seed, simulation.scene
        self._suited = self._settings = simulation.camera
        self.prop: np.ndarray | None = None
        self.feeder = Feeder(
            scene, simulation.sprites, simulation.good, simulation.rate, simulation.seed, simulation.sides
        )
        self.travel = scene.travel(first_ns)
        self.jets, self.truth = Jets(scene.outlet, self.travel.belt_ns), Truth(simulation.good)
        self.bodies: list[Body] = []
        self._uncounted: Counter[bool] = Counter()
        self._rng = np.random.default_rng([simulation.seed, 3])
        self.change(scene)

    @property
    def is_clear(self) -> bool:
        return not self.bodies

    def change(self, scene: Scene) -> None:
        """Alter the rig from now on. Fading and staining begin again."""
        self.scene, wanted, suited = scene, self._settings, self._suited
        optics, longer, gain = scene.camera, wanted.exposure_us / suited.exposure_us, wanted.gain / suited.gain
        cast = np.multiply(optics.cast_rgb, (wanted.red_gain / suited.red_gain, 1, wanted.blue_gain / suited.blue_gain))
        exposed = replace(
            optics,
            light=optics.light * longer * gain,
            cast_rgb=tuple(cast),
            noise=optics.noise * gain**0.5,
            exposure_us=optics.exposure_us * longer,
            blur_px=min(abs(optics.blur_px - (wanted.focus or 0) + (suited.focus or 0)), 20),
        )
        self.feeder.change(replace(scene, camera=exposed))
        self.jets.change(scene.outlet)
        self._renderer = Renderer(replace(scene, camera=exposed), self._seed, self.now_ns)
        self._stuck = self.feeder.stuck(self._seed)
        self._end_mm = max(self.jets.outlets[-1].distance_mm, scene.view.length_mm / 2) + 2 * scene.feed.size_mm

    def adjust(self, settings: CameraSettings) -> None:
        """Take the exposure, gains and focus that the sorter asks of its camera."""
        if settings != self._settings:
            self._settings = settings
            self.change(self.scene)

    def empty_bins(self) -> tuple[int, int]:
        """Return how many objects were ejected, and how many passed, since this was last asked."""
        counts, self._uncounted = self._uncounted, Counter()
        return counts[True], counts[False]

    def exposures(self) -> Iterator[tuple[int, int]]:
        """Yield (mid-exposure, delivery) of each frame that is not lost."""
        optics, exposed_ns, delivered_ns = self.scene.camera, self.first_ns, self.first_ns
        while True:
            delay_ms = optics.latency_ms + optics.jitter_ms * self._rng.random()
            delay_ms += _SLOW_MS * ("camera-slow" in self._mishaps(exposed_ns))
            delivered_ns = max(delivered_ns, exposed_ns + round(delay_ms * 1e6))
            if self._rng.random() >= optics.loss:
                yield exposed_ns, delivered_ns
            exposed_ns += self.scene.period_ns

    def edge(self, pin: int, level: bool, time_ns: int) -> None:
        if pin == self._control.feeder:
            self.feeder.switch(level, self.travel.belt_ns(time_ns), self.bodies)
        self.jets.edge(pin, level, time_ns)
        self.truth.air_s = self.jets.air_ns / 1e9

    def photograph(self, clock_ns: int, frames: np.ndarray) -> bool:
        """Move the world on to a time, and draw it for each camera. Say whether they deliver."""
        self.now_ns = time_ns = self.travel.belt_ns(clock_ns)
        self.feeder.feed_until(time_ns, self.bodies)
        while self.bodies and self.bodies[0].reaches_ns(self._end_mm) < time_ns - _LINGER_NS:
            self._bin(self.bodies.pop(0))
        self.jets.forget_before(self.bodies[0].start_ns if self.bodies else time_ns)
        mishaps, frame = self._mishaps(clock_ns), frames[0]
        self.jets.set_pressure("no-air" not in mishaps, clock_ns)
        switches = (
            (self._control.pressure_pin, "no-air" not in mishaps),
            (self._control.button_pin, "button-pressed" in mishaps),
        )
        self.closed_switches.clear()
        self.closed_switches.update(pin for pin, closed in switches if closed and pin is not None)
        self._draw(time_ns, frames)
        if "lamp-dark" in mishaps:
            frame //= 50
        if "lens-blocked" in mishaps:
            frame[:, len(frame[0]) // 4 :] = 70, 90, 110
        return "camera-silent" not in mishaps

    def note_marked(self, time_ns: int, x_px: float, y_px: float, outlet: str) -> None:
        """Note that the sorter meant to eject what it saw at a place. This scores its aim, and changes nothing."""
        along_mm, across_mm = self.scene.to_belt(x_px, y_px)
        time_ns = self.travel.belt_ns(time_ns)
        if self.bodies:
            nearest = min(
                self.bodies,
                key=lambda b: (b.along_mm(time_ns) - along_mm) ** 2 + (b.across_at(time_ns) - across_mm) ** 2,
            )
            nearest.meant_for = outlet

    def _draw(self, time_ns: int, frames: np.ndarray) -> None:
        rolling = None if self.scene.feed.rolling else 0
        self._renderer.render([*self._stuck, *self.bodies], self.prop, time_ns, frames[0], rolling)
        for face, side in enumerate(frames[1:], 1):
            self._renderer.render(self.bodies, None, time_ns, side, face)

    def _mishaps(self, time_ns: int) -> set[str]:
        seconds = (time_ns - self.first_ns) / 1e9
        return {each.kind for each in self.scene.mishap if each.at_s <= seconds < each.at_s + each.for_s}

    def _bin(self, body: Body) -> None:
        outlet = self.jets.outlet_of(body)
        self.truth.bins[body.label, outlet.name if outlet else None] += 1
        self._uncounted[outlet is not None] += 1
        self.truth.touching += body.touches
        self.truth.marked += body.meant_for is not None
        self.truth.marked_hit += outlet is not None and outlet.name == body.meant_for
        self.truth.strays += outlet is not None and body.meant_for is None
