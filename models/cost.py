"""What a model costs per object on this machine."""

import time

import numpy as np

from calibration.background import from_frames
from edge.inference.model import Classifier
from edge.virtual.drawn import BELT_BGR
from edge.vision.finder import Finder

_ROWS, _COLUMNS = 4, 6


def us_per_object(classifier: Classifier) -> float:
    """Time outlining, measuring and classifying in a frame of 24 ovals of the product's usual size."""
    model = classifier.model
    half_length, half_width = (min(max(n / 2, 8), 128) for n in (model.usual_size.length_px, model.usual_size.width_px))
    y, x = np.ogrid[-half_length - 12 : half_length + 12, -half_width - 12 : half_width + 12]
    oval = np.tile((y / half_length) ** 2 + (x / half_width) ** 2 < 1, (_ROWS, _COLUMNS))
    frame = np.full((*oval.shape, 3), BELT_BGR, np.uint8)
    finder = Finder(from_frames([frame]))
    frame[oval] = np.random.default_rng(0).integers((0, 0, 90), (50, 60, 180), (oval.sum(), 3))
    blobs, times_ns = finder.find(frame), []
    for _ in range(15):
        start_ns = time.perf_counter_ns()
        classifier.classify(classifier.measure(finder.cut(blobs, model.patch_px, model.mm_per_px)))
        times_ns.append(time.perf_counter_ns() - start_ns)
    return min(times_ns) / 1000 / len(blobs)
