"""One object of a frame as a picture of its own."""

import cv2
import numpy as np

from edge.vision.finder import Finder
from edge.vision.patches import RADIUS, Patches


def outline_px(patches: Patches, row: int, mm_per_px: float) -> np.ndarray:
    """Return an object's outline in its frame."""
    box, outline = patches.box[row], patches.outline[row] * (patches.radius_um[row] / 1000 / mm_per_px / RADIUS)
    return outline + (box[:2] + box[2:] - outline.min(axis=0) - outline.max(axis=0)) / 2


def cover_of(patches: Patches, row: int, mm_per_px: float, corner_px: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return a mask, 255 inside an object's outline, of the part of its frame that begins at `corner_px`."""
    outline = outline_px(patches, row, mm_per_px) - corner_px
    cover: np.ndarray = np.zeros(shape[:2], np.uint8)
    return cv2.fillPoly(cover, [np.rint((outline - 0.5) * 16).astype(np.int32)], (255,), cv2.LINE_8, 4)


def portrait(frame: np.ndarray, finder: Finder, patches: Patches, row: int, mm_per_px: float) -> np.ndarray:
    """Return an object at full size, in corrected colour, alone on a plain belt: a photo to train on."""
    box = patches.box[row]
    part = frame[box[1] : box[3], box[0] : box[2]]
    gains, belt = finder.correction_at(*((box[:2] + box[2:]) // 2).tolist())
    picture = cv2.transform(part, np.diag(gains))
    picture[cover_of(patches, row, mm_per_px, box[:2], part.shape) == 0] = belt = belt.clip(0, 255).round()
    margin = max(part.shape) // 3 + 8
    return cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=belt.tolist())
