"""Watching objects go by without sorting them."""

import numpy as np

from calibration.background import Background
from calibration.geometry import View
from calibration.tables import NO_STAINS
from edge.cameras.camera import Frame
from edge.inference.model import Model
from edge.sorting.aim import Aimer
from edge.sorting.contrast import stain_limits
from edge.sorting.tracker import Tracker
from edge.vision.finder import Finder, as_frame
from edge.vision.patches import Patches
from edge.vision.sizing import Product

MAX_OBJECTS = 2000

_ONE_CLASS, _EVEN = np.zeros(1, np.int32), np.ones(1, np.float32)


class Handful:
    """Keeps one patch of each object. Stains are ignored only if it is known that the objects are of `product`."""

    def __init__(
        self, background: Background, view: View, period_ns: int, patch_px: int, like: Product, product: Model | None
    ) -> None:
        self._finder = Finder(background, like)
        self._finder.ignore_stains(*(stain_limits(product, background) if product else (NO_STAINS, NO_STAINS)))
        self.tracker, self._patch_px, self._mm_per_px = Tracker(view, period_ns), patch_px, view.mm_per_px
        self.outlets = Aimer(()).outlets  # whose nozzles an object must be told of in time for
        self._in_view: dict[int, Patches] = {}
        self.patches: list[Patches] = []
        self.sees_belt: bool | None = None  # known after the first frame

    def take(self, frame: Frame, now_ns: int) -> np.ndarray:
        """Return a VERDICT row for each object that has gone by."""
        if self.sees_belt is None:
            self.sees_belt = self._finder.lighting.find(as_frame(frame.pixels))
        blobs = self._finder.find(frame.pixels)
        new = self.tracker.follow(blobs, frame.exposed_ns, 1)
        if len(new):
            patches = self._finder.cut(new, self._patch_px, self._mm_per_px)
            for row, number in enumerate(self.tracker.numbers_due(len(new)).tolist()):
                self._in_view[number] = patches.take(slice(row, row + 1))
            self.tracker.score(np.ones((len(new), 1), np.float32), _EVEN, _ONE_CLASS)
        gone = self.tracker.settle(_ONE_CLASS, _EVEN, self.outlets, now_ns)
        self.patches += [self._in_view[number] for number in gone["number"].tolist()][: MAX_OBJECTS - len(self.patches)]
        self._in_view = {n: self._in_view[n] for n in self.tracker.tracks["number"].tolist() if n in self._in_view}
        if len(marks := self.tracker.give_up_marks(blobs)):
            self._finder.absorb(marks)
        self._finder.adapt()
        return gone
