"""Drawn coffee cherries, for a demo and for tests that need no photos."""

import cv2
import numpy as np

from edge.virtual.sprites import Sprite

BELT_BGR = (188, 190, 194)

_RED, _WINE, _GREEN, _AMBER = (35, 30, 165), (32, 22, 66), (32, 92, 58), (35, 120, 160)
# The colours of the two ends of a fruit.
SKINS = {
    "half-ripe": (_AMBER, (38, 62, 150)),
    "overripe": (_WINE, _WINE),
    "ripe": (_RED, _RED),
    "unripe": (_GREEN, _GREEN),
}
_SIDE_PX = 96


def draw_cherry(label: str, rng: np.random.Generator) -> Sprite:
    y, x = np.mgrid[:_SIDE_PX, :_SIDE_PX] - (_SIDE_PX - 1) / 2
    angle, radius, stretch = rng.uniform(0, 2 * np.pi), rng.uniform(22, 26), rng.uniform(1.03, 1.18)
    long = (x * np.cos(angle) + y * np.sin(angle)) / (radius * stretch)
    short = (y * np.cos(angle) - x * np.sin(angle)) / (radius / stretch)
    reach = np.hypot(long, short)
    cover = ((1 - reach) * radius + 0.5).clip(0, 1)
    ends = np.array(SKINS[label]) * rng.normal(1, 0.07) * rng.normal(1, 0.06, (2, 3))
    blend = ((long + rng.uniform(0.6, 1.4)) / 2).clip(0, 1)[..., None]
    mottle = 1 + cv2.GaussianBlur(rng.normal(0, 0.35, x.shape), (0, 0), 2)
    shading = (0.62 + 0.42 * np.sqrt((1 - reach**2).clip(0, 1))) * mottle
    gleam = rng.uniform(20, 70) * np.exp(-((x + 7) ** 2 + (y + 7) ** 2) / 30)
    colour = (ends[0] * blend + ends[1] * (1 - blend)) * shading[..., None] + gleam[..., None]
    shadow = rng.uniform(0.3, 0.5) * cv2.GaussianBlur(np.roll(cover, (4, 3), (0, 1)), (0, 0), 4.5)
    return Sprite(
        label, *(layer.clip(0, 255).round().astype(np.uint8) for layer in (colour, 255 * cover, 255 * shadow))
    )


def draw_cherries(per_class: int, seed: int) -> list[Sprite]:
    rng = np.random.default_rng(seed)
    return [draw_cherry(label, rng) for label in SKINS for _ in range(per_class)]


def photograph(sprite: Sprite, belt_bgr: tuple[int, int, int] = BELT_BGR) -> np.ndarray:
    """Return a sprite alone on a plain belt."""
    cover, light = sprite.cover[..., None] / 255, 1 - sprite.shadow[..., None] / 255
    return (sprite.colour * cover + light * belt_bgr * (1 - cover)).round().astype(np.uint8)
