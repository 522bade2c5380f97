"""From labelled photos to rows of features, with few photos in memory at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from edge.inference.model import UsualSize
from edge.photo_set import Photo
from edge.teaching.variations import relight
from edge.vision.features import Measurer
from edge.vision.patches import Patches, join_patches
from models.augment import vary
from models.clues import Clues, clues_of
from models.photos import Picture, read_photo
from models.sightings import Sighting, main_object, sightings_in

Progress = Callable[[Sequence, str], Iterable]  # wraps work to be done, with a word for it
Wanted = Mapping[int, Sequence[str]]  # features, by patch size

_BATCH = 16  # photos to a job
_WORTH_PROCESSES = 600  # photos


def no_progress(work: Sequence, _: str) -> Iterable:
    return work


def in_parallel(jobs: Sequence[Any], doing: str, progress: Progress, prefer: str = "threads") -> Iterator[Any]:
    """Run joblib's delayed calls on every core, or on whatever backend is configured."""
    done = Parallel(n_jobs=-1, prefer=prefer, return_as="generator")(jobs)
    return (result for _, result in zip(progress(jobs, doing), done, strict=True))


@dataclass(frozen=True)
class Scale:
    mm_per_px: float | None = None
    offset_mm: float = 0.0  # added to an object's greatest width


class Specimen(NamedTuple):
    """One labelled object, whether or not it was found."""

    photo: int
    place: int  # among that photo's sightings
    label: str
    box: list[int]  # in the original photo; empty if it was not found


class Table(NamedTuple):
    names: tuple[str, ...]
    features: np.ndarray  # int32 [rows, names]


@dataclass(frozen=True)
class Samples:
    tables: dict[int, Table]  # by patch size
    specimens: list[Specimen]
    source: np.ndarray  # each row's specimen; one that was not found has none
    original: np.ndarray  # false for an augmented copy
    sizes: np.ndarray  # [originals, the fields of UsualSize]
    clues: list[Clues]  # of each photo


def patch_of(sighting: Sighting, picture: Picture, patch_px: int, scale: Scale) -> Patches:
    return sighting.cut(patch_px, picture.mm_per_px(scale.mm_per_px)).widened(scale.offset_mm)


class _Measured(NamedTuple):
    specimen: Specimen
    rows: list[np.ndarray]  # for each patch size
    size: np.ndarray


def _views(sighting: Sighting, copies: int, rng: np.random.Generator) -> Iterator[tuple[Sighting, float]]:
    yield sighting, 1.0
    if copies and len(sighting.blob):
        pixels, box = sighting.alone()
        for copy in range(copies):
            varied, zoom = vary(pixels, box, rng, coarse=copy % 3 == 2)
            yield main_object(varied), zoom


def _measure(
    photos: list[tuple[int, Photo]], wanted: Wanted, scale: Scale, copies: int, seed: int
) -> tuple[list[_Measured], list[Clues]]:
    measurers, found, clues = {px: Measurer(names) for px, names in wanted.items()}, [], []
    for index, photo in photos:
        picture, rng = read_photo(photo.path), np.random.default_rng([seed, index])
        mm_per_px, sightings = (scale.mm_per_px or 1.0) * picture.reduction, sightings_in(photo, picture.pixels)
        clues.append(clues_of(picture, sightings))
        for place, sighting in enumerate(sightings):
            cuts = [[view.cut(px, mm_per_px / zoom) for px in wanted] for view, zoom in _views(sighting, copies, rng)]
            rows, light = [], int(rng.integers(1 << 32))
            for patches, measure in zip(
                map(join_patches, map(list, zip(*cuts, strict=True))), measurers.values(), strict=True
            ):
                patches.colour[1:] = relight(patches.colour[1:], np.random.default_rng(light))
                rows.append(measure(patches.widened(scale.offset_mm)))
            box = [n for own in cuts[0][0].box for n in picture.original_box((own + sighting.corner * 2).tolist())]
            size = UsualSize.measure(cuts[0][0], scale.mm_per_px or 1)
            found.append(_Measured(Specimen(index, place, sighting.label, box), rows, size))
    return found, clues


def measure_photos(
    photos: Sequence[Photo], wanted: Wanted, scale: Scale, copies: int, seed: int, progress: Progress
) -> Samples:
    numbered = list(enumerate(photos))
    batches = [numbered[first : first + _BATCH] for first in range(0, len(photos), _BATCH)]
    jobs = [delayed(_measure)(batch, wanted, scale, copies, seed) for batch in batches]
    results = list(
        in_parallel(jobs, "Measuring", progress, "processes" if len(photos) > _WORTH_PROCESSES else "threads")
    )
    found = [each for measured, _ in results for each in measured]
    source = np.repeat(np.arange(len(found)), [len(each.rows[0]) for each in found])
    return Samples(
        {px: Table(tuple(wanted[px]), np.concatenate([each.rows[n] for each in found])) for n, px in enumerate(wanted)},
        [each.specimen for each in found],
        source,
        np.diff(source, prepend=-1) > 0,
        np.concatenate([each.size for each in found]),
        [each for _, clues in results for each in clues],
    )
