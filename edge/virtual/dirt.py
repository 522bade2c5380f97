"""What gathers on the virtual belt and lens."""

import math

import cv2
import numpy as np

from edge.virtual.scene import Scene

_JUICE_BGR = np.array([0.30, 0.32, 0.10])  # the light that a thick stain takes
_STAIN_MM2 = 170  # on average
_SEAM_SHARE = 0.55  # of the belt's brightness


class Surface:
    """The belt's whole loop, [along, across, BGR], which grows stained."""

    def __init__(self, scene: Scene, seed: int) -> None:
        view, dirt = scene.view, scene.dirt
        self._scene, self._rng, self._stains = scene, np.random.default_rng([seed, 4]), 0
        self._length_px, width_px = (round(mm / view.mm_per_px) for mm in (view.length_mm, view.width_mm))
        self._moves = dirt.moving and bool(dirt.stains or dirt.stains_per_min or dirt.seam_mm)
        loop_px = min(max(round(dirt.loop_mm / view.mm_per_px), self._length_px), 16_384)
        self._loop = np.empty((loop_px if self._moves else self._length_px, width_px, 3), np.uint8)
        self._loop[:] = scene.camera.belt_rgb[::-1]
        self._loop[: round(dirt.seam_mm / view.mm_per_px)] = np.multiply(self._loop[0, 0], _SEAM_SHARE)

    def picture(self, seconds: float) -> np.ndarray:
        """Return what is under the camera so long after the scene began."""
        view, dirt, loop = self._scene.view, self._scene.dirt, self._loop
        cover = min(dirt.stains + dirt.stains_per_min * seconds / 60, 0.95)
        while self._stains * _STAIN_MM2 < -math.log(1 - cover) * loop[..., 0].size * view.mm_per_px**2:
            self._splash()
        first = -view.sign * round(self._moves * self._scene.feed.speed_mm_s * seconds / view.mm_per_px) % len(loop)
        part = loop[first : first + self._length_px]
        if len(part) < self._length_px:
            part = np.concatenate([part, loop[: self._length_px - len(part)]])
        return part if view.vertical else cv2.transpose(part)

    def _splash(self) -> None:
        rng, px = self._rng, 1 / self._scene.view.mm_per_px
        half = math.ceil(18 * px)
        film = np.zeros((2 * half, 2 * half), np.float32)
        for _ in range(4):
            centre = (half + rng.uniform(-7, 7, 2) * px).astype(int).tolist()
            cv2.circle(film, centre, round(rng.uniform(2, 6.5) * px), (rng.uniform(0.4, 1),), cv2.FILLED)
        light = 1 - cv2.GaussianBlur(film, (0, 0), rng.uniform(0.7, 1.6) * px)[..., None] * _JUICE_BGR
        rows, columns = (rng.integers(n) + np.arange(-half, half) for n in self._loop.shape[:2])
        inside = (columns >= 0) & (columns < self._loop.shape[1])
        where = np.ix_(rows % len(self._loop), columns[inside])
        self._loop[where] = (self._loop[where] * light[:, inside]).round()
        self._stains += 1


class Spots:
    """Glare on the belt and drops on the lens, which stand still in the picture."""

    def __init__(self, scene: Scene, seed: int) -> None:
        rng, size = np.random.default_rng([seed, 5]), (scene.camera.height_px, scene.camera.width_px)
        radius = min(size) // 24
        y, x = np.ogrid[-1 : 1 : 2j * radius, -1 : 1 : 2j * radius]
        reach = np.hypot(x, y)[..., None]
        self._gleam = (110 * (1 - reach**2).clip(0) * np.ones(3)).astype(np.uint8)
        self._wet, self._rim = (4 - 4 * reach).clip(0, 1), 1 - 0.4 * np.exp(-(((reach - 0.8) / 0.1) ** 2))
        corners = [
            rng.integers(radius, np.subtract(size, 3 * radius)) for _ in range(scene.dirt.glare + scene.dirt.drops)
        ]
        windows = [np.s_[top : top + 2 * radius, left : left + 2 * radius] for top, left in corners]
        self._glare, self._drops = windows[: scene.dirt.glare], windows[scene.dirt.glare :]

    def shine(self, frame: np.ndarray) -> None:
        for window in self._glare:
            frame[window] = cv2.add(frame[window], self._gleam)

    def blur(self, frame: np.ndarray) -> None:
        for window in self._drops:
            part = frame[window]
            part[:] = (part * (1 - self._wet) + cv2.blur(part, (9, 9)) * self._wet) * self._rim
