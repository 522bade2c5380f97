"""Cutting a picture into strips, and telling the board in each from the belt."""

from typing import Annotated, NamedTuple

import cv2
import numpy as np
from msgspec import Meta, Struct

MIN_STRIP_PX, MAX_STRIP_PX = 32, 1024
MASK_PX = 4  # a mask has an entry for each square of this side

_BLACK = 3  # levels
_SPLINTER, _RIM = np.ones((3, 5), np.uint8), np.ones((5, 5), np.uint8)
_CRACK = 6  # entries of a mask; a gap across the board that is under twice this is a crack
_SLANT, _INNER_PX = 16, 10
_LEAST_BOARD = 48  # entries of a mask

Level = Annotated[float, Meta(ge=0, le=255)]


class Strip(NamedTuple):
    pixels: np.ndarray  # uint8 [rows, columns, BGR]
    mask: np.ndarray  # uint8: 1 where the board is to be judged


class Levels(Struct, frozen=True, forbid_unknown_fields=True):
    """How bright the green channel usually is."""

    board: Level
    belt: Level | None  # None if the board fills the view

    @property
    def edge(self) -> float:
        """Nearer to the darker of the two, since light varies by a factor. An unseen belt is taken to be dark."""
        return self.board / 4 if self.belt is None else (max(self.belt, 8) * max(self.board, 8)) ** 0.5

    def are_board(self, green: np.ndarray) -> np.ndarray:
        return green > self.edge if (self.belt or 0) < self.board else green < self.edge


def sampled(pixels: np.ndarray) -> np.ndarray:
    """Return the green of one pixel for each entry of a mask."""
    return np.ascontiguousarray(pixels[MASK_PX // 2 :: MASK_PX, MASK_PX // 2 :: MASK_PX, 1])


def board_mask(pixels: np.ndarray, levels: Levels) -> np.ndarray:
    """A board is convex, so a knot on its edge is part of it, however like the belt it looks. Its rim is left out."""
    green = cv2.blur(sampled(pixels), (3, 3))
    alike = levels.are_board(green).view(np.uint8)
    reach = max(
        green.shape[1] // 12, _CRACK
    )  # either way. Without a margin, closing would carry on to the picture's side.
    solid = cv2.morphologyEx(alike, cv2.MORPH_OPEN, _SPLINTER)
    wider = cv2.copyMakeBorder(solid, _CRACK, _CRACK, reach, reach, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(wider, cv2.MORPH_CLOSE, np.ones((2 * _CRACK - 1, 2 * reach - 1), np.uint8))
    found = np.ascontiguousarray(closed[_CRACK:-_CRACK, reach:-reach])
    mask = np.zeros_like(green)
    for outline in cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(outline) >= _LEAST_BOARD:
            cv2.fillConvexPoly(mask, cv2.convexHull(outline), (1,))
    for picture, lines in ((pixels, mask), (pixels.swapaxes(0, 1), mask.T)):
        for end, inner in ((0, min(_INNER_PX, len(picture) - 1)), (-1, max(-1 - _INNER_PX, -len(picture)))):
            if lines[end].any():
                _trim_end(lines[end], picture[[end, inner], MASK_PX // 2 :: MASK_PX, 1], levels)
    return cv2.erode(mask, _RIM)


def _trim_end(line: np.ndarray, rows: np.ndarray, levels: Levels) -> None:
    """Clear a mask's last line where the board ends within it. `rows` are the picture's last, and one further in."""
    last, inner = rows + np.float32(8)
    beltward = inner > 1.3 * last if (levels.belt or 0) < levels.board else last > 1.15 * inner
    places = np.flatnonzero(line)
    if beltward[places].mean() > 0.8:
        line[:] = 0
    for order in (places, places[::-1]):  # an end that is not square leaves belt in one corner
        if (run := int(levels.are_board(rows[0, order]).argmax())) >= _SLANT:
            line[order[:run]] = 0


def has_stripes(pixels: np.ndarray, levels: Levels) -> bool:
    """Say whether some rows were lost in capture: they are blacker than any belt, in a picture that is lit."""
    blackest = _BLACK if levels.belt is None else min(_BLACK, levels.belt / 2 - 1)
    green = pixels[:, :: max(pixels.shape[1] // 32, 1), 1]
    rows = green.sum(axis=1, dtype=np.int32) / green.shape[1]
    is_torn = blackest > 0 and (green <= min(blackest, 1)).mean(axis=1).max() > 0.25  # part of a row
    return bool((rows.min() <= blackest or is_torn) and rows.max() > levels.board / 4)


def is_too_dark(pixels: np.ndarray, levels: Levels) -> bool:
    """Say whether a picture is neither lit board nor lit belt. A board in poor light would pass for belt."""
    green = np.sort(pixels[:: len(pixels) // 12 + 1, :: pixels.shape[1] // 24 + 1, 1], axis=None)
    bright, belt = green[len(green) * 7 // 8], levels.belt or 0
    if belt > levels.board:
        return bool(bright < levels.board / 2)
    is_unlike_belt = green[len(green) // 24] < belt / 4 or bright > (belt + levels.edge) / 2
    return bool(bright < max(belt / 3, 1) or (is_unlike_belt and bright < levels.board / 2.5))


def tops_of(height_px: int, strip_px: int) -> list[int]:
    """Return where the strips of a picture begin. The last overlaps the one before, unless next to nothing is left."""
    last = max(height_px - strip_px, 0)
    return [*range(0, last + 1, strip_px), *([last] if last % strip_px > MASK_PX else [])]
