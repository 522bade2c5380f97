"""Going through the labelled strips of some boards, one photo in memory at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge.surface.defects import Box
from edge.surface.strips import Levels, Strip, board_mask, tops_of
from edge.vision.finder import as_frame
from models.photos import read_board
from models.samples import Progress
from models.surface.boards import Board


class Piece(NamedTuple):
    """Some strips of one photo. If it has a defect, at least one of them shows it."""

    board: int
    has_defect: bool
    strips: list[np.ndarray]
    boxes: list[Box]  # if it is one strip, and they are known


@dataclass(frozen=True)
class Stock:
    boards: Sequence[Board]
    levels: Levels
    strip_px: int
    progress: Progress

    def strip(self, pixels: np.ndarray) -> Strip:
        return Strip(as_frame(pixels), board_mask(pixels, self.levels))

    def pieces(self, doing: str) -> Iterator[Piece]:
        for index, board in enumerate(self.progress(self.boards, doing)):
            pixels = read_board(board.photo.path).pixels
            strips = {top: pixels[top : top + self.strip_px] for top in tops_of(len(pixels), self.strip_px)}
            if board.has_defect and not board.boxes:
                yield Piece(index, True, list(strips.values()), [])
                continue
            for top, strip in strips.items():
                if (boxes := board.boxes_in(top, top + len(strip), pixels.shape)) is not None:
                    yield Piece(index, bool(boxes), [strip], boxes)
