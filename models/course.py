"""A folder of photos, measured once and dealt into folds, on which any number of methods can be tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from edge.errors import SortbinError
from edge.inference.confusion import NOT_FOUND
from edge.inference.model import MAX_CLASSES, UNKNOWN
from edge.photo_set import Photo
from edge.vision.features import FAMILY_OF
from edge.vision.patches import Patches, join_patches
from models import validation
from models.fitting import Fitted, Method, fit
from models.learners import name_of
from models.learners.lesson import Lesson
from models.photos import read_photo
from models.recipe import Recipe
from models.rules import Grading
from models.samples import Progress, Scale, measure_photos, patch_of
from models.sizes import fit_scale, read_sizes
from models.validation import Caution

_EXAMPLES_PER_CLASS = 64  # enough to learn a class again when another is taught on the board
_EXAMPLE_PIXELS = 400_000  # in all


@dataclass(frozen=True)
class Options:
    recipe: str = "auto"
    keep: Sequence[str] = ()
    group_by: str | None = None
    mm_per_px: float | None = None
    sizes: Path | None = None
    budget_us: float | None = None
    seed: int = 0
    false_alarms: float | None = None

    @property
    def recipe_name(self) -> str:
        return self.recipe.replace("\\", "/").rpartition("/")[2]


class Course:
    """All `recipes` must have the first one's patch size and copies."""

    def __init__(
        self, photos: Sequence[Photo], recipes: Sequence[Recipe], options: Options, progress: Progress
    ) -> None:
        self.photos, self.options, self.classes, self._progress = photos, options, _classes_of(photos), progress
        self.labels = np.array([self.classes.index(photo.label) for photo in photos])
        self.fingerprints = np.array([photo.fingerprint() for photo in photos], np.uint64)
        self.groups = validation.groups_of(photos, self.fingerprints, options.group_by)
        if options.sizes and options.mm_per_px:
            raise SortbinError("--sizes works out the scale, so leave out --mm-per-px.")
        self.scale, self.size_error_mm = Scale(options.mm_per_px), None
        if options.sizes:
            self.scale, self.size_error_mm = fit_scale(read_sizes(options.sizes), photos, progress)
        methods = [method for recipe in recipes for method in self.methods(recipe)]
        needed = {name for method in methods for name in (*method.features, *method.grading.features)}
        self.patch_px, names = recipes[0].patch_px, [name for name in FAMILY_OF if name in needed]
        self.samples = measure_photos(
            photos, names, self.patch_px, self.scale, recipes[0].copies, options.seed, progress
        )
        self.found = self.samples.photo[self.samples.original]
        self.cautions = validation.duplicates(photos, self.fingerprints) + _not_found(photos, self.found)
        self.folds = np.full(len(photos), -1)
        self.folds[self.found] = validation.assign_folds(
            self.classes, self.labels[self.found], self.groups[self.found], options.seed
        )

    def methods(self, recipe: Recipe) -> list[Method]:
        has_scale = self.scale.mm_per_px is not None
        grading = Grading.of(self.classes, self.options.keep, recipe.rule, recipe.grades, has_scale)
        return [Method(recipe, learner, grading, recipe.feature_names(has_scale)) for learner in recipe.classifier]

    def try_out(self, method: Method, seed: int) -> tuple[Fitted, np.ndarray]:
        """Return a method fitted to everything, and each photo's scores by a fit that left out its fold."""
        samples, best = self.samples, self.classes.index(method.grading.sound[0])

        def fit_without(fold: int) -> Fitted:
            rest = self.folds[samples.photo] != fold
            source = samples.photo[rest]
            return fit(
                method,
                samples.names,
                Lesson(samples.features[rest], self.labels[source], self.groups[source], seed, best),
            )

        folds = range(self.folds.max() + 2)  # the last leaves out nothing
        with threadpool_limits(1):
            done = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(map(delayed(fit_without), folds[::-1]))
            whole, *parts = [
                fitted
                for _, fitted in zip(self._progress(folds, f"Fitting {name_of(method.learner)}"), done, strict=True)
            ]
        scores = np.zeros((len(self.photos), len(method.grading.classes)), np.float32)
        for fold, fitted in enumerate(parts[::-1]):
            unseen = samples.original & (self.folds[samples.photo] == fold)
            scores[samples.photo[unseen]] = fitted.score(samples.features[unseen])
        return whole, scores

    def example_patches(self) -> tuple[np.ndarray, Patches]:
        count = np.clip(_EXAMPLE_PIXELS // self.patch_px**2 // len(self.classes), 4, _EXAMPLES_PER_CLASS)
        classes = [self.found[self.labels[self.found] == label] for label in range(len(self.classes))]
        shown = np.concatenate([np.unique(own[np.linspace(0, len(own) - 1, count).astype(int)]) for own in classes])
        patches = [patch_of(read_photo(self.photos[index].path), self.patch_px, self.scale) for index in shown]
        return self.labels[shown].astype(np.int32), join_patches(patches)


def _classes_of(photos: Sequence[Photo]) -> tuple[str, ...]:
    classes = tuple(sorted({photo.label for photo in photos}))
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise SortbinError(f"Training needs 2 to {MAX_CLASSES} class folders, and found {len(classes)}.")
    for name in classes:
        if name.casefold() in (UNKNOWN, NOT_FOUND):
            raise SortbinError(f"The class name '{name}' is reserved. Rename that folder.")
    return classes


def _not_found(photos: Sequence[Photo], found: np.ndarray) -> list[Caution]:
    missed = [photos[index] for index in np.setdiff1d(np.arange(len(photos)), found)]
    advice = "Show the whole object, on a plain background of another colour."
    if lost := {photo.label for photo in missed} - {photos[index].label for index in found}:
        raise SortbinError(f"No object was found in any photo of the class '{min(lost)}'. {advice}")
    if not missed:
        return []
    some = ", ".join(str(photo.path) for photo in missed[:3])
    return [Caution("no-object", f"No object was found in {len(missed)} of the photos, such as {some}. {advice}")]
