"""From labelled photos to rows of features, one photo in memory at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.inference.model import UsualSize
from edge.photo_set import Photo
from edge.teaching.variations import jitter, relight
from edge.vision.features import NOISE_OF, Measurer
from edge.vision.finder import find_in_photo
from edge.vision.fixed import ONE
from edge.vision.patches import Patches, join_patches
from models.augment import vary
from models.photos import Picture, read_photo

Progress = Callable[[Sequence, str], Iterable]  # wraps work to be done, with a word for it


def no_progress(work: Sequence, _: str) -> Iterable:
    return work


@dataclass(frozen=True)
class Scale:
    mm_per_px: float | None = None
    offset_mm: float = 0.0  # added to an object's greatest width


@dataclass(frozen=True)
class Samples:
    names: tuple[str, ...]
    features: np.ndarray  # int32 [rows, names]
    photo: np.ndarray  # which photo each row came from; one with no object has none
    original: np.ndarray  # false for an augmented copy
    sizes: np.ndarray  # [originals, the fields of UsualSize]


def main_object(pixels: np.ndarray, patch_px: int, mm_per_px: float | None) -> Patches:
    """Return the patch of the largest object, or no rows."""
    finder, blobs = find_in_photo(pixels)
    return finder.cut(blobs[:1], patch_px, mm_per_px)


def patch_of(picture: Picture, patch_px: int, scale: Scale) -> Patches:
    return main_object(picture.pixels, patch_px, picture.mm_per_px(scale.mm_per_px)).widened(scale.offset_mm)


def measure_photos(
    photos: Sequence[Photo],
    names: Sequence[str],
    patch_px: int,
    scale: Scale,
    copies: int,
    seed: int,
    progress: Progress,
) -> Samples:
    measure, rows, sizes = Measurer(names), [], []
    for index, photo in enumerate(progress(photos, "Measuring")):
        picture = read_photo(photo.path)
        mm_per_px = (scale.mm_per_px or 1.0) * picture.reduction
        views = [main_object(picture.pixels, patch_px, mm_per_px)]
        rng = np.random.default_rng([seed, index])
        for _ in range(copies * len(views[0].box)):
            pixels, zoom = vary(picture.pixels, views[0].box[0], rng)
            patch = main_object(pixels, patch_px, mm_per_px / zoom)
            views.append(patch._replace(colour=relight(patch.colour, rng)))
        rows.append(measure(join_patches(views).widened(scale.offset_mm)))
        sizes.append(UsualSize.measure(views[0], scale.mm_per_px or 1))
    source = np.repeat(np.arange(len(photos)), [len(part) for part in rows])
    noise = np.array([NOISE_OF[name] * ONE for name in names])
    features, original = np.concatenate(rows), np.diff(source, prepend=-1) > 0
    features[~original] = jitter(features[~original], noise, np.random.default_rng(seed))
    return Samples(tuple(names), features, source, original, np.concatenate(sizes))
