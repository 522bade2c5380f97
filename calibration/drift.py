"""How the light has changed since the belt was learned, from points of the belt itself.

The change is a smooth surface in each channel. It is fitted only to points that already agree with it, so that
fruit, shadows, stains and glare have no say.
"""

from collections.abc import Generator

import numpy as np

_PEDESTAL = 2.0  # levels
_LOST, _FOUND = 0.2, 0.5  # shares of the points that agree: under one the light has jumped; over the other it is found
_WEAKEST, _STRONGEST = 0.3, 2.5
_SUM = np.ones(3, np.float32)
# It holds still what the points say little of, such as the light over a black half of the view.
_RIDGE = np.diag(np.array([0.5, 2, 2, 2, 2, 2], np.float32))


def surface_terms(rows: int, columns: int) -> np.ndarray:
    """Return float32 [rows, columns, 6]: the terms of a quadratic over a picture."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in (rows, columns)), indexing="ij")
    return np.stack([np.ones_like(x), x, y, x * y, x * x, y * y], axis=-1)


class LightFit:
    """`first` is [rows, columns, BGR] at evenly spread points. `grain` is how a clean point's brightness varies."""

    def __init__(self, first: np.ndarray, grain: float) -> None:
        self._terms = surface_terms(*first.shape[:2]).reshape(-1, 6)
        self._first = first.reshape(-1, 3) + np.float32(_PEDESTAL)
        self._level = self._first.mean(axis=1)
        self._tolerance = 0.012 * self._level + 2.5 * grain + 0.5
        self._weight = np.square(self._level / 100)
        self.light = np.ones_like(self._first)  # now over then, at each point
        self.stained = np.zeros(len(self._first), bool)  # tinted, and too light to be anything but a film on the belt

    def update(self, points: np.ndarray) -> Generator[None, None, bool]:
        """Follow one frame's points, pausing between the steps. Say whether the light has jumped."""
        seen = points.reshape(-1, 3) + np.float32(_PEDESTAL)
        agree, tinted = self._compare(seen, self.light)
        yield
        if np.count_nonzero(agree) < _LOST * len(agree):
            return self._search(seen)
        equations = self._equations(seen, agree, self.light)
        yield
        self.light += self._terms @ np.linalg.solve(*equations) / 2
        yield
        share = (seen @ _SUM) / ((self._first * self.light) @ _SUM)
        self.stained = tinted & (share > 0.45) & (share < 1)
        return False

    def find(self, points: np.ndarray) -> bool:
        """Start afresh from one frame's points. Say whether they show this belt under any light."""
        return self._search(points.reshape(-1, 3) + np.float32(_PEDESTAL))

    def _search(self, seen: np.ndarray) -> bool:
        ratios = seen / self._first
        order = np.argsort(ratios.sum(axis=1))
        for start in (0.7, 0.4):  # dirt darkens, so the lighter points are tried first
            light = np.tile(
                np.median(ratios[order[int(start * len(order)) :][: len(order) // 5 + 1]], axis=0), (len(seen), 1)
            )
            for slack in (3, 3, 3, 2, 2, 1, 1):
                agree = self._compare(seen, light, slack)[0]
                light = light + self._terms @ np.linalg.solve(*self._equations(seen, agree, light))
            # A film or a cloth can darken most of the view evenly, but it leaves the rest lighter than it.
            lighter = seen.sum(axis=1) > (self._first * light).sum(axis=1) + 12 * self._tolerance
            plausible = light.min() > _WEAKEST and light.max() < _STRONGEST and lighter.mean() < _LOST / 2
            if plausible and self._compare(seen, light)[0].mean() > _FOUND:
                self.light = light
                return True
        return False

    def _compare(self, seen: np.ndarray, light: np.ndarray, slack: float = 1) -> tuple[np.ndarray, np.ndarray]:
        blue, green, red = (seen - self._first * light).T
        tinted = np.abs(red - green) + np.abs(blue - green) > 4 * slack * self._tolerance
        return (np.abs(blue + green + red) < 3 * slack * self._tolerance) & ~tinted, tinted

    def _equations(self, seen: np.ndarray, agree: np.ndarray, light: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the least-squares system for a change to `light`."""
        weighted = self._terms.T * (self._weight * agree)
        return weighted @ self._terms + _RIDGE, weighted @ (seen / self._first - light)
