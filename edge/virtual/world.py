"""The virtual machine as a whole, and the truth about what went into each bin."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from edge.virtual.bodies import Body
from edge.virtual.feeder import Feeder
from edge.virtual.jets import Jets
from edge.virtual.render import Renderer
from edge.virtual.scene import Scene
from edge.virtual.sprites import Sprite

_LINGER_NS = 300_000_000  # after the last nozzle, so that reports of edges and verdicts are all in


@dataclass(frozen=True)
class Simulation:
    scene: Scene
    sprites: list[Sprite]
    good: frozenset[str]  # the classes that ought to pass
    rate: float  # objects a second
    seed: int


@dataclass
class Truth:
    good: frozenset[str]
    bins: Counter[tuple[str, str | None]] = field(default_factory=Counter)  # (true class, outlet or None)
    marked: int = 0
    marked_hit: int = 0

    @property
    def fed(self) -> int:
        return self.bins.total()

    def ejected_share(self, good: bool) -> float | None:
        """Return the share of good objects, or of rejects, that was ejected. None if there were none."""
        counts = [(outlet, count) for (label, outlet), count in self.bins.items() if (label in self.good) == good]
        return sum(n for outlet, n in counts if outlet) / sum(n for _, n in counts) if counts else None


class World:
    def __init__(self, simulation: Simulation) -> None:
        self.scene = scene = simulation.scene
        self.feeder = Feeder(scene, simulation.sprites, simulation.good, simulation.rate, simulation.seed)
        self.jets, self.truth = Jets(scene.outlet), Truth(simulation.good)
        self.bodies: list[Body] = []
        self._renderer = Renderer(scene.camera, scene.view, simulation.seed)
        self._rng = np.random.default_rng([simulation.seed, 3])
        self._end_mm = max(self.jets.outlets[-1].distance_mm, scene.view.length_mm / 2) + 2 * scene.feed.size_mm

    def exposures(self, first_ns: int) -> Iterator[tuple[int, int]]:
        """Yield (mid-exposure, delivery) of each frame that is not lost."""
        optics, exposed_ns, delivered_ns = self.scene.camera, first_ns, first_ns
        while True:
            delay_ms = optics.latency_ms + optics.jitter_ms * self._rng.random()
            delivered_ns = max(delivered_ns, exposed_ns + round(delay_ms * 1e6))
            if self._rng.random() >= optics.loss:
                yield exposed_ns, delivered_ns
            exposed_ns += self.scene.period_ns

    def photograph(self, time_ns: int, frame: np.ndarray) -> None:
        self.feeder.feed_until(time_ns, self.bodies)
        while self.bodies and self.bodies[0].reaches_ns(self._end_mm) < time_ns - _LINGER_NS:
            self._bin(self.bodies.pop(0))
        self.jets.forget_before(self.bodies[0].start_ns if self.bodies else time_ns)
        self._renderer.render(self.bodies, time_ns, frame)

    def rehearse(self, frame: np.ndarray) -> None:
        """Load the renderer's kernels, which takes far longer than a frame."""
        blank = Body("", np.zeros((1, 1, 5), np.uint8), np.zeros((1, 2), np.float32), 1, 0)
        self._renderer.render([blank], 0, frame)

    def note_marked(self, time_ns: int, x_px: float, y_px: float) -> None:
        """Note that the sorter meant to eject what it saw at a place. This scores its aim, and changes nothing."""
        along_mm, across_mm = self.scene.view.to_belt(x_px, y_px)
        if self.bodies:
            nearest = min(
                self.bodies, key=lambda b: (b.along_mm(time_ns) - along_mm) ** 2 + (b.across_mm - across_mm) ** 2
            )
            nearest.marked = True

    def _bin(self, body: Body) -> None:
        outlet = self.jets.outlet_of(body)
        self.truth.bins[body.label, outlet.name if outlet else None] += 1
        self.truth.marked += body.marked
        self.truth.marked_hit += body.marked and outlet is not None
