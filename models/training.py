"""From labelled photos to the best model that a recipe offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from edge.errors import SortbinError
from edge.inference.classifier import Classifier
from edge.inference.confidence import Calibration
from edge.inference.model import Examples, HeldOut, Model, UsualSize
from edge.inference.rules import Rules
from edge.photo_set import Photo, group_names
from edge.sorting.routing import known_classes
from edge.vision.patches import Patches
from models import honesty
from models.cost import us_per_object
from models.course import Course, Options, classes_of
from models.fitting import Fitted, Method
from models.learners import name_of
from models.recipe import Recipe, load_recipe
from models.report import Report
from models.samples import Progress, Scale, no_progress
from models.search import search
from models.sizes import fit_scale, read_sizes
from models.validation import Caution

__all__ = ["Candidate", "Options", "Training", "train"]

_EQUAL_ACCURACY, _EQUAL_LOSS = 0.003, 1.12  # a dearer model must win by more than this much, or this factor
_UNKNOWN_OF_GOOD_ALONE = 0.02


@dataclass(frozen=True)
class Candidate:
    name: str
    classifier: Classifier
    fitted: Fitted
    held_out: Report
    us_per_object: float


@dataclass(frozen=True)
class Training:
    chosen: Candidate
    candidates: list[Candidate]
    cautions: list[Caution]
    course: Course
    rivals: dict[str, list[Candidate]]  # one for each seed
    size_error_mm: float | None


def train(
    photos: Sequence[Photo], options: Options, progress: Progress = no_progress, compare: bool = False
) -> Training:
    recipe = load_recipe(options.recipe)
    if not isinstance(recipe, Recipe):
        raise SortbinError(f"The recipe {options.recipe} is for surfaces, and not for separate objects.")
    rivals = recipe.rivals(compare)
    known_classes(options.keep, (*classes_of(photos), *(rule.label for rule in recipe.rule)), "--keep names")
    if options.group_by:
        group_names(photos, options.group_by)
    if options.sizes and options.mm_per_px:
        raise SortbinError("--sizes works out the scale, so leave out --mm-per-px.")
    scale, error_mm = (
        fit_scale(read_sizes(options.sizes), photos, progress) if options.sizes else (Scale(options.mm_per_px), None)
    )
    finalists = [recipe]
    if recipe.search:
        finalists = search(recipe, photos, scale, options.group_by, options.budget_us, options.seed, progress)
    course = Course(photos, [*finalists, *rivals.values()], options, scale, progress)
    examples = cache(course.example_patches)

    def candidates_of(recipe: Recipe, seed: int) -> list[Candidate]:
        return [_candidate(course, method, seed, examples(recipe.patch_px)) for method in course.methods(recipe)]

    candidates = [each for finalist in finalists for each in candidates_of(finalist, options.seed)]
    seeds = range(options.seed, options.seed + recipe.rival_seeds)
    compared = {name: [_choose(candidates_of(each, seed), None) for seed in seeds] for name, each in rivals.items()}
    chosen = _choose(candidates, options.budget_us)
    cautions = course.cautions + _of_grading(recipe, course) + _of_new_classes(chosen, course)
    if len(course.classes) > 1:
        cautions += honesty.uncertainty(chosen.held_out, course.groups)
    else:
        message = (
            f"There is one class, '{course.classes[0]}'. It passes, and whatever is unlike it is unknown, and ejected."
        )
        cautions.append(Caution("one-class", f"{message} No score says what that catches: evaluate on some rejects."))
    return Training(chosen, candidates, cautions, course, compared, error_mm)


def _candidate(course: Course, method: Method, seed: int, examples: tuple[np.ndarray, Patches]) -> Candidate:
    classes, found, recipe, is_alone = method.grading.classes, course.found, method.recipe, len(course.classes) == 1
    fitted, scores = course.try_out(method, seed)
    stages, unknown_share = list(fitted.stages), 0.0
    if not is_alone and not isinstance(stages[-1], Rules):
        stages.append(calibration := Calibration.fitted(scores[found], course.labels[found]))
        scores[found] = calibration.build(len(classes))[0](scores[found])
    if share := (max(recipe.unknown or 0, _UNKNOWN_OF_GOOD_ALONE) if is_alone else recipe.unknown):
        novelty, unknown_share = course.novelty(recipe.patch_px, fitted.names, share)
        stages.append(novelty)
    held_out, folds = Report(classes, course.labels, scores), int(course.folds.max()) + 1
    model = Model(
        recipe=course.options.recipe_name,
        classes=classes,
        keep=known_classes(course.options.keep, classes, "--keep names") or course.classes * is_alone,
        grades=method.grading.grades,
        patch_px=recipe.patch_px,
        views=recipe.views,
        fuse=recipe.fuse,
        mm_per_px=course.scale.mm_per_px,
        size_offset_mm=course.scale.offset_mm,
        usual_size=UsualSize.of(course.samples.sizes),
        stages=tuple(stages),
        held_out=HeldOut.of(folds, held_out.confusion, course.labels[found], scores[found], unknown_share),
        examples=Examples.of(*examples, stages),
        trained_on=np.unique(course.fingerprints),
    )
    classifier = Classifier(model)
    return Candidate(name_of(method.learner), classifier, fitted, held_out, us_per_object(classifier))


def _of_grading(recipe: Recipe, course: Course) -> list[Caution]:
    grading, cautions = course.methods(recipe)[0].grading, []
    if grading.skipped:
        rules = "; ".join(rule.when for rule in grading.skipped)
        cautions.append(Caution("no-scale", f"Without --mm-per-px or --sizes, these rules are left out: {rules}."))
    if recipe.grades is True and (len(grading.grades) > 2 or len(course.options.keep) != 1):
        advice = "If that is wrong, list them under grades in a copy of the recipe."
        cautions.append(
            Caution("grades", f"The grades are taken as {' > '.join(grading.grades)}, best first. {advice}")
        )
    return cautions


def _of_new_classes(chosen: Candidate, course: Course) -> list[Caution]:
    """No score can judge a class that has no folder, so say what it takes."""
    originals, cautions = course.samples.tables[chosen.classifier.model.patch_px].features[course.samples.original], []
    called = chosen.classifier.classify(originals.take(chosen.fitted.columns, axis=1)).argmax(axis=1)
    for label, name in list(enumerate(chosen.classifier.model.classes))[len(course.classes) :]:
        counts = np.bincount(course.labels[course.found][called == label], minlength=len(course.classes))
        taken = ", ".join(f"{count} {each}" for each, count in zip(course.classes, counts, strict=True) if count)
        message = f"No folder is named '{name}', so it is a new class, and no score counts it."
        cautions.append(
            Caution("new-class", f"{message} Its rules take {taken or 'none'} of the {len(called)} photos.")
        )
    return cautions


def _choose(candidates: list[Candidate], budget_us: float | None) -> Candidate:
    affordable = [each for each in candidates if budget_us is None or each.us_per_object <= budget_us]
    if not affordable:
        cheapest = min(each.us_per_object for each in candidates)
        raise SortbinError(
            f"The cheapest model takes {cheapest:.1f} us an object here, over the budget of {budget_us:g}. "
            "Raise --budget-us, or use a recipe with fewer features."
        )
    best = max(affordable, key=lambda each: (each.held_out.confusion.balanced_accuracy, -each.held_out.loss)).held_out
    slack = min(_EQUAL_ACCURACY, (1 - best.confusion.balanced_accuracy) / 4)
    return next(
        each
        for each in affordable
        if each.held_out.confusion.balanced_accuracy >= best.confusion.balanced_accuracy - slack
        and each.held_out.loss <= _EQUAL_LOSS * best.loss + 0.002
    )
