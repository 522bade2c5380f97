"""From labelled photos to the best model that a recipe offers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from edge.errors import SortbinError
from edge.inference.confusion import NOT_FOUND, Confusion
from edge.inference.features import Features
from edge.inference.model import MAX_CLASSES, UNKNOWN, Classifier, Examples, HeldOut, Model, UsualSize
from edge.photo_set import Photo
from edge.sorting.routing import known_classes
from edge.vision.patches import Patches, join_patches
from models import validation
from models.cost import us_per_object
from models.fitting import Fitted, fit, predict_held_out
from models.learners import Learner, name_of
from models.photos import read_photo
from models.recipe import Recipe, load_recipe
from models.samples import Progress, Samples, main_object, measure_photos, no_progress
from models.validation import Caution

_EXAMPLES_PER_CLASS = 64  # enough to learn a class again when another is taught on the board
_EXAMPLE_PIXELS = 400_000  # in all
_EQUAL_ACCURACY = 0.003  # a dearer classifier must win by more than this


@dataclass(frozen=True)
class Options:
    recipe: str = "auto"
    keep: Sequence[str] = ()
    group_by: str | None = None
    mm_per_px: float | None = None
    budget_us: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Candidate:
    name: str
    classifier: Classifier
    fitted: Fitted
    held_out: Confusion
    us_per_object: float


@dataclass(frozen=True)
class Training:
    chosen: Candidate
    candidates: list[Candidate]
    cautions: list[Caution]


def train(photos: Sequence[Photo], options: Options, progress: Progress = no_progress) -> Training:
    recipe, classes = load_recipe(options.recipe), _classes_of(photos)
    keep = known_classes(options.keep, classes, "--keep names")
    labels = np.array([classes.index(photo.label) for photo in photos])
    fingerprints = np.array([photo.fingerprint() for photo in photos], np.uint64)
    groups = validation.groups_of(photos, fingerprints, options.group_by)
    features = Features(recipe.feature_names(scale_known=options.mm_per_px is not None))
    samples = measure_photos(
        photos, features.names, recipe.patch_px, options.mm_per_px, recipe.copies, options.seed, progress
    )
    found = samples.photo[samples.original]
    cautions = validation.duplicates(photos, fingerprints) + _not_found(photos, found)
    folds = np.full(len(photos), -1)
    folds[found] = validation.assign_folds(classes, labels[found], groups[found], options.seed)
    shown, patches = _example_patches(photos, labels, found, recipe, options.mm_per_px)

    candidates = []
    for learner in recipe.classifier:
        fitted, scores = _fit_and_validate(learner, samples, labels, folds, options.seed, progress)
        held_out = Confusion.of(classes, labels, np.where(folds < 0, -1, scores.argmax(axis=1)))
        model = Model(
            recipe=options.recipe.replace("\\", "/").rpartition("/")[2],
            classes=classes,
            keep=keep,
            patch_px=recipe.patch_px,
            views=recipe.views,
            mm_per_px=options.mm_per_px,
            usual_size=UsualSize.of(samples.sizes),
            stages=(features, *fitted.stages),
            held_out=HeldOut.of(int(folds.max()) + 1, held_out, labels[found], scores[found]),
            examples=Examples.of(shown, patches, (features, *fitted.stages)),
            trained_on=np.unique(fingerprints),
        )
        classifier = Classifier(model)
        candidates.append(Candidate(name_of(learner), classifier, fitted, held_out, us_per_object(classifier)))
    return Training(_choose(candidates, options.budget_us), candidates, cautions)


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


def _example_patches(
    photos: Sequence[Photo], labels: np.ndarray, found: np.ndarray, recipe: Recipe, mm_per_px: float | None
) -> tuple[np.ndarray, Patches]:
    shown, patches = [], []
    count = np.clip(_EXAMPLE_PIXELS // recipe.patch_px**2 // (labels.max() + 1), 4, _EXAMPLES_PER_CLASS)
    for label in np.unique(labels):
        own = found[labels[found] == label]
        for index in np.unique(own[np.linspace(0, len(own) - 1, count).astype(int)]):
            picture = read_photo(photos[index].path)
            patches.append(main_object(picture.pixels, recipe.patch_px, picture.mm_per_px(mm_per_px)))
            shown.append(label)
    return np.array(shown, np.int32), join_patches(patches)


def _fit_and_validate(
    learner: Learner, samples: Samples, labels: np.ndarray, folds: np.ndarray, seed: int, progress: Progress
) -> tuple[Fitted, np.ndarray]:
    """Return the learner fitted to everything, and each photo's scores by a fit that left out its fold."""
    jobs = [delayed(fit)(learner, samples.features, labels[samples.photo], samples.noise, seed)]
    jobs += [delayed(predict_held_out)(learner, samples, labels, folds == n, seed) for n in range(folds.max() + 1)]
    with threadpool_limits(1):
        done = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
        fitted, *parts = [result for _, result in zip(progress(jobs, f"Fitting {name_of(learner)}"), done, strict=True)]
    scores = np.zeros((len(labels), labels.max() + 1), np.float32)
    for photos, part in parts:
        scores[photos] = part
    return fitted, scores


def _choose(candidates: list[Candidate], budget_us: float | None) -> Candidate:
    affordable = [each for each in candidates if budget_us is None or each.us_per_object <= budget_us]
    if not affordable:
        cheapest = min(each.us_per_object for each in candidates)
        raise SortbinError(
            f"The cheapest model takes {cheapest:.1f} us an object here, over the budget of {budget_us:g}. "
            "Raise --budget-us, or use a recipe with fewer features."
        )
    best = max(each.held_out.balanced_accuracy for each in affordable)
    return next(each for each in affordable if each.held_out.balanced_accuracy >= best - _EQUAL_ACCURACY)
