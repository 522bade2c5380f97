"""Scoring a model on labelled photos."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.errors import SortbinError
from edge.inference.classifier import Classifier
from edge.inference.fusion import add_view
from edge.inference.model import UNKNOWN, Model
from edge.inference.stages import chain, only_rules_for
from edge.photo_set import Photo, group_names
from edge.sorting.routing import known_classes
from edge.vision.features import Measurer
from edge.vision.fixed import ONE
from edge.vision.patches import join_patches
from models.course import Course
from models.photos import read_photo
from models.report import Report
from models.samples import Progress, Samples, Scale, measure_photos, no_progress, patch_of
from models.sightings import sightings_in
from models.training import Candidate


@dataclass(frozen=True)
class Evaluation:
    report: Report  # by the best known class
    objects: list[Photo]  # the photo of each, under that object's own label
    unknown_share: float
    us_per_object: float  # finding the background and the object too, but not decoding
    seen_in_training: int
    diameters_mm: np.ndarray  # of each object; NaN if it was not found


def scale_of(model: Model, mm_per_px: float | None) -> Scale:
    """Photos are taken to be like those that it learned from, unless a scale is given."""
    return Scale(mm_per_px or model.mm_per_px, model.offset_at(mm_per_px))


def _spellings(model: Model, photos: Sequence[Photo]) -> dict[str, str]:
    """To a model of one class, every other is unknown."""
    paths = {label: photo.path for photo in photos for label in photo.labels}
    others = {name for name in paths if len(model.classes) == 1 and name.casefold() != model.classes[0].casefold()}
    return {
        name: UNKNOWN if name in others else known_classes([name], model.labels, f"is the class of {path}")[0]
        for name, path in paths.items()
    }


def evaluate(
    classifier: Classifier, photos: Sequence[Photo], mm_per_px: float | None = None, progress: Progress = no_progress
) -> Evaluation:
    """A rule that gives a class of its own counts only if there is a folder of that class."""
    model, diameter, scale = classifier.model, Measurer(["diameter_mm"]), scale_of(classifier.model, mm_per_px)
    spelling = _spellings(model, photos)
    stages = only_rules_for({*range(len(model.learned)), *map(model.labels.index, spelling.values())}, model.stages[1:])
    classify = chain(stages, len(classifier.feature_names))[0]

    def grade(photo: Photo) -> tuple[list[Photo], np.ndarray, np.ndarray, int]:
        picture, start_ns = read_photo(photo.path), time.perf_counter_ns()
        sightings = sightings_in(photo, picture.pixels)
        patches = join_patches([patch_of(each, picture, model.patch_px, scale) for each in sightings])
        found, scores = (
            [bool(len(each.blob)) for each in sightings],
            np.zeros((len(sightings), len(model.labels)), np.float32),
        )
        if any(found):
            scores[found] = classify(classifier.measure(patches))
        busy_ns, sizes_mm = time.perf_counter_ns() - start_ns, np.full(len(found), np.nan)
        sizes_mm[found] = diameter(patches)[:, 0] / ONE
        return [Photo(photo.path, spelling[each.label]) for each in sightings], scores, sizes_mm, busy_ns

    grade(photos[0])  # loads the kernels before the timing
    parts, rows, sizes_mm, times_ns = zip(*map(grade, progress(photos, "Grading")), strict=True)
    objects, scores = [each for part in parts for each in part], np.concatenate(rows)
    unknown_share = float(np.mean(scores.argmax(axis=1) == len(model.classes)))
    report = _by_best_known(model, np.array([model.labels.index(each.label) for each in objects]), scores)
    seen = int(np.isin(np.array([photo.fingerprint() for photo in photos], np.uint64), model.trained_on).sum())
    return Evaluation(
        report, objects, unknown_share, sum(times_ns) / 1000 / len(objects), seen, np.concatenate(sizes_mm)
    )


def _by_best_known(model: Model, true: np.ndarray, scores: np.ndarray) -> Report:
    """`unknown` counts as an answer only for what truly is so, or where there is no other class to confuse."""
    known = len(model.classes)
    if known > 1:
        scores[true < known, known:] = 0
    labels = model.labels if known == 1 or true.max() == known else model.classes
    return Report(labels, true, scores[:, : len(labels)] / scores.sum(axis=1, keepdims=True).clip(1e-30))


def fused(report: Report, photos: Sequence[Photo], group_by: str, views: int, badness: np.ndarray) -> Report:
    """Judge each `views` photos of one object, in name order, as one. The last set is filled up from the first."""
    objects = defaultdict(list)
    for index, name in enumerate(group_names(photos, group_by)):
        objects[report.true[index], name].append(index)
    if all(len(own) == 1 for own in objects.values()):
        raise SortbinError(f"--group-by '{group_by}' gives each photo a group of its own, so none has several views.")
    filled = (np.resize(own, -(-len(own) // views) * views) if len(own) > views else own for own in objects.values())
    sets = [list(own[first : first + views]) for own in filled for first in range(0, len(own), views)]
    scores, even = np.zeros((len(sets), len(report.classes)), np.float32), np.ones(len(report.classes), np.float32)
    for total, own in zip(scores, sets, strict=True):
        for earlier, view in enumerate(each for each in report.scores[own] if each.any()):
            add_view(total, earlier, view, even, badness)
    return Report(report.classes, report.true[[own[0] for own in sets]], scores)


def examiner(
    photos: Sequence[Photo], course: Course, progress: Progress
) -> tuple[Callable[[Candidate], Report], Samples]:
    """Measure some other photos once, and return a function that scores any of a course's candidates on them."""
    samples = measure_photos(photos, course.wanted, course.scale, 0, 0, progress)
    names = (known_classes([each.label], course.classes, "a test photo has")[0] for each in samples.specimens)
    true = np.array([course.classes.index(name) for name in names])

    def examine(candidate: Candidate) -> Report:
        model = candidate.classifier.model
        scores = np.zeros((len(true), len(model.classes)), np.float32)
        scores[samples.source] = candidate.fitted.score(samples.tables[model.patch_px].features)
        return Report(model.classes, true, scores)

    return examine, samples
