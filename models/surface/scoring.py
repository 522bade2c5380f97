"""Running a surface model on labelled photos."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from edge.inference.surface_model import Inspector, defects_of
from edge.surface.defects import Defect
from edge.surface.strips import has_stripes
from models.photos import read_board
from models.surface.boards import Board


@dataclass
class Scored:
    """A row for each clear strip, each strip with a box, and each photo whose defect has no box."""

    true: list[bool] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # NaN if no board was found
    folders: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)  # of the surest defect that was found, if any was
    striped: int = 0  # photos, which were discarded
    photos: int = 0
    strips: int = 0
    busy_ns: int = 0
    boxes: int = 0
    touched: int = 0  # of those
    false_boxes: int = 0
    flagged: float = 0.0  # in whole photos

    def add(self, inspector: Inspector, boards: Iterable[Board], mm_per_px: float | None = None) -> "Scored":
        for board in boards:
            picture = read_board(board.photo.path)
            if has_stripes(picture.pixels, inspector.model.levels):
                self.striped += 1
                continue
            start_ns, shape = time.perf_counter_ns(), picture.pixels.shape
            strips = inspector.strips_of(picture.pixels, picture.mm_per_px(mm_per_px))
            self.busy_ns, self.strips = self.busy_ns + time.perf_counter_ns() - start_ns, self.strips + len(strips)
            self._add_boxes(defects_of(strips), [Defect(box.in_pixels(shape), 1, "") for box in board.boxes], shape)
            if not strips:
                self._add_row(board, board.has_defect, np.nan, [])
            elif board.has_defect and not board.boxes:
                self._add_row(board, True, *max((finding for _, _, finding in strips), key=lambda each: each.score))
            else:
                for top, bottom, finding in strips:
                    if (shown := board.boxes_in(top, bottom, shape)) is not None:
                        self._add_row(board, bool(shown), *finding)
        return self

    def _add_row(self, board: Board, has_defect: bool, score: float, defects: list[Defect]) -> None:
        self.true.append(has_defect)
        self.scores.append(score)
        self.folders.append(board.photo.label)
        self.kinds.append(max(defects, key=lambda each: each.confidence).kind if defects else "")

    def _add_boxes(self, found: list[Defect], labelled: list[Defect], shape: tuple[int, ...]) -> None:
        cover = np.zeros(shape[:2], bool)
        for x0, y0, x1, y1 in (map(round, each.box) for each in found):
            cover[y0:y1, x0:x1] = True
        self.photos, self.boxes, self.flagged = self.photos + 1, self.boxes + len(labelled), self.flagged + cover.mean()
        self.touched += sum(any(box.is_near(each, 0) for each in found) for box in labelled)
        self.false_boxes += sum(not any(box.is_near(each, 0) for box in labelled) for each in found)
