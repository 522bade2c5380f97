"""Noticing that the camera can no longer see the belt well enough."""

import numpy as np

from edge.cameras.camera import Frame
from edge.clock import SECOND_NS
from edge.phrases import _
from edge.vision.finder import Finder

_BLACK = 6  # levels: darker than any lit belt
_DIM = 0.55  # of the light at first
_DARK_NS = SECOND_NS // 50
_BLOCKED = ((0.6, SECOND_NS // 10), (0.08, 2 * SECOND_NS))  # this share of the view, hidden for so long
_REVIEW_NS = SECOND_NS // 2
_BRIGHT, _CAST, _UNEVEN = 1.3, 1.25, 1.5  # ratios past which the light cannot be corrected
_STRAINED = 0.65  # of the way to a limit
_DIRTY, _FILTHY = 0.1, 0.33  # shares of the view


def light_strain(finder: Finder) -> float:
    """Return how far the light has gone towards what cannot be corrected, which is 1."""
    lighting = finder.lighting
    light = lighting.light[lighting.first.sum(axis=-1) >= 0.4 * lighting.first.sum(axis=-1).max()]
    colour, level = light.mean(axis=0), np.sort(light.sum(axis=1))
    ratios = colour.mean(), colour.mean(), colour.max() / colour.min(), level[-1] / level[len(level) // 50]
    return float((np.log(np.maximum(ratios, 0.01)) / np.log([_DIM, _BRIGHT, _CAST, _UNEVEN])).max())


class Sight:
    """Looks at a few hundred points of each frame."""

    def __init__(self, finder: Finder) -> None:
        self._finder, lighting = finder, finder.lighting
        self._pixels = tuple(index[::2, ::2].ravel() for index in np.broadcast_arrays(*lighting.pixels))
        self._first_light = lighting.first[::2, ::2].sum(axis=-1).ravel()
        self._is_black = np.quantile(self._first_light, 0.9) < 3 * _BLACK
        self._lit_ns: int | None = None
        self._clear_ns, self._reviewed_ns = np.zeros(len(self._first_light), np.int64), 0
        self.review()

    def blindness(self, frame: Frame, is_paused: bool) -> str | None:
        """Return the name of a fault, if this frame and those before it show nothing worth sorting."""
        seen, now_ns = frame.pixels[self._pixels], frame.exposed_ns
        if self._lit_ns is None:
            self._lit_ns = self._clear_ns[:] = now_ns
        if now_ns - self._reviewed_ns > _REVIEW_NS:
            self._reviewed_ns = now_ns
            self.review()
        if np.count_nonzero(seen.sum(axis=1) < _DIM * self._first_light) < 0.85 * len(seen):
            self._lit_ns = now_ns
        if self._is_black or now_ns - self._lit_ns >= _DARK_NS:
            return "lamp-dark"
        self._clear_ns[np.abs(seen - self._belt).sum(axis=1) < self._allowed] = now_ns
        if is_paused:  # fruit stands in view, which is no blocked lens
            np.maximum(self._clear_ns, now_ns - SECOND_NS, out=self._clear_ns)
        hidden_ns = now_ns - self._clear_ns
        blocked = any(np.count_nonzero(hidden_ns >= long) >= share * len(seen) for share, long in _BLOCKED)
        return "lens-blocked" if blocked else None

    def review(self) -> None:
        """Take stock of what changes slowly."""
        lighting = self._finder.lighting
        self._belt = (lighting.first * lighting.light)[::2, ::2].reshape(-1, 3).clip(0, 255)
        self._allowed = 24 + self._belt.sum(axis=1) / 3
        self.dirt, self._strain = max(lighting.stained_share, self._finder.marked_share), light_strain(self._finder)

    @property
    def problem(self) -> str | None:
        return "light-changed" if self._strain > 1 else "dirty" if self.dirt > _FILTHY else None

    @property
    def warnings(self) -> list[str]:
        light = _("The light has drifted, and is being corrected. Type calibrate light when you next stop.")
        dirt = _("Stains and marks cover {:.0%} of the view. Clean the belt and the lens.", self.dirt)
        return [text for text, due in ((light, _STRAINED < self._strain <= 1), (dirt, self.dirt > _DIRTY)) if due]
