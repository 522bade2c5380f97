"""What the virtual camera sees."""

from collections.abc import Iterable

import numpy as np

from calibration.geometry import View
from edge.jit import at, kernel
from edge.virtual.bodies import Body
from edge.virtual.scene import Optics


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


def draw_bodies(frame: np.ndarray, view: View, bodies: Iterable[Body], time_ns: int, centre_mm: float = 0) -> None:
    """Draw objects on a picture of the belt whose middle is `centre_mm` downstream of the camera's."""
    placed = []
    for body in bodies:
        along_mm = body.along_mm(time_ns) - centre_mm
        if 2 * abs(along_mm) < view.length_mm + len(body.layers) * view.mm_per_px:
            x, y = view.to_image(along_mm, body.across_mm)
            placed.append((body.layers, round(x - len(body.layers) / 2), round(y - len(body.layers) / 2)))
    for shadow in (True, False):
        for layers, left, top in placed:
            _lay(frame, layers, left, top, shadow)


class Renderer:
    def __init__(self, optics: Optics, view: View, seed: int) -> None:
        self._view, self._rng = view, np.random.default_rng([seed, 2])
        self._belt = np.full((view.height_px, view.width_px, 3), optics.belt_rgb[::-1], np.uint8)
        y, x = np.ogrid[-1 : 1 : view.height_px * 1j, -1 : 1 : view.width_px * 1j]
        light = (1 - optics.vignetting * (x**2 + y**2) / 2)[..., None] * optics.cast_rgb[::-1]
        self._light = np.rint(light * 1024).astype(np.uint16)
        # Twice a frame's worth, of which each frame takes a different stretch.
        self._noise = np.rint(self._rng.normal(0, optics.noise, 2 * self._belt.size)).clip(-127, 127).astype(np.int8)

    def render(self, bodies: Iterable[Body], time_ns: int, frame: np.ndarray) -> None:
        np.copyto(frame, self._belt)
        draw_bodies(frame, self._view, bodies, time_ns)
        _expose(frame.reshape(-1), self._light.reshape(-1), self._noise[self._rng.integers(frame.size) :])


@kernel
def _expose(levels: np.ndarray, light: np.ndarray, noise: np.ndarray) -> None:
    for index in range(len(levels)):
        level = np.int32(np.int32(levels[at(index)] * light[at(index)] + 512) >> 10) + noise[at(index)]
        levels[at(index)] = min(max(np.int32(level), 0), 255)


def rehearse() -> None:
    """Load the kernels, which takes far longer than a frame."""
    speck = Body("", np.zeros((1, 1, 5), np.uint8), np.zeros((1, 2), np.float32), 1, 0)
    Renderer(Optics(), View("down", 1, 1, 1), 0).render([speck], 0, np.empty((1, 1, 3), np.uint8))
