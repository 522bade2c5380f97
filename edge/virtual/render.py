"""What the virtual camera sees."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from calibration.geometry import View
from edge.jit import at, kernel, narrow
from edge.virtual.bodies import Body
from edge.virtual.dirt import Spots, Surface
from edge.virtual.scene import Optics, Scene


@kernel
def _lay(frame: np.ndarray, layers: np.ndarray, left: int, top: int, shadow: bool) -> None:
    for y in range(max(top, 0), min(top + len(layers), frame.shape[0])):
        for x in range(max(left, 0), min(left + len(layers), frame.shape[1])):
            source, pixel = layers[at(y - top), at(x - left)], frame[at(y), at(x)]
            hidden = source[4] if shadow else source[3]
            if hidden:
                for channel in range(3):
                    shown = (pixel[channel] * (255 - hidden) + 127) // 255
                    pixel[channel] = shown if shadow else min(shown + source[channel], 255)


def draw_bodies(
    frame: np.ndarray,
    view: View,
    bodies: Iterable[Body],
    time_ns: int,
    centre_mm: tuple[float, float],
    face: int | None = 0,
) -> None:
    """Draw objects on a picture of the belt whose middle is at `centre_mm`, along and across.

    They show the side `face`; with None they roll, and show each in turn.
    """
    placed = []
    for body in bodies:
        along_mm = body.along_mm(time_ns) - centre_mm[0]
        if 2 * abs(along_mm) < view.length_mm + len(body.layers) * view.mm_per_px:
            x, y = view.to_image(along_mm, body.across_at(time_ns) - centre_mm[1])
            faces = [body.layers, *body.faces]
            way_mm = view.length_mm - 2 * body.radius_mm
            layers = faces[math.floor(len(faces) * (along_mm / way_mm + 0.5)) % len(faces) if face is None else face]
            placed.append((layers, round(x - len(layers) / 2), round(y - len(layers) / 2)))
    for shadow in (True, False):
        for layers, left, top in placed:
            _lay(frame, layers, left, top, shadow)


class Renderer:
    def __init__(self, scene: Scene, seed: int, first_ns: int) -> None:
        self._optics, self._view, self._first_ns = scene.camera, scene.view, first_ns
        self._surface, self._spots = Surface(scene, seed), Spots(scene, seed)
        self._rng, optics = np.random.default_rng([seed, 2]), scene.camera
        y, x = np.ogrid[-1 : 1 : optics.height_px * 1j, -1 : 1 : optics.width_px * 1j]
        light = (1 - optics.vignetting * (x**2 + y**2) / 2)[..., None] * optics.cast_rgb[::-1] * optics.light
        self._light = np.rint(light.clip(0, 15) * 1024).astype(np.uint16)
        # Twice a frame's worth, of which each frame takes a different stretch.
        noise = self._rng.standard_normal(2 * light.size, np.float32) * optics.noise
        self._noise = np.rint(noise).clip(-127, 127).astype(np.int8)

    def render(
        self, bodies: Iterable[Body], prop: np.ndarray | None, time_ns: int, frame: np.ndarray, face: int | None = 0
    ) -> None:
        """`prop` is a picture to show in place of the belt. The time is the belt's own."""
        optics, seconds = self._optics, (time_ns - self._first_ns) / 1e9
        np.copyto(frame, self._surface.picture(seconds) if prop is None else prop)
        self._spots.shine(frame)
        draw_bodies(frame, self._view, bodies, time_ns, (optics.shift_along_mm, optics.shift_across_mm), face)
        self._spots.blur(frame)
        if optics.blur_px > 0.2:
            cv2.GaussianBlur(frame, (0, 0), optics.blur_px, frame)
        lamp = max(1 - optics.fade_per_min * seconds / 60, 0) * (1 + optics.flicker * math.sin(200 * math.pi * seconds))
        noise = self._noise[self._rng.integers(frame.size) :]
        _expose(frame.reshape(-1), self._light.reshape(-1), round(1024 * lamp), noise)


@kernel
def _expose(levels: np.ndarray, light: np.ndarray, lamp: int, noise: np.ndarray) -> None:
    for index in range(len(levels)):
        factor = narrow(narrow(light[at(index)] * narrow(lamp)) >> 10)
        level = narrow(narrow(levels[at(index)] * factor + 512) >> 10) + noise[at(index)]
        levels[at(index)] = min(max(narrow(level), 0), 255)


def rehearse() -> None:
    """Load the kernels, which takes far longer than a frame."""
    speck = Body("", np.zeros((1, 1, 5), np.uint8), np.zeros((1, 2), np.float32), 1, 0)
    scene = Scene(camera=Optics(width_px=128, height_px=128))
    Renderer(scene, 0, 0).render([speck], None, 0, np.empty((128, 128, 3), np.uint8))
