"""Objects for the virtual rig to show, free of any background."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.background import WHITE
from edge.photo_set import Photo, group_names
from edge.vision.backdrop import from_photo
from edge.vision.patches import MAX_PATCH_PX
from edge.vision.portrait import cover_of
from edge.vision.stills import find_in_photo

_MAX_SIZE_PX = 128
_MARGIN = 0.4  # of the object's size, for its shadow


@dataclass(frozen=True)
class Sprite:
    label: str
    colour: np.ndarray  # uint8 [h, w, BGR]
    cover: np.ndarray  # uint8 [h, w]: 255 where the object hides the belt
    shadow: np.ndarray  # uint8 [h, w]: how much of the belt's light it takes, of 255
    group: str | None = None  # sprites of one class and group are sides of one object


def yellowed(sprite: Sprite) -> Sprite:
    """Return a cherry as a variety that ripens yellow would show it: green gains most of the way to red."""
    colour = sprite.colour.copy()
    colour[..., 1] += (0.72 * cv2.subtract(colour[..., 2], colour[..., 1])).astype(np.uint8)
    return replace(sprite, colour=colour)


def cut_out(photo: np.ndarray, label: str) -> Sprite | None:
    """Return a photo's main object with its own shadow, as under the rig's lamp, or None if it has none."""
    finder, blobs = find_in_photo(photo)
    if not len(blobs):
        return None
    patch, background = finder.cut(blobs[:1], MAX_PATCH_PX, 1.0), from_photo(photo)
    box, cover = patch.box[0], cover_of(patch, 0, 1.0, np.zeros(2), photo.shape)
    # The outline runs through pixels that are partly paper, which must not come along.
    cover = cv2.GaussianBlur(cv2.erode(cover, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))), (0, 0), 0.6)
    if not cover.max() > 127:
        return None
    paper, lit = (cv2.resize(cells, background.size_px) for cells in (background.colour, background.corrected))
    colour = photo * (lit + 8) / (paper + 8)
    shadow = (1 - photo.sum(axis=2) / np.maximum(paper.sum(axis=2), WHITE / 2)) * (paper.mean() > WHITE / 2)
    margin = round(_MARGIN * (box[2:] - box[:2]).max())
    left, top = np.maximum(box[:2] - margin, 0)
    layers = np.dstack([colour, cover, 255 * shadow])[top : box[3] + margin, left : box[2] + margin].clip(0, 255)
    ramps = [np.minimum(np.arange(n), np.arange(n)[::-1]) / (margin / 3) for n in layers.shape[:2]]
    layers[..., 4] *= np.minimum.outer(*ramps).clip(0, 1)  # so that the shadow has no edge where the photo ends
    shrink = min(1, _MAX_SIZE_PX / np.sqrt(cover.sum() / 255))
    parts = (layers[..., index].round().astype(np.uint8) for index in (slice(3), 3, 4))
    skin, mask, shade = (cv2.resize(p, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA) for p in parts)
    return Sprite(label, skin, mask, shade)


def cut_out_all(photos: Sequence[Photo], group_by: str | None, pictures: Iterable[np.ndarray]) -> list[Sprite]:
    groups = group_names(photos, group_by) if group_by else [None] * len(photos)
    cut = ((cut_out(each, photo.label), group) for each, photo, group in zip(pictures, photos, groups, strict=True))
    return [replace(sprite, group=group) for sprite, group in cut if sprite]
