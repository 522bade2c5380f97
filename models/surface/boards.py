"""Photos of a surface: in a folder for each class, with boxes, or all clear."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.errors import SortbinError
from edge.photo_set import Box, Photo, list_photos, pictures_in, pictures_under, refuse_split
from edge.sorting.routing import known_classes
from edge.surface.defects import Box as Edges
from edge.surface.strips import Levels, sampled
from models.labels import find_boxes
from models.photos import read_board

CLEAR_NAME, DEFECT_NAME = "clear", "defect"

_CLEAR_NAMES = (CLEAR_NAME, "good", "ok", "sound", "clean", "normal", "bueno", "limpio")
_LEVEL_PHOTOS = 100
_ENOUGH_PX, _ENOUGH_SHARE = 24, 0.4  # of a box's length, for a strip to show that defect


@dataclass(frozen=True)
class Board:
    photo: Photo
    has_defect: bool
    boxes: tuple[Box, ...] = ()

    def boxes_in(self, top: int, bottom: int, shape: tuple[int, ...]) -> list[Edges] | None:
        """Return the boxes that a strip shows, in its own pixels; or None if it has only slivers, and so no label."""
        shown, touched = [], False
        for x0, y0, x1, y1 in (box.in_pixels(shape) for box in self.boxes):
            overlap = min(y1, bottom) - max(y0, top)
            touched |= overlap > 0
            shown += [(x0, y0 - top, x1, y1 - top)] * (overlap >= min(_ENOUGH_PX, _ENOUGH_SHARE * (y1 - y0)))
        return None if touched and not shown else shown


def list_boards(folder: Path, keep: Sequence[str], known: Sequence[str] = ()) -> list[Board]:
    """`keep` names the clear folders, and `known` a model's classes. Photos with no labels at all are clear."""
    refuse_split(folder)
    paths = pictures_under(folder)
    boxes = find_boxes(folder, paths)
    if pictures_in(folder) or (boxes and (folder / "images").is_dir()):
        if not boxes and len(paths) > len(pictures_in(folder)):
            raise SortbinError(f"{folder} has photos both in class folders and outside them. Move each into one.")
        all_bad = not boxes and folder.resolve().name.casefold() in (
            DEFECT_NAME,
            *(name.casefold() for name in known[1:]),
        )
        names = [DEFECT_NAME if all_bad or boxes.get(path) else CLEAR_NAME for path in paths]
        return [
            Board(Photo(p, name), name == DEFECT_NAME, boxes.get(p, ())) for p, name in zip(paths, names, strict=True)
        ]
    photos = list_photos(folder)
    labels = sorted({photo.label for photo in photos})
    usual = [name.casefold() for name in (*known[:1], *_CLEAR_NAMES)]
    clear = known_classes(keep, labels, "--keep names") or [name for name in labels if name.casefold() in usual]
    if not clear and not boxes and not set(labels) <= set(known):
        raise SortbinError(f"Which of {', '.join(labels)} has no defects? Rename it 'clear', or train with --keep.")
    return [
        Board(
            each,
            bool(boxes.get(each.path)) or bool((clear or not boxes) and each.label not in clear),
            boxes.get(each.path, ()),
        )
        for each in photos
    ]


def classes_of(boards: Sequence[Board]) -> tuple[str, str]:
    """A folder gives its name to the clear or the defect class, if it is the only one of that."""
    clear, defect = ({each.photo.label for each in boards if each.has_defect == bad} for bad in (False, True))
    if clear & defect:
        return CLEAR_NAME, DEFECT_NAME
    names = min(clear) if len(clear) == 1 else CLEAR_NAME, min(defect) if len(defect) == 1 else DEFECT_NAME
    return names if names[0].casefold() != names[1].casefold() else (CLEAR_NAME, DEFECT_NAME)


def levels_of(boards: Sequence[Board]) -> Levels:
    """Belt is what lies at the sides of the photos, if that is much darker or lighter than their middles."""
    rows = []
    for board in boards[:: len(boards) // _LEVEL_PHOTOS + 1]:
        lanes = np.median(sampled(read_board(board.photo.path).pixels), axis=0) + 8
        side, quarter = len(lanes) // 60 + 1, len(lanes) // 4
        middle, sides = (
            np.median(lanes[quarter : len(lanes) - quarter]),
            np.median([lanes[:side], lanes[-side:]], axis=1),
        )
        unlike = sides[np.abs(np.log(sides / middle)) > np.log(1.35)]
        steepest = np.abs(np.log(lanes[4:] / lanes[:-4])).max(initial=0)  # a lens dims the sides too, but gently
        is_edge = len(unlike) and steepest > 0.5 * abs(np.log(unlike.mean() / middle))
        rows.append((middle - 8, unlike.mean() - 8 if is_edge else np.nan))
    middles, belts = np.array(rows).T
    belt = round(float(np.nanmedian(belts)), 1) if np.isfinite(belts).mean() > 0.25 else None
    return Levels(round(float(np.median(middles)), 1), belt)
