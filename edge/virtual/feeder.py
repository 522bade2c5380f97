"""Putting objects on the virtual belt, at random times and places, without overlap."""

from collections.abc import Collection, Iterable, Sequence

import cv2
import numpy as np

from edge.virtual.bodies import Body, make_body
from edge.virtual.scene import Scene
from edge.virtual.sprites import Sprite

_TRIES = 30
_SIDE_GAP_PX = 6  # between an object and the side of the view, as guide rails would keep


class Feeder:
    def __init__(self, scene: Scene, sprites: Sequence[Sprite], good: Collection[str], rate: float, seed: int) -> None:
        self._scene, self._rate, self._rng = scene, rate, np.random.default_rng([seed, 1])
        self._good = [sprite for sprite in sprites if sprite.label in good]
        self._rejects = [sprite for sprite in sprites if sprite.label not in good]
        self.start_mm = -scene.view.length_mm / 2 - 2 * scene.feed.size_mm
        self._next_ns: int | None = None

    def switch(self, running: bool, time_ns: int, bodies: list[Body]) -> None:
        self.feed_until(time_ns, bodies)
        self._next_ns = (self._next_ns or time_ns + self._pause_ns()) if running else None

    def feed_until(self, time_ns: int, bodies: list[Body]) -> None:
        """Add the objects that are due. One for which there is no room is not fed."""
        while self._next_ns is not None and self._next_ns <= time_ns:
            reject = self._rng.random() < self._scene.feed.reject_share
            stock = (self._rejects if reject else self._good) or self._good or self._rejects
            body = make_body(stock[self._rng.integers(len(stock))], self._scene, self._rng)
            body.start_ns, body.start_mm = self._next_ns, self.start_mm
            if self._find_room(body, bodies):
                bodies.append(body)
            self._next_ns += self._pause_ns()

    def _pause_ns(self) -> int:
        return round(self._rng.exponential(1e9 / self._rate))

    def _find_room(self, body: Body, bodies: Iterable[Body]) -> bool:
        view = self._scene.view
        times_ns = [body.reaches_ns(share * view.length_mm) for share in (-0.5, -0.25, 0, 0.25, 0.5)]
        near = [other for other in bodies if other.along_mm(body.start_ns) - self.start_mm < 0.5 * view.length_mm]
        side_mm = view.width_mm / 2 - _SIDE_GAP_PX * view.mm_per_px
        lowest, highest = -side_mm - body.outline_mm[:, 1].min(), side_mm - body.outline_mm[:, 1].max()
        for _ in range(_TRIES if lowest < highest else 0):
            body.across_mm = float(self._rng.uniform(lowest, highest))
            if not any(_overlap(body, other, times_ns) for other in near):
                return True
        return False


def _overlap(body: Body, other: Body, times_ns: list[int]) -> bool:
    across_mm, reach_mm = other.across_mm - body.across_mm, body.radius_mm + other.radius_mm
    for time_ns in times_ns if abs(across_mm) < reach_mm else ():
        offset = np.array([other.along_mm(time_ns) - body.along_mm(time_ns), across_mm], np.float32)
        if np.hypot(*offset) < reach_mm:
            hulls = cv2.convexHull(body.outline_mm), cv2.convexHull(other.outline_mm + offset)
            if cv2.intersectConvexConvex(*hulls)[0] > 0:
                return True
    return False
