"""What a model holds, and running it."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from edge.inference.confusion import Confusion
from edge.inference.novelty import Novelty
from edge.inference.rules import Rules
from edge.inference.stage import MAX_CLASSES, expect
from edge.inference.stages import AnyStage, chain
from edge.vision.features import Measurer
from edge.vision.fixed import ONE
from edge.vision.patches import MAX_PATCH_PX, MIN_PATCH_PX, RADIUS, Patches
from edge.vision.sizing import Product

UNKNOWN = "unknown"  # reserved: no class may have this name
MAX_NAME = 255  # letters, as of a folder
MAX_EXAMPLES = 4096
_MAX_HELD_OUT_SCORES = 20_000
_ROUNDED = 0.89  # least_fill is 0.95 for cherries with their stems, and 0.82 for leaves

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME)]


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
        counts = expect(self.confusion, np.int64, classes, classes + 1)
        if counts.min() < 0 or not 0 < counts.max() < 1 << 40:
            raise ValueError("its held-out counts are impossible")
        expect(self.scores, np.float32, checked_labels(self.labels, classes).size, classes)


def checked_labels(labels: np.ndarray, classes: int) -> np.ndarray:
    if not ((expect(labels, np.int32, labels.size) >= 0) & (labels < classes)).all():
        raise ValueError("its labels do not match its classes")
    return labels


class UsualSize(Record, frozen=True):
    """Of the training objects. The first two are medians."""

    length_px: Annotated[float, msgspec.Meta(ge=0.001, le=1e6)]
    width_px: Annotated[float, msgspec.Meta(ge=0.001, le=1e6)]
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
        features = stages[0].build(0)[0](patches)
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
        if not 0 < count <= MAX_EXAMPLES:
            raise ValueError(f"it has {count} example patches, and the limit is 1 to {MAX_EXAMPLES}")
        if patches.mask.max() > 1 or not -2 * RADIUS <= patches.outline.min() <= patches.outline.max() <= 2 * RADIUS:
            raise ValueError("its example patches are impossible")
        return patches


class Trained(Record, frozen=True, kw_only=True, tag_field="mode"):
    """What a model of either mode holds."""

    recipe: Name
    classes: Annotated[tuple[Name, ...], msgspec.Meta(min_length=1, max_length=MAX_CLASSES)]
    keep: tuple[str, ...]  # the classes that pass; empty if the user named none, and then all do
    mm_per_px: Annotated[float, msgspec.Meta(ge=0.001, le=100)] | None  # of the training photos
    held_out: HeldOut
    trained_on: np.ndarray  # uint64: a fingerprint of each training photo

    @property
    def labels(self) -> tuple[str, ...]:
        """What it can call an object: a column of its scores each."""
        return self.classes

    @property
    def mode(self) -> str:
        return str(self.__struct_config__.tag)

    def check(self) -> None:
        """Raise ValueError if what it says of its training is impossible. Running it checks the rest."""
        self.held_out.check(len(self.classes))
        expect(self.trained_on, np.uint64, self.trained_on.size)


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
