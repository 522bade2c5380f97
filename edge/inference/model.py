"""What a model holds, and running it."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from edge.inference.features import Features
from edge.inference.mlp import Mlp
from edge.inference.scaling import ZScore
from edge.inference.stage import Run, expect
from edge.inference.svm import LinearSvm, RbfSvm
from edge.vision.patches import MAX_PATCH_PX, MIN_PATCH_PX, RADIUS, Patches

AnyStage = Features | ZScore | Mlp | LinearSvm | RbfSvm

UNKNOWN = "unknown"  # reserved: no class may have this name
MAX_CLASSES = 64
SCORE_TOLERANCE = 0.05  # runtimes differ by one int8 count, and processors in the last bits of a float


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class HeldOut(Record, frozen=True):
    """How the exported model did on photos that it was not fitted to."""

    folds: int
    confusion: np.ndarray  # int64 [true class, predicted class and then "not found"]


class UsualSize(Record, frozen=True):
    """Medians over the training objects."""

    length_px: float
    width_px: float
    ellipse_fill: float

    @property
    def rounded(self) -> bool:
        return self.ellipse_fill > 0.93


class Examples(Record, frozen=True):
    """A few patches of each class, and what the host computed from them."""

    labels: np.ndarray  # int32
    colour: np.ndarray
    mask: np.ndarray
    outline: np.ndarray
    radius_um: np.ndarray
    features: np.ndarray
    scores: np.ndarray

    def patches(self, size: int) -> Patches:
        count = self.labels.size
        patches = Patches(
            expect(self.colour, np.uint8, count, 3, size, size),
            expect(self.mask, np.uint8, count, size, size),
            expect(self.outline, np.int32, count, 2 * size, 2),
            expect(self.radius_um, np.int32, count),
            np.zeros((count, 4), np.int32),
        )
        if not count or patches.mask.max() > 1 or np.abs(patches.outline).max() > 2 * RADIUS:
            raise ValueError("its example patches are impossible")
        return patches


class Model(Record, frozen=True, kw_only=True):
    mode: Literal["objects"] = "objects"
    recipe: str
    classes: Annotated[tuple[str, ...], msgspec.Meta(min_length=2, max_length=MAX_CLASSES)]
    keep: tuple[str, ...]  # the classes that pass; empty if the user named none, and then all do
    patch_px: Annotated[int, msgspec.Meta(ge=MIN_PATCH_PX, le=MAX_PATCH_PX)]
    views: Annotated[int, msgspec.Meta(ge=1, le=16)] = 1  # frames in which each object is measured
    mm_per_px: Annotated[float, msgspec.Meta(gt=0, le=100)] | None  # of the training photos
    usual_size: UsualSize
    stages: Annotated[tuple[AnyStage, ...], msgspec.Meta(min_length=2, max_length=16)]
    held_out: HeldOut
    examples: Examples
    trained_on: np.ndarray  # uint64: a fingerprint of each training photo


def chain(stages: Sequence[AnyStage], inputs: int = 0) -> tuple[Run, int]:
    """Return one function that runs the stages in turn, and how many columns it gives."""
    runs = []
    for stage in stages:
        run, inputs = stage.build(inputs)
        runs.append(run)

    def run_all(rows: np.ndarray) -> np.ndarray:
        for run in runs:
            rows = run(rows)
        return rows

    return run_all, inputs


class Classifier:
    """A model ready to run: `measure` takes patches to features, and `classify` those to a score per class.

    Making one replays the model's examples, and raises ValueError if this machine computes them differently.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        first, *rest = model.stages
        if not isinstance(first, Features) or any(isinstance(stage, Features) for stage in rest):
            raise ValueError("features must be its first stage, and no other")
        self.feature_names = first.names
        self.measure, width = chain([first])
        self.classify, outputs = chain(rest, width)
        if outputs != len(set(model.classes) - {UNKNOWN}) or not set(model.keep) <= set(model.classes):
            raise ValueError("its classes do not match its classifier")
        expect(model.held_out.confusion, np.int64, len(model.classes), outputs + 1)
        features = self.measure(model.examples.patches(model.patch_px))
        if not np.array_equal(features, model.examples.features):
            raise ValueError("this machine measures its example patches differently")
        expected = expect(model.examples.scores, np.float32, len(features), outputs)
        if not np.abs(self.classify(features) - expected).max() <= SCORE_TOLERANCE:
            raise ValueError("this machine scores its example patches differently")
