"""Finding objects against a known background, and cutting them out."""

from functools import cached_property

import numpy as np

from calibration.background import CELL_PX, Background
from calibration.tables import NO_STAINS, belt_table
from edge.cores import CORES, share
from edge.errors import SortbinError
from edge.vision.basins import hills_for
from edge.vision.belt import adapt, belt_of, gain
from edge.vision.blobs import BLOB, MIN_CELLS
from edge.vision.grid import grid_for, kinds_of, mark
from edge.vision.lighting import Lighting
from edge.vision.marks import absorb
from edge.vision.patches import SHARED_PATCH_PX, Patches, cut_patches, empty_patches, room_for
from edge.vision.sifting import find_blobs, keep_whole
from edge.vision.sizing import ANYTHING, Product, tally_for, usual_cells

MIN_FRAME_PX, MAX_FRAME_PX = 8, 8192
_NO_FRAME = np.empty((0, 0, 3), np.uint8)
_LIGHT_EVERY = 16  # frames
_SHARED_PX = 750_000  # of a frame, that are worth another core


def as_frame(image: np.ndarray) -> np.ndarray:
    """Check an image, and return it in the one memory layout that the kernels are compiled for."""
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        given = f"{image.dtype} of shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
        raise SortbinError(f"A frame must be a uint8 array of shape (height, width, 3) in BGR order, not {given}.")
    height, width, _ = image.shape
    if min(height, width) < MIN_FRAME_PX or max(height, width) > MAX_FRAME_PX:
        raise SortbinError(f"A picture must be {MIN_FRAME_PX} to {MAX_FRAME_PX} pixels a side, not {width}x{height}.")
    frame = np.ascontiguousarray(image).view()
    frame.flags.writeable = False
    return frame


class Finder:
    """Holds one camera's background. What `find` returns is valid until it is called again."""

    def __init__(self, background: Background, product: Product = ANYTHING) -> None:
        self.background = background
        self._belt = belt_of(background)
        self._size_px = background.size_px
        self._grid, self._hills = grid_for(*background.colour.shape[:2]), hills_for(background.size_px)
        self._every, self._kept = np.empty((2, len(self._grid.kinds) // MIN_CELLS), BLOB)
        self._rooms = dict[int, list[tuple[np.ndarray, np.ndarray, np.ndarray]]]()  # by patch size, one for each core
        self._frame = _NO_FRAME
        self._turn = 0
        self.expect(product)

    def expect(self, product: Product) -> None:
        """Split what touches into objects like this, and learn their size anew."""
        self._product, self._tally = product, tally_for(product)

    @property
    def usual_cells(self) -> float:
        """The area of an object, or 0 until some have been seen."""
        return usual_cells(self._tally)

    @cached_property
    def lighting(self) -> Lighting:
        return Lighting(self.background, self._belt)

    def ignore_stains(self, stain_percent: int, juice_percent: int) -> None:
        """And the belt's joint. See calibration.tables for the first limit, and edge.vision.stains for the second."""
        table = belt_table(round(self.background.noise), stain_percent).ravel()
        self._belt = self._belt._replace(table=table, juice_percent=juice_percent, has_joint=True)

    def find_all_under(self, percent: int) -> None:
        """Take whatever is darker than this share of the belt for an object, and never for a shadow."""
        self._belt = self._belt._replace(table=belt_table(round(self.background.noise), NO_STAINS, percent).ravel())

    def find(self, image: np.ndarray, splitting: bool = True) -> np.ndarray:
        """Return a BLOB row for each object, whole or cut by the frame's edge."""
        frame, belt, grid = as_frame(image), self._belt, self._grid
        if frame.shape[1::-1] != self._size_px:
            sizes = (*frame.shape[1::-1], *self._size_px)
            raise SortbinError("This frame is {}x{} but the background is {}x{}. They must match.".format(*sizes))
        self._frame = frame
        if is_marked := frame.size >= 6 * _SHARED_PX:  # else one call does it all
            least_rows = _SHARED_PX // CELL_PX // frame.shape[1]
            share(lambda _, *rows: mark(frame, belt, grid, *rows), len(belt.tints), least_rows)
        room = self._hills, self._every, self._kept
        return self._kept[: find_blobs(frame, belt, grid, is_marked, self._product, splitting, self._tally, *room)]

    def cut(self, blobs: np.ndarray, patch_px: int, mm_per_px: float | None) -> Patches:
        """Outline and resample some of the blobs that `find` last returned."""
        patches, nm_per_px = empty_patches(len(blobs), patch_px), round((mm_per_px or 0) * 1e6)

        if not (rooms := self._rooms.get(patch_px)):
            rooms = self._rooms[patch_px] = [room_for(patch_px) for _ in range(CORES)]

        def work(worker: int, first: int, end: int) -> None:
            cut_patches(self._frame, self._belt, self._grid, blobs, first, end, nm_per_px, *rooms[worker], patches)

        share(work, len(blobs), SHARED_PATCH_PX // patch_px**2 + 1)
        return patches

    def absorb(self, blobs: np.ndarray) -> None:
        """Make background of some of the blobs that `find` last returned."""
        absorb(self._frame, self._belt, self._grid, blobs)
        self._belt = self._belt._replace(has_seams=True)

    def adapt(self, seldom: bool = False) -> None:
        """Let the background follow the last frame a little. Then let go of it: its buffer may be a camera's."""
        self._turn += 1
        if not seldom or self._turn % 5 == 0:
            adapt(self._belt, self._frame, self._turn)
        if self._turn % (_LIGHT_EVERY * (4 if seldom else 1)) == 0:
            self.lighting.follow(self._frame, kinds_of(self._grid))
        else:
            self.lighting.carry_on()
        self._frame = _NO_FRAME

    def correction_at(self, x_px: int, y_px: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the factors that correct the colours at a place, and the corrected belt there."""
        row, column = y_px // CELL_PX, x_px // CELL_PX
        factors = np.array([gain(self._belt, row, column, channel) for channel in range(3)]) / 256
        return factors, self.background.corrected[row, column]

    @property
    def marked_share(self) -> float:
        """The share of the view that has come to differ from the clean belt."""
        lighting = self.lighting
        clean = lighting.first * lighting.light
        gaps = np.abs(self._belt.colour[lighting.cells] / 256 - clean).sum(axis=-1)
        return float(np.mean(gaps > 18 + 0.06 * clean.sum(axis=-1)))


def whole(blobs: np.ndarray) -> np.ndarray:
    """Return those that no edge of the frame cuts. This uses up `blobs`."""
    return blobs[: keep_whole(blobs)]
