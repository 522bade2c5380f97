"""Scoring a model on labelled photos."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.inference.confusion import Confusion
from edge.inference.model import Classifier
from edge.photo_set import Photo
from edge.sorting.routing import known_classes
from models.photos import Picture, read_photo
from models.samples import Progress, main_object, no_progress


@dataclass(frozen=True)
class Evaluation:
    confusion: Confusion
    us_per_object: float  # finding the background and the object too, but not decoding
    seen_in_training: int


def evaluate(
    classifier: Classifier, photos: Sequence[Photo], mm_per_px: float | None = None, progress: Progress = no_progress
) -> Evaluation:
    model = classifier.model
    samples = {photo.label: photo.path for photo in photos}
    spelling = {
        name: known_classes([name], model.classes, f"is the folder of {path}")[0] for name, path in samples.items()
    }

    def predict(picture: Picture) -> int:
        patch = main_object(picture.pixels, model.patch_px, picture.mm_per_px(mm_per_px or model.mm_per_px))
        return int(classifier.classify(classifier.measure(patch)).argmax()) if len(patch.box) else -1

    predict(read_photo(photos[0].path))  # loads the kernels before the timing
    predicted, busy_ns = [], 0
    for photo in progress(photos, "Grading"):
        picture = read_photo(photo.path)
        start_ns = time.perf_counter_ns()
        predicted.append(predict(picture))
        busy_ns += time.perf_counter_ns() - start_ns
    true = np.array([model.classes.index(spelling[photo.label]) for photo in photos])
    seen = np.isin(np.array([photo.fingerprint() for photo in photos], np.uint64), model.trained_on)
    return Evaluation(
        Confusion.of(model.classes, true, np.array(predicted)), busy_ns / 1000 / len(photos), int(seen.sum())
    )
