"""Labelling the objects in single frames, from Python."""

from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from calibration.background import from_frames
from edge.inference.crowding import allow_for_crowding
from edge.inference.model import UNKNOWN, Model
from edge.inference.model_file import load
from edge.inference.surface_model import DEFECT, Inspector, defects_of
from edge.jit import kernel
from edge.surface.strips import has_stripes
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


@kernel
def _decide(scores: np.ndarray, blobs: np.ndarray, unknown: int, labels: np.ndarray, confidences: np.ndarray) -> None:
    allow_for_crowding(scores, blobs, unknown)
    for row, blob in enumerate(blobs):
        best = scores[row].argmax()
        labels[row], confidences[row] = (unknown, 1.0) if blob["is_clump"] else (best, float(scores[row, best]))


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
            self._labels = np.array([*self.model.classes, UNKNOWN], object)

    def grade(self, frame: np.ndarray) -> list[Found] | list[FoundDefect]:
        """Return the objects that are wholly in view. A clump that cannot be split is one `unknown`."""
        if isinstance(self._classifier, Inspector):
            return self._inspect(self._classifier, frame)
        model = self._classifier.model
        if self._finder is None:
            finder, blobs = find_in_photo(frame, model.product_at(self.mm_per_px))
        else:
            finder, blobs = self._finder, whole(self._finder.find(frame))
        patches = finder.cut(blobs, model.patch_px, self.mm_per_px).widened(self._offset_mm)
        scores = self._classifier.classify(self._classifier.measure(patches))
        labels, confidences = np.empty(len(blobs), np.intp), np.empty(len(blobs))
        _decide(scores, blobs, len(model.classes), labels, confidences)
        rows = zip(
            zip(*patches.box.T.tolist(), strict=True), self._labels[labels].tolist(), confidences.tolist(), strict=True
        )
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
