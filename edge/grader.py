"""Labelling the objects in single frames, from Python."""

from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from calibration.background import from_frames
from edge.errors import SortbinError
from edge.inference.model import Model
from edge.inference.model_file import load
from edge.inference.surface_model import DEFECT, Inspector, defects_of
from edge.surface.strips import has_stripes
from edge.vision.blobs import MAX_OBJECTS
from edge.vision.finder import Finder, as_frame, whole
from edge.vision.stills import find_in_photo


class Found(NamedTuple):
    box: tuple[int, int, int, int]  # x0, y0, x1, y1 in pixels, ends exclusive
    label: str
    confidence: float


class FoundDefect(NamedTuple):
    box: tuple[int, int, int, int]
    label: str
    confidence: float
    kind: str  # dark or light


class Grader:
    """Finds and labels objects in BGR frames. Use one grader per thread.

    With a model of a surface it finds defects, frames may be grey, and the board must travel up or down them.
    `background` is a frame of the empty belt. Without it, the background is worked out from each frame anew.
    `mm_per_px` matters only to a model trained with a scale; by default frames have that of its training photos.
    """

    def __init__(
        self, model: str | PathLike[str], background: np.ndarray | None = None, mm_per_px: float | None = None
    ) -> None:
        self._classifier = load(Path(model))
        self.model = self._classifier.model
        self.mm_per_px = mm_per_px or self.model.mm_per_px
        self.striped_frames, self.saw_board = 0, False  # of a surface: so far, and in the last frame
        if isinstance(self.model, Model):
            self._offset_mm, product = self.model.offset_at(mm_per_px), self.model.product_at(self.mm_per_px)
            self._finder = None if background is None else Finder(from_frames([as_frame(background)]), product)

    def grade(self, frame: np.ndarray) -> list[Found] | list[FoundDefect]:
        """Return the objects that are wholly in view. A clump that cannot be split is one `unknown`."""
        if isinstance(self._classifier, Inspector):
            return self._inspect(self._classifier, frame)
        model = self._classifier.model
        if self._finder is None:
            finder, blobs = find_in_photo(frame, model.product_at(self.mm_per_px))
        else:
            finder, blobs = self._finder, whole(self._finder.find(frame))
        if len(blobs) > MAX_OBJECTS:
            raise SortbinError(f"There are {len(blobs)} objects in view, and the limit is {MAX_OBJECTS}. Show fewer.")
        patches, scores = self._classifier.judge(finder, blobs, self.mm_per_px, self._offset_mm)
        rows = zip(zip(*patches.box.T.tolist(), strict=True), *self._classifier.name(scores, blobs), strict=True)
        return list(map(tuple.__new__, repeat(Found), rows))  # as Found(*row), with no Python for each

    def _inspect(self, inspector: Inspector, frame: np.ndarray) -> list[FoundDefect]:
        frame = as_frame(np.dstack([frame] * 3) if np.ndim(frame) == 2 or np.shape(frame)[2:] == (1,) else frame)
        if has_stripes(frame, inspector.model.levels):
            self.striped_frames, self.saw_board = self.striped_frames + 1, False
            return []
        found = []
        self.saw_board = bool(strips := inspector.strips_of(frame, self.mm_per_px))
        for each in defects_of(strips):
            x0, y0, x1, y1 = map(round, each.box)
            found.append(FoundDefect((x0, y0, x1, y1), self.model.labels[DEFECT], each.confidence, each.kind))
        return found
