"""Scoring a model on labelled photos."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.errors import SortbinError
from edge.inference.fusion import add_view
from edge.inference.model import Classifier, Model, chain, only_rules_for
from edge.photo_set import Photo, group_names
from edge.sorting.routing import known_classes
from edge.vision.features import Measurer
from edge.vision.fixed import ONE
from models.course import Course
from models.photos import Picture, read_photo
from models.report import Report
from models.samples import Progress, Scale, measure_photos, no_progress, patch_of
from models.training import Candidate


@dataclass(frozen=True)
class Evaluation:
    report: Report
    us_per_object: float  # finding the background and the object too, but not decoding
    seen_in_training: int
    diameters_mm: np.ndarray  # of each photo's object; NaN if there was none


def scale_of(model: Model, mm_per_px: float | None) -> Scale:
    """Photos are taken to be like those that it learned from, unless a scale is given."""
    return Scale(mm_per_px or model.mm_per_px, model.offset_at(mm_per_px))


def evaluate(
    classifier: Classifier, photos: Sequence[Photo], mm_per_px: float | None = None, progress: Progress = no_progress
) -> Evaluation:
    """A rule that gives a class of its own counts only if there is a folder of that class."""
    model, diameter = classifier.model, Measurer(["diameter_mm"])
    samples, scale = {photo.label: photo.path for photo in photos}, scale_of(classifier.model, mm_per_px)
    spelling = {
        name: known_classes([name], model.classes, f"is the folder of {path}")[0] for name, path in samples.items()
    }
    scores, diameters_mm = np.zeros((len(photos), len(model.classes)), np.float32), np.full(len(photos), np.nan)

    stages = only_rules_for(
        {*range(len(model.learned)), *map(model.classes.index, spelling.values())}, model.stages[1:]
    )
    classify = chain(stages, len(classifier.feature_names))[0]

    def grade(index: int, picture: Picture) -> int:
        start_ns = time.perf_counter_ns()
        if len((patch := patch_of(picture, model.patch_px, scale)).box):
            scores[index] = classify(classifier.measure(patch))[0]
        busy_ns = time.perf_counter_ns() - start_ns
        diameters_mm[index] = diameter(patch)[0, 0] / ONE if len(patch.box) else np.nan
        return busy_ns

    grade(0, read_photo(photos[0].path))  # loads the kernels before the timing
    busy_ns = sum(grade(index, read_photo(photo.path)) for index, photo in enumerate(progress(photos, "Grading")))
    true = np.array([model.classes.index(spelling[photo.label]) for photo in photos])
    seen = np.isin(np.array([photo.fingerprint() for photo in photos], np.uint64), model.trained_on)
    return Evaluation(Report(model.classes, true, scores), busy_ns / 1000 / len(photos), int(seen.sum()), diameters_mm)


def fused(report: Report, photos: Sequence[Photo], group_by: str, views: int, badness: np.ndarray) -> Report:
    """Judge each `views` photos of one object, in name order, as one. The last set is filled up from the first."""
    objects = defaultdict(list)
    for index, name in enumerate(group_names(photos, group_by)):
        objects[report.true[index], name].append(index)
    if all(len(own) == 1 for own in objects.values()):
        raise SortbinError(f"--group-by '{group_by}' gives each photo a group of its own, so none has several views.")
    filled = (np.resize(own, -(-len(own) // views) * views) if len(own) > views else own for own in objects.values())
    sets = [list(own[first : first + views]) for own in filled for first in range(0, len(own), views)]
    scores, even = np.zeros((len(sets), len(badness)), np.float32), np.ones(len(badness), np.float32)
    for total, own in zip(scores, sets, strict=True):
        for earlier, view in enumerate(each for each in report.scores[own] if each.any()):
            add_view(total, earlier, view, even, badness)
    return Report(report.classes, report.true[[own[0] for own in sets]], scores)


def examiner(photos: Sequence[Photo], course: Course, progress: Progress) -> Callable[[Candidate], Report]:
    """Measure some other photos once, and return a function that scores any of a course's candidates on them."""
    names = [known_classes([photo.label], course.classes, f"is the folder of {photo.path}")[0] for photo in photos]
    true = np.array([course.classes.index(name) for name in names])
    samples = measure_photos(photos, course.samples.names, course.patch_px, course.scale, 0, 0, progress)

    def examine(candidate: Candidate) -> Report:
        classes = candidate.classifier.model.classes
        scores = np.zeros((len(photos), len(classes)), np.float32)
        scores[samples.photo] = candidate.fitted.score(samples.features)
        return Report(classes, true, scores)

    return examine
