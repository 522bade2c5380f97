"""What a model costs per object on this machine."""

import time
from collections.abc import Callable

import numpy as np

from edge.inference.classifier import Classifier
from edge.inference.model import UsualSize
from edge.virtual.drawn import BELT_BGR
from edge.vision.backdrop import from_photo
from edge.vision.features import Measurer
from edge.vision.finder import Finder
from edge.vision.patches import Patches
from models.recipe import Recipe

_ROWS, _COLUMNS = 4, 6


# Microseconds for a thousand pixels of patch. They order the candidates, so that no choice hangs on a timing.
_COSTS = {"rings": 7, "spots": 11, "ridges": 12, "patterns": 7.5, "curvature": 6, "proportions": 2, "defects": 30}
_BASE_COST = 8


def nominal_us(recipe: Recipe) -> float:
    return recipe.patch_px**2 * (_BASE_COST + sum(_COSTS.get(name, 0) for name in recipe.features)) / 1000


def us_per_object(classifier: Classifier) -> float:
    model = classifier.model
    return _time_us(lambda patches: classifier.classify(classifier.measure(patches)), model.patch_px, model.usual_size)


def features_us(recipe: Recipe, usual: UsualSize, has_scale: bool) -> float:
    return _time_us(Measurer(recipe.feature_names(has_scale)), recipe.patch_px, usual)


def _time_us(judge: Callable[[Patches], object], patch_px: int, usual: UsualSize) -> float:
    """Time outlining and judging in a frame of 24 ovals of the product's usual size."""
    half_length, half_width = (min(max(n / 2, 8), 128) for n in (usual.length_px, usual.width_px))
    y, x = np.ogrid[-half_length - 12 : half_length + 12, -half_width - 12 : half_width + 12]
    oval = np.tile((y / half_length) ** 2 + (x / half_width) ** 2 < 1, (_ROWS, _COLUMNS))
    frame = np.full((*oval.shape, 3), BELT_BGR, np.uint8)
    finder = Finder(from_photo(frame))
    frame[oval] = np.random.default_rng(0).integers((0, 0, 90), (50, 60, 180), (oval.sum(), 3))
    blobs, times_ns = finder.find(frame), []
    for _ in range(15):
        start_ns = time.perf_counter_ns()
        judge(finder.cut(blobs, patch_px, 1.0))
        times_ns.append(time.perf_counter_ns() - start_ns)
    return min(times_ns) / 1000 / len(blobs)
