"""Running a model of separate objects."""

import numpy as np

from edge.inference.crowding import allow_for_crowding, choose_labels
from edge.inference.features import Features
from edge.inference.model import UNKNOWN, Model, checked_labels
from edge.inference.stages import chain, check_replay
from edge.vision.finder import Finder
from edge.vision.patches import Patches


class Classifier:
    """A model ready to run: `measure` takes patches to features, and `classify` those to a score per class.

    Making one replays the model's examples, and raises ValueError if this machine computes them differently.
    """

    def __init__(self, model: Model) -> None:
        self.model, self._labels = model, np.array([*model.classes, UNKNOWN], object)
        if not isinstance(first := model.stages[0], Features):
            raise ValueError("features must be its first stage")
        self.feature_names, (self.measure, width) = first.names, first.build(0)
        self.classify, outputs = chain(model.stages[1:], width)
        fits = outputs == len(model.labels) == len(set(model.labels)) and UNKNOWN not in model.classes
        if not fits or not {*model.keep, *model.grades} <= set(model.classes):
            raise ValueError("its classes do not match its classifier")
        if len(set(checked_labels(model.examples.labels, len(model.classes)).tolist())) < len(model.learned):
            raise ValueError("a class has no example patch")
        examples = model.examples
        check_replay(self.measure(examples.patches(model.patch_px)), self.classify, examples.features, examples.scores)

    def judge(
        self, finder: Finder, blobs: np.ndarray, mm_per_px: float | None, offset_mm: float
    ) -> tuple[Patches, np.ndarray]:
        """Cut, measure and classify some of the blobs that a finder has just found. Return patches and scores."""
        patches = finder.cut(blobs, self.model.patch_px, mm_per_px)
        scores = self.classify(self.measure(patches.widened(offset_mm)))
        allow_for_crowding(scores, blobs, len(self.model.classes))
        return patches, scores

    def name(self, scores: np.ndarray, blobs: np.ndarray) -> tuple[list[str], list[float]]:
        """Return each object's label and confidence, from one view alone."""
        labels, confidences = np.empty(len(blobs), np.intp), np.empty(len(blobs))
        choose_labels(scores, blobs, len(self.model.classes), labels, confidences)
        return self._labels[labels].tolist(), confidences.tolist()
