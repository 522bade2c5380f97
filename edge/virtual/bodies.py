"""One object on the virtual belt: how it looks, and where it truly is."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from edge.virtual.scene import Scene
from edge.virtual.sprites import Sprite


class Bounce(NamedTuple):
    """A change of speed."""

    at_ns: int
    along_mm_s: float
    across_mm_s: float


_NO_BOUNCE = Bounce(0, 0.0, 0.0)


@dataclass(eq=False)
class Body:
    label: str
    layers: np.ndarray  # uint8 [side, side, (B, G, R times cover), cover, shadow], centred on its centroid
    outline_mm: np.ndarray  # float32 [n, (along, across)] from its centroid
    speed: float
    acceleration: float
    start_ns: int = 0
    start_mm: float = 0.0
    across_mm: float = 0.0
    meant_for: str | None = None  # the outlet that the sorter chose
    faces: list[np.ndarray] = field(default_factory=list)  # layers of its other sides
    touches: bool = False
    bounce: Bounce = _NO_BOUNCE
    radius_mm: float = field(init=False)

    def __post_init__(self) -> None:
        self.radius_mm = float(np.hypot(*self.outline_mm.T).max())

    def along_mm(self, time_ns: int) -> float:
        seconds, since_s = (time_ns - self.start_ns) / 1e9, max(time_ns - self.bounce.at_ns, 0) / 1e9
        travel_mm = (self.speed + self.acceleration * max(seconds, 0) / 2) * seconds
        return self.start_mm + travel_mm + self.bounce.along_mm_s * since_s

    def across_at(self, time_ns: int) -> float:
        return self.across_mm + self.bounce.across_mm_s * max(time_ns - self.bounce.at_ns, 0) / 1e9

    def reaches_ns(self, along_mm: float) -> int:
        from_ns, speed, at_ns = self.start_ns, self.speed, self.bounce.at_ns
        if self.bounce.along_mm_s and along_mm > self.along_mm(at_ns):
            from_ns, speed = at_ns, speed + self.acceleration * (at_ns - from_ns) / 1e9 + self.bounce.along_mm_s
        travel = along_mm - self.along_mm(from_ns)
        return from_ns + round(2e9 * travel / (speed + math.sqrt(speed**2 + 2 * self.acceleration * max(travel, 0))))


def make_body(sprite: Sprite, scene: Scene, rng: np.random.Generator, size: float | None = None) -> Body:
    """Size a sprite, turn it at random, and smear it by its motion during an exposure."""
    moments, view, feed = cv2.moments(sprite.cover), scene.view, scene.feed
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    zoom = scene.size_px * (size or rng.uniform(0.94, 1.06)) / math.sqrt(4 * moments["m00"] / 255 / math.pi)
    speed = feed.speed_mm_s * (1 + feed.speed_spread * float(np.clip(rng.normal(), -3, 3)))
    smear_px = speed * scene.camera.exposure_us / 1e6 / view.mm_per_px
    half = math.ceil(min(0.6 * max(sprite.cover.shape) * zoom, 3 * scene.size_px) + smear_px / 2)
    turn = cv2.getRotationMatrix2D(centre, rng.uniform(0, 360), zoom)
    turn[:, 2] += np.subtract(half, centre)
    solid = cv2.merge(
        [*cv2.split(cv2.multiply(sprite.colour, cv2.merge([sprite.cover] * 3), scale=1 / 255)), sprite.cover]
    )
    solid, shadow = (cv2.warpAffine(layer, turn, (2 * half + 1,) * 2) for layer in (solid, sprite.shadow))
    edges = cv2.findContours((solid[..., 3] > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    x, y = (max(edges, key=len, default=np.full((1, 1, 2), half))[:, 0] - half).T
    outline_mm = np.column_stack(view.to_belt(x + view.width_px / 2, y + view.height_px / 2)).astype(np.float32)
    taps = np.arange(-math.ceil(smear_px / 2), math.ceil(smear_px / 2) + 1)
    weights = np.clip(max(smear_px, 1) / 2 + 0.5 - abs(taps), 0, 1)
    solid = cv2.filter2D(solid, -1, (weights / weights.sum()).reshape((-1, 1) if view.vertical else (1, -1)))
    return Body(sprite.label, cv2.merge([solid, shadow]), outline_mm, speed, feed.acceleration_mm_s2)
