"""Keeping a belt's table of light true, as lamps age and the day warms."""

from collections.abc import Iterator

import numpy as np

from calibration.background import CELL_PX, Background
from calibration.drift import LightFit
from edge.vision.belt import FAINT, LIGHT_ONE, Belt, derive_tints

_MARK = 24 << 8
_STEP = 0.04


class Lighting:
    def __init__(self, background: Background, belt: Belt) -> None:
        self._belt, step = belt, belt.light_step
        cells = [np.minimum(np.arange(0, n, step) + step // 2, max(n - 2, 0)) for n in background.colour.shape[:2]]
        self.cells = np.ix_(*cells)
        self.pixels = np.ix_(*(index * CELL_PX + CELL_PX // 2 for index in cells))
        self.first = background.colour[self.cells]
        self._fit = LightFit(self.first, background.grain)
        self._applied = belt.light.copy()  # to the cells' colours
        self._steps: Iterator[None] = iter(())
        self.stained_share = 0.0  # of the belt, over the last few seconds

    @property
    def light(self) -> np.ndarray:
        """float32 [rows, columns, BGR] at the points: the light now, over that in which the belt was learned."""
        return self._fit.light.reshape(self.first.shape)

    def follow(self, frame: np.ndarray, kinds: np.ndarray) -> None:
        """Take a frame's points. `carry_on` does the rest over the next frames, so that none is slow."""
        self._steps = self._follow(frame[self.pixels], kinds[self.cells].ravel() > FAINT)

    def carry_on(self) -> None:
        next(self._steps, None)

    def _follow(self, points: np.ndarray, is_object: np.ndarray) -> Iterator[None]:
        jumped = yield from self._fit.update(points)
        yield
        self.stained_share += (
            np.count_nonzero(self._fit.stained & ~is_object) / len(is_object) - self.stained_share
        ) / 16
        self._publish(jumped)

    def find(self, frame: np.ndarray) -> bool:
        """Take up the light of a frame at once. Say whether it shows this belt at all."""
        self._steps = iter(())
        found = self._fit.find(frame[self.pixels])
        self._publish(found)
        return found

    def _publish(self, jumped: bool) -> None:
        belt, before = self._belt, self._applied
        belt.light[:] = np.rint(self.light.clip(0.1, 4) * LIGHT_ONE)
        # The cells would take seconds to follow by themselves. Marks among them must stay.
        if jumped or np.abs(belt.light / before - 1).max() > _STEP:
            self._applied = belt.light.copy()
            rows, columns = (np.arange(n) // belt.light_step for n in belt.first.shape[:2])
            lit, clean = (belt.first * (each / LIGHT_ONE)[rows][:, columns] for each in (belt.light, before))
            marked = np.abs(belt.colour - clean).max(axis=-1, keepdims=True) > _MARK
            belt.colour[:] = np.where(marked, belt.colour * lit / np.maximum(clean, 1), lit).clip(0, 255 << 8)
            derive_tints(belt)
