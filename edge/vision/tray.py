"""The floor of a tray in a photo: where it ends, and its colour under all that lies on it."""

from typing import NamedTuple

import cv2
import numpy as np

from calibration.background import CELL_PX, Background, cells_of, corrected_of
from edge.vision.backdrop import noise_of

_SQUARE = np.ones((3, 3), np.uint8)
_LEAST_VIEW, _LEAST_BARE = 0.3, 0.25  # of the photo that is floor, and of the floor that shows
_BOXY = 0.87  # an ellipse fills 0.79 of its rectangle
_LEANING, _SLIVER = 0.8, 0.45  # of an object's radius
_FEW, _MANY = 3, 8  # things that must lie on a square floor, and on a round one
_SURELY_DARK, _NO_SHADOW = 1.4, 2.0  # times the step that tells floor from things: if they are grey, and if not
_GREY_SHARE = 0.06


class Tray(NamedTuple):
    pixels: np.ndarray  # the photo, with floor painted over all that is outside the tray
    background: Background
    dark_percent: int  # of the floor: what is darker is no shadow
    inland: np.ndarray  # float32: each cell's distance in pixels from the rim

    def depths_px(self, blobs: np.ndarray) -> np.ndarray:
        """Return how far each blob's centre is from the rim."""
        return self.inland[self._cells_of(blobs)]

    def _cells_of(self, blobs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = blobs["y_px"].astype(int) // CELL_PX, blobs["x_px"].astype(int) // CELL_PX
        return rows.clip(0, len(self.inland) - 1), columns.clip(0, self.inland.shape[1] - 1)

    def uncover(self, photo: np.ndarray, blobs: np.ndarray, radius_px: float) -> None:
        """An object that leans on the rim hides part of it. Take the paint off where the rest of it must be."""
        shown, slopes = np.zeros(photo.shape[:2], np.uint8), np.gradient(cv2.blur(self.inland, (5, 5)))
        depths = self.depths_px(blobs)
        is_object = (blobs["cells"] * CELL_PX**2 > 0.8 * radius_px**2) & (blobs["aspect"] < 3)
        leaning = blobs[is_object & (depths > 0.2 * radius_px) & (depths < _LEANING * radius_px)]
        for blob, *cell in zip(leaning, *self._cells_of(leaning), strict=True):
            inward = np.array([slopes[1][*cell], slopes[0][*cell]])
            way = inward / max(np.hypot(*inward), 1) * (1.2 * self.inland[*cell] - 0.9 * radius_px)
            centre = round(blob["x_px"] + way[0]), round(blob["y_px"] + way[1])
            cv2.circle(shown, centre, round(0.9 * radius_px), (1,), cv2.FILLED)
        cv2.copyTo(photo, shown, self.pixels)


def tray_in(photo: np.ndarray) -> Tray | None:
    """A floor is the smoothest surface in the middle of the photo. It is convex, so its hull leaves out the rim."""
    cells = cells_of(photo)
    rows, columns, _ = cells.shape
    middle = cells[rows // 8 : rows - rows // 8, columns // 8 : columns - columns // 8]
    roughness = _most(cv2.morphologyEx(middle, cv2.MORPH_GRADIENT, _SQUARE))[::2, ::2]
    main = np.median(middle[::2, ::2][roughness <= np.quantile(roughness, 0.3)], axis=0).astype(np.float32)
    seen, floor, inside = (
        cells.astype(np.float32),
        np.tile(main, (rows, columns, 1)),
        np.ones((rows, columns), np.uint8),
    )
    for _ in range(2):
        gaps = cv2.convertScaleAbs(_most(cv2.absdiff(seen, floor) / np.maximum(floor, 100)), alpha=255)
        step = max(cv2.threshold(gaps[inside > 0], 0, 1, cv2.THRESH_OTSU)[0], 24)
        bare = (gaps <= step).astype(np.uint8)
        shores = cv2.findContours(
            cv2.morphologyEx(bare, cv2.MORPH_OPEN, _SQUARE[1:, 1:]), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )[0]
        if not shores:
            return None
        hull = cv2.convexHull(max(shores, key=cv2.contourArea))
        cv2.fillConvexPoly(inside := np.zeros_like(bare), hull, (1,))
        if not _is_tray(hull, inside, bare):
            return None
        floor = _filled_in(seen, cv2.erode(bare & inside, _SQUARE).astype(np.float32), floor)
    size_px = photo.shape[1], len(photo)
    pixels = cv2.resize(cv2.convertScaleAbs(floor), size_px)
    inside &= ~_slivers(inside, bare)
    cv2.copyTo(photo, cv2.resize(inside, size_px), pixels)
    background = Background(floor, corrected_of(floor, main), noise_of(photo), size_px, is_smooth=True)
    own = (seen / np.maximum(floor, 1))[cv2.erode(inside & ~bare, _SQUARE) > 0]
    is_grey = (np.ptp(own, axis=1) < 0.07) & (own.mean(axis=1) > 0.21)
    steps = _SURELY_DARK if is_grey.sum() > _GREY_SHARE * len(own) else _NO_SHADOW
    dark_percent = round(100 - steps * step / 2.55) if main.mean() > 100 else 0
    return Tray(pixels, background, dark_percent, CELL_PX * (_distances(inside).clip(max=rows + columns) - 0.5))


def _distances(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(mask, cv2.DIST_L2, 5)


def _slivers(inside: np.ndarray, bare: np.ndarray) -> np.ndarray:
    """Return the strips of rim that a hull takes in where the rim bends. They are thinner than any object."""
    heights = _distances(inside & ~bare)
    thin = _SLIVER * np.quantile(heights[heights > 0], 0.93)
    is_thick = _distances((heights <= thin).astype(np.uint8)) <= thin + 1
    return ((heights > 0) & ~is_thick & (_distances(inside) < 3 * thin)).astype(np.uint8)


def _most(channels: np.ndarray) -> np.ndarray:
    return np.maximum(np.maximum(channels[..., 0], channels[..., 1]), channels[..., 2])


def _is_tray(hull: np.ndarray, inside: np.ndarray, bare: np.ndarray) -> bool:
    """And not one large object with spots."""
    area, (width, height) = cv2.contourArea(hull), cv2.minAreaRect(hull)[1]
    if area < _LEAST_VIEW * inside.size or np.count_nonzero(bare & inside) < _LEAST_BARE * area:
        return False
    things = cv2.connectedComponentsWithStats(cv2.erode(inside & ~bare, _SQUARE))[0] - 1
    return things >= (_FEW if area > _BOXY * width * height else _MANY)


def _filled_in(seen: np.ndarray, weights: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Average the bare floor round each cell: from afar where none is near."""
    bare = seen * weights[..., None]
    for parts in (8, 40):
        window = (max(weights.shape) // parts * 2 + 1,) * 2
        guess = (cv2.blur(bare, window) + 0.02 * guess) / (cv2.blur(weights, window)[..., None] + 0.02)
    return guess
