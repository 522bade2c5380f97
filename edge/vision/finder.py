"""Finding objects against a known background, and cutting them out."""

from functools import cached_property

import numpy as np

from calibration.background import CELL_PX, Background
from calibration.tables import belt_table
from edge.errors import SortbinError
from edge.vision.backdrop import from_photo
from edge.vision.belt import FAINT, adapt, belt_of, gain
from edge.vision.blobs import BLOB, MAX_BLOBS, MIN_CELLS, find_blobs
from edge.vision.grid import grid_for, kinds_of
from edge.vision.lighting import Lighting
from edge.vision.marks import absorb
from edge.vision.outline import MAX_CORNERS
from edge.vision.patches import Patches, cut_patches, empty_patches

MIN_FRAME_PX, MAX_FRAME_PX = 8, 8192
_NO_FRAME = np.empty((0, 0, 3), np.uint8)
_LIGHT_EVERY = 16  # frames
_DUST_SHARE = 0.05  # of the usual object in a photo: the median by area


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
    """Holds one camera's background. What `find` returns is valid until it is called again.

    Objects that touch are parted only if the product is `rounded`, since a lobed one has necks of its own.
    """

    def __init__(self, background: Background, rounded: bool = False) -> None:
        self.rounded, self.background = rounded, background
        self._belt = belt_of(background)
        self._size_px = background.size_px
        self._grid = grid_for(*background.colour.shape[:2])
        self._every, self._kept = np.empty((2, min(MAX_BLOBS, len(self._grid.kinds) // MIN_CELLS)), BLOB)
        self._corners = np.empty((MAX_CORNERS, 2), np.int32)
        self._frame = _NO_FRAME
        self._turn = 0

    @cached_property
    def lighting(self) -> Lighting:
        return Lighting(self.background, self._belt)

    def ignore_stains(self, stain_percent: int, juice_percent: int) -> None:
        """And the belt's joint. See calibration.tables for the first limit, and edge.vision.stains for the second."""
        table = belt_table(round(self.background.noise), stain_percent).ravel()
        self._belt = self._belt._replace(table=table, juice_percent=juice_percent, has_joint=True)

    def find(self, image: np.ndarray) -> np.ndarray:
        """Return a BLOB row for each object, whole or cut by the frame's edge."""
        frame = as_frame(image)
        if frame.shape[1::-1] != self._size_px:
            sizes = (*frame.shape[1::-1], *self._size_px)
            raise SortbinError("This frame is {}x{} but the background is {}x{}. They must match.".format(*sizes))
        self._frame = frame
        return self._kept[: find_blobs(frame, self._belt, self._grid, self.rounded, self._every, self._kept)]

    def cut(self, blobs: np.ndarray, patch_px: int, mm_per_px: float | None) -> Patches:
        """Outline and resample some of the blobs that `find` last returned."""
        patches, filled = empty_patches(len(blobs), patch_px), np.empty((patch_px, patch_px), np.uint8)
        nm_per_px = round((mm_per_px or 0) * 1e6)
        cut_patches(self._frame, self._belt, self._grid, blobs, nm_per_px, self._corners, filled, patches)
        return patches

    def absorb(self, blobs: np.ndarray) -> None:
        """Make background of some of the blobs that `find` last returned."""
        absorb(self._frame, self._belt, self._grid, blobs)
        self._belt = self._belt._replace(has_seams=True)

    def adapt(self) -> None:
        """Let the background follow the last frame a little. Then let go of it: its buffer may be a camera's."""
        self._turn += 1
        adapt(self._belt, self._frame, self._turn)
        if self._turn % _LIGHT_EVERY == 0:
            self.lighting.follow(self._frame, kinds_of(self._grid) > FAINT)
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
    return blobs[~(blobs["cut_x"] | blobs["cut_y"])]


def find_in_photo(photo: np.ndarray, rounded: bool = False) -> tuple[Finder, np.ndarray]:
    """Find the objects of a picture that comes with no empty frame, largest first.

    People crop tightly, so an object may touch the edge if it is central or the largest. Dust is left out.
    """
    finder = Finder(from_photo(as_frame(photo)), rounded)
    blobs = finder.find(photo)
    if len(blobs) == 1 and not (blobs[0]["cut_x"] or blobs[0]["cut_y"]):
        return finder, blobs
    height, width, _ = photo.shape
    central = (abs(blobs["x_px"] / width - 0.5) < 0.2) & (abs(blobs["y_px"] / height - 0.5) < 0.2)
    box_width, box_height = blobs["x1"] - blobs["x0"], blobs["y1"] - blobs["y0"]
    largest = (blobs["cells"] == blobs["cells"].max(initial=0)) & (box_width < width) & (box_height < height)
    compact = blobs["width_px"] * blobs["height_px"] < 1.5 * box_width * box_height  # unlike the rim of a tray
    blobs = blobs[~(blobs["cut_x"] | blobs["cut_y"]) | ((central | largest) & compact)]
    blobs = blobs[np.argsort(-blobs["cells"], kind="stable")]
    usual = blobs["cells"][2 * np.cumsum(blobs["cells"]) >= blobs["cells"].sum()].max(initial=0)
    return finder, blobs[blobs["cells"] >= _DUST_SHARE * usual]
