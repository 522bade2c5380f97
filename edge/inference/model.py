"""What a model holds, and running it."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from edge.inference.alarm import Alarm, Limits
from edge.inference.confidence import Calibration
from edge.inference.confusion import Confusion
from edge.inference.features import Features
from edge.inference.forest import Forest
from edge.inference.gaussians import Gaussians
from edge.inference.mlp import Mlp
from edge.inference.net import Net
from edge.inference.novelty import Novelty
from edge.inference.projection import Likeness, Projection
from edge.inference.prototypes import Prototypes
from edge.inference.ridge import KernelRidge
from edge.inference.rules import Constant, Rules
from edge.inference.scaling import Asinh, Leading, Logistic, ZScore
from edge.inference.stage import Run, expect
from edge.inference.svm import LinearSvm, PolySvm, RbfSvm
from edge.vision.features import Measurer
from edge.vision.fixed import ONE
from edge.vision.patches import MAX_PATCH_PX, MIN_PATCH_PX, RADIUS, Patches
from edge.vision.sizing import Product

AnyStage = (
    Features
    | Leading
    | Asinh
    | ZScore
    | Logistic
    | Likeness
    | Projection
    | Mlp
    | LinearSvm
    | RbfSvm
    | Gaussians
    | Net
    | PolySvm
    | Forest
    | Prototypes
    | Limits
    | Alarm
    | Constant
    | KernelRidge
    | Calibration
    | Rules
    | Novelty
)

UNKNOWN = "unknown"  # reserved: no class may have this name
MAX_CLASSES = 64  # beside that
_MAX_HELD_OUT_SCORES = 20_000
_ROUNDED = 0.89  # least_fill is 0.95 for cherries with their stems, and 0.82 for leaves
SCORE_TOLERANCE = 0.05  # runtimes differ by one int8 count, and processors in the last bits of a float


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class HeldOut(Record, frozen=True):
    """How the exported model did on photos that it was not fitted to."""

    folds: int
    confusion: np.ndarray  # int64 [true class, predicted class and then "not found"]
    labels: np.ndarray  # int32: the true classes of some of those photos, in their proportions
    scores: np.ndarray  # float32 [those photos, classes]
    unknown_share: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0

    @classmethod
    def of(
        cls, folds: int, confusion: Confusion, labels: np.ndarray, scores: np.ndarray, unknown_share: float = 0
    ) -> "HeldOut":
        some = np.s_[:: scores.size // _MAX_HELD_OUT_SCORES + 1]
        return cls(
            folds, confusion.counts, labels[some].astype(np.int32), scores[some].astype(np.float32), unknown_share
        )

    def check(self, classes: int) -> None:
        expect(self.confusion, np.int64, classes, classes + 1)
        expect(self.scores, np.float32, _checked_labels(self.labels, classes).size, classes)


def _checked_labels(labels: np.ndarray, classes: int) -> np.ndarray:
    if not set(expect(labels, np.int32, labels.size).tolist()) <= set(range(classes)):
        raise ValueError("its labels do not match its classes")
    return labels


class UsualSize(Record, frozen=True):
    """Of the training objects. The first two are medians."""

    length_px: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    width_px: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    least_fill: Annotated[float, msgspec.Meta(ge=0, le=1)]  # the ellipse_fill that nine in ten reach
    largest: Annotated[float, msgspec.Meta(ge=1, le=1e12)]  # the area that one in fifty exceeds, over the median

    @staticmethod
    def measure(patches: Patches, mm_per_px: float) -> np.ndarray:
        return Measurer(["length_mm", "width_mm", "ellipse_fill"])(patches) / ONE / [mm_per_px, mm_per_px, 1]

    @classmethod
    def of(cls, measured: np.ndarray) -> "UsualSize":
        lengths, widths, fills = np.maximum(measured, 0.01).T
        areas = lengths * widths * fills
        numbers = (
            *map(np.median, (lengths, widths)),
            np.quantile(fills, 0.1),
            np.quantile(areas / np.median(areas), 0.98),
        )
        return cls(*np.round(numbers, 3).tolist())

    def product(self, zoom: float = 0) -> Product:
        """`zoom` is how much larger things look than in training.

        If that is not known, the photos' sizes tell more of the camera's distance than of the crop.
        """
        area_px, rounded = math.pi / 4 * self.length_px * self.width_px * zoom**2, self.least_fill > _ROUNDED
        largest = max(self.largest, 1.5) if zoom else 1.8
        return Product(rounded, self.length_px / self.width_px, largest, area_px)


class Examples(Record, frozen=True):
    """Patches of each class, and what the model's maker computed from them. Teaching learns from them too."""

    labels: np.ndarray  # int32
    colour: np.ndarray
    mask: np.ndarray
    outline: np.ndarray
    radius_um: np.ndarray
    features: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, patches: Patches, stages: Sequence[AnyStage]) -> "Examples":
        features = chain(stages[:1])[0](patches)
        scores = chain(stages[1:], features.shape[1])[0](features)
        return cls(labels, patches.colour, patches.mask, patches.outline, patches.radius_um, features, scores)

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


class Trained(Record, frozen=True, kw_only=True, tag_field="mode"):
    """What a model of either mode holds."""

    recipe: str
    classes: Annotated[tuple[str, ...], msgspec.Meta(min_length=1, max_length=MAX_CLASSES)]
    keep: tuple[str, ...]  # the classes that pass; empty if the user named none, and then all do
    mm_per_px: Annotated[float, msgspec.Meta(gt=0, le=100)] | None  # of the training photos
    held_out: HeldOut
    trained_on: np.ndarray  # uint64: a fingerprint of each training photo

    @property
    def labels(self) -> tuple[str, ...]:
        """What it can call an object: a column of its scores each."""
        return self.classes

    @property
    def mode(self) -> str:
        return str(self.__struct_config__.tag)


class Model(Trained, frozen=True, kw_only=True, tag="objects"):
    grades: tuple[str, ...] = ()  # the best first, if the classes have an order
    patch_px: Annotated[int, msgspec.Meta(ge=MIN_PATCH_PX, le=MAX_PATCH_PX)]
    views: Annotated[int, msgspec.Meta(ge=1, le=16)] = 1  # of each object; side cameras give one each
    fuse: Literal["mean", "worst"] = "mean"
    size_offset_mm: Annotated[float, msgspec.Meta(ge=-500, le=500)] = 0.0  # of the training photos
    usual_size: UsualSize
    stages: Annotated[tuple[AnyStage, ...], msgspec.Meta(min_length=2, max_length=16)]
    examples: Examples

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.classes, UNKNOWN) if isinstance(self.stages[-1], Novelty) else self.classes

    @property
    def learned(self) -> tuple[str, ...]:
        """The classes that it has examples of. Any others come last, and are given by rules."""
        return self.classes[: self.examples.labels.max() + 1]

    def product_at(self, mm_per_px: float | None) -> Product:
        return self.usual_size.product(self.mm_per_px / mm_per_px if self.mm_per_px and mm_per_px else 0)

    def offset_at(self, mm_per_px: float | None) -> float:
        """The offset belongs to the camera that took its photos, and so to their scale."""
        return self.size_offset_mm * (mm_per_px in (None, self.mm_per_px))

    def badness(self, fuse: str, ejected: np.ndarray) -> np.ndarray:
        """Rank the classes, to choose the worst view by: what is ejected, and then the lower grade."""
        if self.grades:
            ranks = 2 * np.array([(*self.grades, name).index(name) for name in self.labels])
        else:
            ranks = 2 * np.isin(self.labels, self.keep or self.classes, invert=True)
        for rule in (rule for each in self.stages if isinstance(each, Rules) for rule in each.rules):
            if self.classes[rule.label] not in (*self.learned, *self.grades):  # just under the classes that it replaces
                ranks[rule.label] = 1 + max((ranks[n] for n in rule.overrules if n < len(self.learned)), default=0)
        return ((ranks + 4 * MAX_CLASSES * ejected) * (fuse == "worst")).astype(np.int32)

    def examples_of(self, name: str) -> Patches:
        return self.examples.patches(self.patch_px).take(self.examples.labels == self.classes.index(name))


def only_rules_for(labels: Collection[int], stages: Sequence[AnyStage]) -> list[AnyStage]:
    """Return stages without the rules that give any other class."""
    return [
        Rules(tuple(rule for rule in each.rules if rule.label in labels), each.classes)
        if isinstance(each, Rules)
        else each
        for each in stages
    ]


def chain(stages: Sequence[AnyStage], inputs: int = 0) -> tuple[Run, int]:
    """Return one function that runs the stages in turn, and how many columns it gives."""
    runs, features, rulings = [], inputs, list[Callable[[np.ndarray, np.ndarray], np.ndarray]]()
    for stage in stages:
        if isinstance(stage, Rules | Novelty):
            ruling, inputs = stage.build_on(inputs, features)
            rulings.append(ruling)
        elif rulings:
            raise ValueError("rules and novelty must be its last stages")
        else:
            run, inputs = stage.build(inputs)
            runs.append(run)

    def run_all(features: np.ndarray) -> np.ndarray:
        rows = features
        for run in runs:
            rows = run(rows)
        for ruling in rulings:
            rows = ruling(rows, features)
        return rows

    return run_all, inputs


def check_replay(features: np.ndarray, classify: Run, stored_features: np.ndarray, stored_scores: np.ndarray) -> None:
    if not len(features) or not np.array_equal(features, stored_features):
        raise ValueError("this machine measures its example patches differently")
    scores = classify(features)
    if not np.abs(scores - expect(stored_scores, np.float32, *scores.shape)).max() <= SCORE_TOLERANCE:
        raise ValueError("this machine scores its example patches differently")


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
        fits = outputs == len(model.labels) == len(set(model.labels)) and UNKNOWN not in model.classes
        if not fits or not {*model.keep, *model.grades} <= set(model.classes):
            raise ValueError("its classes do not match its classifier")
        model.held_out.check(len(model.classes))
        if len(set(_checked_labels(model.examples.labels, len(model.classes)).tolist())) < len(model.learned):
            raise ValueError("a class has no example patch")
        examples = model.examples
        check_replay(self.measure(examples.patches(model.patch_px)), self.classify, examples.features, examples.scores)
