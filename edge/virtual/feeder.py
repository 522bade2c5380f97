"""Putting objects on the virtual belt, at random times and places, without overlap."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence

import cv2
import numpy as np

from edge.virtual.bodies import Body, Bounce, make_body
from edge.virtual.scene import Scene
from edge.virtual.sprites import Sprite, yellowed

_TRIES = 30
_THREES = 0.25  # of groups; the rest are twos
_PRESSED_MM = 0.4  # by which outlines that touch overlap
_KICK = 0.15, 0.08  # the most that a bounce changes, along and across, in shares of the speed
_ROLLING_FACES = 2  # beside the first
_SIDE_GAP_PX = 6  # between an object and the side of the view, as guide rails would keep


class Feeder:
    def __init__(
        self, scene: Scene, sprites: Sequence[Sprite], good: Collection[str], rate: float, seed: int, sides: int
    ) -> None:
        self._sprites, self._good_labels, self._rate, self._sides = sprites, good, rate, sides
        self._rng, self._hand_rng = (np.random.default_rng([seed, stream]) for stream in (1, 6))
        self.labels = sorted({sprite.label for sprite in sprites})
        self._next_ns: int | None = None
        self._handful: deque[tuple[int, Sprite]] = deque()
        self.change(scene)

    def change(self, scene: Scene) -> None:
        self._scene, self.start_mm = scene, -scene.view.length_mm / 2 - 2.5 * scene.feed.size_mm
        self._good = [sprite for sprite in self._sprites if sprite.label in self._good_labels]
        self._rejects = [sprite for sprite in self._sprites if sprite.label not in self._good_labels]

    def switch(self, running: bool, time_ns: int, bodies: list[Body]) -> None:
        self.feed_until(time_ns, bodies)
        self._next_ns = (self._next_ns or time_ns + self._pause_ns()) if running else None

    def pour(self, count: int, label: str | None, per_s: float, time_ns: int) -> None:
        """Feed some objects by hand, evenly. They come round again only if there are too few different ones."""
        stock = [sprite for sprite in self._sprites if label in (None, sprite.label)]
        first_ns = self._handful[-1][0] if self._handful else time_ns
        for turn, index in enumerate(np.resize(self._hand_rng.permutation(len(stock)), count), 1):
            self._handful.append((first_ns + round(turn * 1e9 / per_s), stock[index]))

    @property
    def is_pouring(self) -> bool:
        return bool(self._handful)

    def stop_pouring(self) -> None:
        self._handful.clear()

    def stuck(self, seed: int) -> list[Body]:
        """Return the objects that the scene says lie still in view."""
        rng, view = np.random.default_rng([seed, 7]), self._scene.view
        bodies = [
            self._body(self._sprites[n], rng)
            for n in rng.integers(len(self._sprites) or 1, size=self._scene.dirt.stuck * bool(self._sprites))
        ]
        for body in bodies:
            body.start_mm, body.across_mm = rng.uniform(-0.4, 0.4, 2) * (view.length_mm, view.width_mm)
            body.speed = body.acceleration = 0
        return bodies

    def feed_until(self, time_ns: int, bodies: list[Body]) -> None:
        """Add the objects that are due. One for which there is no room is not fed."""
        while self._next_ns is not None and self._next_ns <= time_ns:
            group = [self._any_sprite() for _ in range(self._group_size())]
            self._feed(group, self._next_ns, bodies, self._rng)
            self._next_ns += sum(self._pause_ns() for _ in group)
        while self._handful and self._handful[0][0] <= time_ns:
            due_ns, sprite = self._handful.popleft()
            self._feed([sprite], due_ns, bodies, self._hand_rng)

    def _any_sprite(self) -> Sprite:
        reject = self._rng.random() < self._scene.feed.reject_share
        stock = (self._rejects if reject else self._good) or self._good or self._rejects
        return stock[self._rng.integers(len(stock))]

    def _group_size(self) -> int:
        share = 0 if self._scene.feed.cup_mm else self._scene.feed.touching
        if not share or self._rng.random() >= share / (share + (2 + _THREES) * (1 - share)):
            return 1
        return 2 + (self._rng.random() < _THREES)

    def _body(self, sprite: Sprite, rng: np.random.Generator) -> Body:
        feed, sprites, size = self._scene.feed, [sprite], None
        if faces := max(self._sides, _ROLLING_FACES * feed.rolling):
            own = [
                e
                for e in self._sprites
                if e is not sprite and e.group and (e.label, e.group) == (sprite.label, sprite.group)
            ]
            sprites += [(own or [sprite])[n] for n in np.resize(rng.permutation(len(own) or 1), faces)]
            size = rng.uniform(0.94, 1.06)
        body, *others = (
            make_body(yellowed(e) if feed.variety == "yellow" else e, self._scene, rng, size) for e in sprites
        )
        body.faces = [other.layers for other in others]
        return body

    def _feed(self, sprites: list[Sprite], time_ns: int, bodies: list[Body], rng: np.random.Generator) -> None:
        feed, group = self._scene.feed, [self._body(sprite, rng) for sprite in sprites]
        for count, body in enumerate(group):
            body.start_ns, body.start_mm, body.touches = time_ns, self.start_mm, len(group) > 1
            body.speed = feed.speed_mm_s if feed.cup_mm else group[0].speed
            if count:
                _lean(body, group[:count], rng.uniform(0.5, 1.5) * np.pi)
        if feed.cup_mm or self._find_room(group, bodies, rng):
            bodies += group
        if feed.bouncing and len(group) == 1 and rng.random() < feed.bouncing:
            at_ns = body.reaches_ns(rng.uniform(-0.5, 0) * self._scene.view.length_mm)
            body.bounce = Bounce(at_ns, *(body.speed * rng.uniform(-most, most) for most in _KICK))

    def _pause_ns(self) -> int:
        if cup_mm := self._scene.feed.cup_mm:
            cup_s = cup_mm / self._scene.feed.speed_mm_s
            return round(1e9 * cup_s * self._rng.geometric(min(self._rate * cup_s, 1)))
        return round(self._rng.exponential(1e9 / self._rate))

    def _find_room(self, group: list[Body], bodies: Iterable[Body], rng: np.random.Generator) -> bool:
        view, first, offsets_mm = self._scene.view, group[0], [body.across_mm for body in group]
        times_ns = [first.reaches_ns(share * view.length_mm) for share in (-0.5, -0.25, 0, 0.25, 0.5)]
        clear_mm = self.start_mm + 0.5 * view.length_mm
        near = [other for other in bodies if other.along_mm(first.start_ns) < clear_mm]
        side_mm = (self._scene.feed.width_mm or view.width_mm) / 2 - _SIDE_GAP_PX * view.mm_per_px
        across_mm = np.concatenate([body.outline_mm[:, 1] + body.across_mm for body in group])
        lowest, highest = -side_mm - across_mm.min(), side_mm - across_mm.max()
        for _ in range(_TRIES if lowest < highest else 0):
            place_mm = float(rng.uniform(lowest, highest))
            for body, offset_mm in zip(group, offsets_mm, strict=True):
                body.across_mm = place_mm + offset_mm
            if not any(_overlap(body, other, times_ns) for body in group for other in near):
                return True
        return False


def _lean(body: Body, others: list[Body], angle: float) -> None:
    """Slide a body in from a direction until it touches the others."""
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    places = [(other.start_mm - body.start_mm, other.across_mm) for other in others]
    theirs = np.concatenate([other.outline_mm + place for other, place in zip(others, places, strict=True)]) @ turn.T
    gaps = theirs[:, None] - body.outline_mm @ turn.T
    slack_mm = max(body.radius_mm / 20, np.abs(gaps[..., 1]).min())
    along_mm, body.across_mm = (gaps[..., 0][np.abs(gaps[..., 1]) <= slack_mm].max() - _PRESSED_MM) * turn[0]
    body.start_mm += along_mm


def _overlap(body: Body, other: Body, times_ns: list[int]) -> bool:
    across_mm, reach_mm = other.across_mm - body.across_mm, body.radius_mm + other.radius_mm
    for time_ns in times_ns if abs(across_mm) < reach_mm else ():
        offset = np.array([other.along_mm(time_ns) - body.along_mm(time_ns), across_mm], np.float32)
        if np.hypot(*offset) < reach_mm:
            hulls = cv2.convexHull(body.outline_mm), cv2.convexHull(other.outline_mm + offset)
            if cv2.intersectConvexConvex(*hulls)[0] > 0:
                return True
    return False
