"""The labelled objects in one photo: its main one, a trayful, or those in its boxes."""

from typing import NamedTuple

import numpy as np

from edge.inference.model import UsualSize
from edge.photo_set import Box, Photo
from edge.vision.finder import Finder, as_frame, find_in_photo
from edge.vision.patches import MIN_PATCH_PX, Patches, empty_patches
from edge.vision.portrait import portrait

_SMALLEST, _LARGEST = 0.4, 1.75  # of a tray's usual area; beyond are crumbs, and clumps that could not be parted
_SURE_OVERLAP, _LEAST_OVERLAP = 0.6, 0.4
_MOST_PIECES, _JOIN = 6, np.array([-4, -4, 4, 4])


class Sighting(NamedTuple):
    label: str
    pixels: np.ndarray  # the photo, or a part of it
    finder: Finder
    blob: np.ndarray  # one row, or none if the object was not found
    is_alone: bool = False
    corner: tuple[int, int] = (0, 0)  # of `pixels` in the photo

    def cut(self, patch_px: int, mm_per_px: float | None) -> Patches:
        return self.finder.cut(self.blob, patch_px, mm_per_px) if len(self.blob) else empty_patches(0, patch_px)

    def alone(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a picture that shows no other object, and this one's box in it."""
        if self.is_alone:
            return self.pixels, self.cut(MIN_PATCH_PX, 1.0).box[0]
        patch = self.cut(4 * MIN_PATCH_PX, 1.0)
        picture, size = portrait(self.pixels, self.finder, patch, 0, 1.0), patch.box[0, 2:] - patch.box[0, :2]
        corner = (picture.shape[1::-1] - size) // 2
        return picture, np.concatenate([corner, corner + size])


def main_object(pixels: np.ndarray, label: str = "") -> Sighting:
    finder, blobs = find_in_photo(pixels)
    return Sighting(label, pixels, finder, blobs[:1], is_alone=True)


def sightings_in(photo: Photo, pixels: np.ndarray) -> list[Sighting]:
    finder, blobs = find_in_photo(pixels)
    if photo.boxes:
        ways = (finder, blobs), find_in_photo(pixels, rounded=True)
        return [_boxed(box, pixels, ways) for box in photo.boxes]
    if not _is_trayful(blobs, pixels.shape):
        return [Sighting(photo.label, pixels, finder, blobs[:1], is_alone=True)]
    smaller = blobs[len(blobs) // 3 :]  # the largest may be clumps
    if UsualSize.of(UsualSize.measure(finder.cut(smaller, 2 * MIN_PATCH_PX, 1.0), 1.0)).rounded:
        finder, blobs = find_in_photo(pixels, rounded=True)
    usual = np.median(blobs["cells"])
    single = blobs[(blobs["cells"] > _SMALLEST * usual) & (blobs["cells"] < _LARGEST * usual)]
    single = np.sort(single, order=["y_px", "x_px"])
    return [Sighting(photo.label, pixels, finder, single[n : n + 1]) for n in range(max(len(single), 1))]


def _is_trayful(blobs: np.ndarray, shape: tuple[int, ...]) -> bool:
    """One that is larger than all the rest, or in the middle with one beside it, is what was photographed."""
    if len(blobs) < 2 or blobs["cells"][0] > 0.62 * blobs["cells"].sum():
        return False
    boxes, first = np.column_stack([blobs[key] for key in ("x0", "y0", "x1", "y1")]), blobs[0]
    if len(blobs) <= _MOST_PIECES and all(np.count_nonzero(overlaps(boxes, box + _JOIN)) > 1 for box in boxes):
        return False  # the pieces of one, such as a compound leaf
    return len(blobs) > 2 or not (first["x0"] < shape[1] / 2 < first["x1"] and first["y0"] < shape[0] / 2 < first["y1"])


def overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return the intersection over the union."""
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    return shared / ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod() - shared)


def _best_in(edges: np.ndarray, ways: tuple[tuple[Finder, np.ndarray], ...]) -> tuple[float, Finder, np.ndarray]:
    found = [(0.0, ways[0][0], ways[0][1][:0])]
    for finder, blobs in ways:
        shares = overlaps(np.column_stack([blobs[key] for key in ("x0", "y0", "x1", "y1")]), edges)
        found += [(float(shares[n]), finder, blobs[n : n + 1]) for n in np.argsort(shares)[-1:]]
    return max(found, key=lambda each: each[0])


def _boxed(box: Box, pixels: np.ndarray, ways: tuple[tuple[Finder, np.ndarray], ...]) -> Sighting:
    """Where the photo as a whole does not give the object, its surroundings alone may."""
    edges = np.array(box.in_pixels(pixels.shape))
    share, finder, blob = _best_in(edges, ways)
    margin = max(0.3 * (edges[2:] - edges[:2]).max(), 8)
    left, top, right, bottom = (edges + margin * np.array([-1, -1, 1, 1])).clip(0).round().astype(int).tolist()
    if share < _SURE_OVERLAP and min((part := pixels[top:bottom, left:right]).shape[:2]) >= 8:
        part = as_frame(part)
        near = _best_in(edges - (left, top, left, top), (find_in_photo(part), find_in_photo(part, rounded=True)))
        if near[0] > max(share, _LEAST_OVERLAP):
            return Sighting(box.label, part, *near[1:], corner=(left, top))
    return Sighting(box.label, pixels, finder, blob[: int(share > _LEAST_OVERLAP)])
