"""A set of photos, measured once and dealt into folds, on which any number of methods can be tried."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from joblib import delayed
from threadpoolctl import threadpool_limits

from edge.errors import SortbinError, printable
from edge.inference.confusion import NOT_FOUND
from edge.inference.model import MAX_NAME, UNKNOWN
from edge.inference.novelty import Novelty
from edge.inference.stage import MAX_CLASSES
from edge.photo_set import Photo
from edge.teaching.lessons import novelty_of
from edge.teaching.variations import jitter
from edge.vision.features import FAMILY_OF, NOISE_OF
from edge.vision.fixed import ONE
from edge.vision.patches import Patches, join_patches
from models import honesty, validation
from models.fitting import Fitted, Method, fit
from models.learners import name_of
from models.learners.lesson import Lesson
from models.learners.simple import RulesAlone
from models.photos import Picture, read_photo
from models.recipe import Recipe
from models.rules import Grading
from models.samples import Progress, Scale, in_parallel, measure_photos, patch_of
from models.sightings import Sighting, sightings_in
from models.validation import Caution

_EXAMPLES_PER_CLASS = 64  # enough to learn a class again when another is taught on the board
_EXAMPLE_PIXELS = 400_000  # in all
_FULL_JITTER_FEATURES = 64  # with more, so much jitter would add up and hide the classes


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
        return printable(self.recipe.replace("\\", "/").rpartition("/")[2])[:MAX_NAME]


class Course:
    """`labels`, `groups` and `folds` have an entry for each specimen. All `recipes` get the first one's copies."""

    def __init__(
        self, photos: Sequence[Photo], recipes: Sequence[Recipe], options: Options, scale: Scale, progress: Progress
    ) -> None:
        self.photos, self.options, self.scale, self._progress = photos, options, scale, progress
        self.classes, self.fingerprints = (
            classes_of(photos),
            np.array([each.fingerprint() for each in photos], np.uint64),
        )
        needed = defaultdict[int, set[str]](set)
        for method in (method for recipe in recipes for method in self.methods(recipe)):
            needed[method.recipe.patch_px] |= {*method.features, *method.grading.features}
        self.wanted = {px: [name for name in FAMILY_OF if name in names] for px, names in needed.items()}
        copies = 4 if recipes[0].copies is None else recipes[0].copies
        self.samples = samples = measure_photos(photos, self.wanted, scale, copies, options.seed, progress)
        self.labels = np.array([self.classes.index(each.label) for each in samples.specimens])
        self.found, owners = samples.source[samples.original], np.array([each.photo for each in samples.specimens])
        self.missed = [photos[index].path for index in np.unique(np.delete(owners, self.found)).tolist()]
        self.cautions = self._of_missed()
        if (clumped := sum(each.clumped for each in samples.clues)) > len(self.labels) / 10:
            message = f"About {clumped} objects lie in clumps that could not be parted, and were left out."
            self.cautions.append(Caution("left-out", f"{message} Spread them out, or draw boxes."))
        pairs = np.concatenate([validation.same_files(self.fingerprints), honesty.near_copies(samples.clues)])
        self.cautions[:0] = honesty.duplicates(photos, pairs, validation.groups_of(photos, pairs[:0], options.group_by))
        self.groups = self._groups(owners, pairs)
        self.folds = np.full(len(self.labels), -1)
        self.folds[self.found] = validation.assign_folds(
            self.classes, self.labels[self.found], self.groups[self.found], options.seed
        )
        labels, folds = np.full((2, len(photos)), -1)
        labels[owners], folds[owners[self.found]] = self.labels, self.folds[self.found]
        labels[owners[labels[owners] != self.labels]] = -1
        self.cautions += honesty.leaks(samples.clues, labels, folds, self.classes)
        self.cautions += [] if options.group_by else honesty.ungrouped(photos)

    def _groups(self, owners: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Copies, and the objects of one photo, go together unless that would leave a class nothing to hold out."""
        exact = validation.same_files(self.fingerprints)
        for links in (pairs, exact):
            groups = validation.groups_of(self.photos, links, self.options.group_by)[owners]
            counts = [
                len(set(groups[self.found][self.labels[self.found] == n].tolist())) for n in range(len(self.classes))
            ]
            if min(counts) > 1 or self.options.group_by:
                break
        for label in (n for n, count in enumerate(counts) if count == 1 and not self.options.group_by):
            if len(set(owners[own := self.labels == label].tolist())) == 1 and own.sum() > 1:
                groups[own] = groups.max() + 1 + np.arange(own.sum())
                message = f"All of '{self.classes[label]}' is in one photo, so its light may flatter the score."
                self.cautions.append(Caution("one-photo", f"{message} Take a second."))
        return groups

    def _of_missed(self) -> list[Caution]:
        advice = "Show the whole object, on a plain background of another colour."
        if lost := set(self.classes) - {self.classes[label] for label in self.labels[self.found]}:
            raise SortbinError(f"No object was found in any photo of the class '{min(lost)}'. {advice}")
        if not self.missed:
            return []
        count, some = len(self.labels) - len(self.found), ", ".join(map(str, self.missed[:3]))
        return [
            Caution("no-object", f"No object was found in {count} of the photos or boxes, such as {some}. {advice}")
        ]

    def methods(self, recipe: Recipe) -> list[Method]:
        has_scale = self.scale.mm_per_px is not None
        grading = Grading.of(self.classes, self.options.keep, recipe.rule, recipe.grades, has_scale)
        learners = recipe.classifier if len(self.classes) > 1 else [RulesAlone()]
        return [Method(recipe, learner, grading, recipe.feature_names(has_scale)) for learner in learners]

    def try_out(self, method: Method, seed: int) -> tuple[Fitted, np.ndarray]:
        """Return a method fitted to everything, and each specimen's scores by a fit that left out its fold."""
        samples, best = self.samples, self.classes.index(method.grading.sound[0])
        (names, features), folds = samples.tables[method.recipe.patch_px], self.folds[samples.source]
        noise, rows = np.array([NOISE_OF[name] * ONE for name in names], float), features.copy()
        noise *= min(_FULL_JITTER_FEATURES / len(method.features), 1)
        rows[~samples.original] = jitter(rows[~samples.original], noise, np.random.default_rng(self.options.seed))
        whole = Lesson(rows, self.labels[samples.source], self.groups[samples.source], seed, best)
        jobs = [delayed(_fit_to)(method, names, whole, folds != fold) for fold in range(-1, folds.max() + 1)]
        with threadpool_limits(1):
            fitted, *parts = in_parallel(jobs, f"Fitting {name_of(method.learner)}", self._progress)
        scores = np.zeros((len(self.labels), len(method.grading.classes)), np.float32)
        for fold, part in enumerate(parts):
            unseen = samples.original & (folds == fold)
            scores[samples.source[unseen]] = part.score(features[unseen])
        return fitted, scores

    def novelty(self, patch_px: int, names: Sequence[str], share: float) -> tuple[Novelty, float]:
        """Return a stage for a model of these features, and the share of held-out objects that it calls unknown."""
        samples, table = self.samples, self.samples.tables[patch_px]
        features = table.features.take([table.names.index(name) for name in names], axis=1)
        labels, folds = self.labels[samples.source], self.folds[samples.source]
        with threadpool_limits(1):
            return novelty_of(names, patch_px, features, labels, folds, samples.original, share)

    def sightings(self, specimens: Sequence[int]) -> Iterator[tuple[Picture, Sighting]]:
        for photo, own in groupby((self.samples.specimens[index] for index in specimens), key=lambda each: each.photo):
            picture = read_photo(self.photos[photo].path)
            found = sightings_in(self.photos[photo], picture.pixels)
            yield from ((picture, found[each.place]) for each in own)

    def example_patches(self, patch_px: int) -> tuple[np.ndarray, Patches]:
        count = np.clip(_EXAMPLE_PIXELS // patch_px**2 // len(self.classes), 4, _EXAMPLES_PER_CLASS)
        classes = [self.found[self.labels[self.found] == label] for label in range(len(self.classes))]
        shown = np.unique(np.concatenate([own[np.linspace(0, len(own) - 1, count).astype(int)] for own in classes]))
        patches = [patch_of(each, picture, patch_px, self.scale) for picture, each in self.sightings(shown.tolist())]
        return self.labels[shown].astype(np.int32), join_patches(patches)


def _fit_to(method: Method, names: tuple[str, ...], whole: Lesson, rows: np.ndarray) -> Fitted:
    return fit(method, names, Lesson(whole.rows[rows], whole.labels[rows], whole.groups[rows], whole.seed, whole.best))


def classes_of(photos: Sequence[Photo]) -> tuple[str, ...]:
    classes = tuple(sorted({label for photo in photos for label in photo.labels}))
    if len(classes) > MAX_CLASSES:
        raise SortbinError(f"Training takes up to {MAX_CLASSES} classes, and found {len(classes)}.")
    for name in classes:
        if name.casefold() in (UNKNOWN, NOT_FOUND):
            raise SortbinError(f"The class name '{name}' is reserved. Rename that folder.")
    return classes
