"""The labelled objects in one photo: its main one, a trayful, or those in its boxes."""

from typing import NamedTuple

import numpy as np

from calibration.background import CELL_PX, Background, cells_of
from edge.inference.model import UsualSize
from edge.photo_set import Photo
from edge.vision.finder import Finder
from edge.vision.patches import MIN_PATCH_PX, Patches, empty_patches
from edge.vision.portrait import portrait
from edge.vision.sizing import ANYTHING, ROUNDED
from edge.vision.stills import MOST_OF_ALL, find_in_photo

_SMALLEST, _LARGEST = 0.4, 1.75  # of a tray's usual area; beyond are crumbs, and clumps that could not be parted
_SURE_OVERLAP, _LEAST_OVERLAP = 0.68, 0.4
_BOX_REACH = 1.3  # of a box with rounded corners, to the fourth power
_MOST_PIECES, _JOIN = 6, np.array([-4, -4, 4, 4])

Ways = tuple[tuple[Finder, np.ndarray], ...]  # of finding objects, each with its blobs


class Sighting(NamedTuple):
    label: str
    pixels: np.ndarray  # the photo, or a part of it
    finder: Finder
    blob: np.ndarray  # one row, or none if the object was not found
    is_alone: bool = False
    corner: tuple[int, int] = (0, 0)  # of `pixels` in the photo
    clumped: int = 0  # about how many objects of its tray were left out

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
        ways = (finder, blobs), find_in_photo(pixels, ROUNDED)
        boxes = np.array([box.in_pixels(pixels.shape) for box in photo.boxes])
        return [_boxed(index, boxes, label, pixels, ways) for index, label in enumerate(photo.labels)]
    if not _is_trayful(blobs, pixels.shape):
        return [Sighting(photo.label, pixels, finder, blobs[:1], is_alone=True)]
    smaller = blobs[len(blobs) // 3 :]  # the largest may be clumps
    sizes = UsualSize.measure(finder.cut(smaller, 2 * MIN_PATCH_PX, 1.0), 1.0)
    if np.median(sizes[:, 2]) > 0.93:
        finder, blobs = find_in_photo(pixels, ROUNDED._replace(aspect=UsualSize.of(sizes).product().aspect))
    usual = np.median(blobs["cells"])
    single = blobs[(blobs["cells"] > _SMALLEST * usual) & (blobs["cells"] < _LARGEST * usual)]
    single = np.sort(single, order=["y_px", "x_px"])
    clumped = round(blobs["cells"][blobs["cells"] >= _LARGEST * usual].sum() / usual)
    return [
        Sighting(photo.label, pixels, finder, single[n : n + 1], clumped=clumped) for n in range(max(len(single), 1))
    ]


def _is_trayful(blobs: np.ndarray, shape: tuple[int, ...]) -> bool:
    """One that is larger than all the rest, or in the middle with one beside it, is what was photographed."""
    if len(blobs) < 2 or blobs["cells"][0] > MOST_OF_ALL * blobs["cells"].sum():
        return False
    boxes, first = np.column_stack([blobs[key] for key in ("x0", "y0", "x1", "y1")]), blobs[0]
    if len(blobs) <= _MOST_PIECES and all(np.count_nonzero(overlaps(boxes, box + _JOIN)) > 1 for box in boxes):
        return False  # the pieces of one, such as a compound leaf
    return len(blobs) > 2 or not (first["x0"] < shape[1] / 2 < first["x1"] and first["y0"] < shape[0] / 2 < first["y1"])


def overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return the intersection over the union."""
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    return shared / ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod() - shared)


def _best_in(edges: np.ndarray, ways: Ways) -> tuple[float, Finder, np.ndarray]:
    found = [(0.0, ways[0][0], ways[0][1][:0])]
    for finder, blobs in ways:
        shares = overlaps(np.column_stack([blobs[key] for key in ("x0", "y0", "x1", "y1")]), edges)
        found += [(float(shares[n]), finder, blobs[n : n + 1]) for n in np.argsort(shares)[-1:]]
    return max(found, key=lambda each: each[0])


def _boxed(index: int, boxes: np.ndarray, label: str, pixels: np.ndarray, ways: Ways) -> Sighting:
    """Where the photo as a whole does not give the object, all is painted out that its box does not claim."""
    edges, background = boxes[index], ways[0][0].background
    share, finder, blob = _best_in(edges, ways)
    margin = max(0.3 * (edges[2:] - edges[:2]).max(), 8)
    left, top, right, bottom = (edges + margin * np.array([-1, -1, 1, 1])).clip(0).round().astype(int).tolist()
    if share < _SURE_OVERLAP and min((part := pixels[top:bottom, left:right].copy()).shape[:2]) >= 8:
        y, x = np.ogrid[top + 0.5 : top + len(part), left + 0.5 : left + part.shape[1]]
        near = [edges, *boxes[overlaps(boxes, edges) > 0]]
        reach = [((2 * x - x0 - x1) / (x1 - x0)) ** 4 + ((2 * y - y0 - y1) / (y1 - y0)) ** 4 for x0, y0, x1, y1 in near]
        cell = np.s_[top // CELL_PX, left // CELL_PX]
        part[(reach[0] > _BOX_REACH) | (reach[0] > np.min(reach, axis=0))] = background.colour[cell].round()
        plain = (
            np.broadcast_to(each[cell], cells_of(part).shape) for each in (background.colour, background.corrected)
        )
        belt = Background(next(plain), next(plain), background.noise, (part.shape[1], len(part)))
        finders = [Finder(belt, product) for product in (ROUNDED, ANYTHING)]
        own = _best_in(edges - (left, top, left, top), tuple((each, each.find(part)) for each in finders))
        if own[0] > max(share, _LEAST_OVERLAP):
            return Sighting(label, part, *own[1:], corner=(left, top))
    return Sighting(label, pixels, finder, blob[: int(share > _LEAST_OVERLAP)])
