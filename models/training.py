"""From labelled photos to the best model that a recipe offers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.errors import SortbinError
from edge.inference.model import Classifier, Examples, HeldOut, Model, UsualSize
from edge.photo_set import Photo
from edge.sorting.routing import known_classes
from edge.vision.patches import Patches
from models.cost import us_per_object
from models.course import Course, Options
from models.fitting import Fitted, Method
from models.learners import name_of
from models.recipe import Recipe, load_recipe
from models.report import Report
from models.samples import Progress, no_progress
from models.validation import Caution

__all__ = ["Candidate", "Options", "Training", "train"]

_EQUAL_ACCURACY = 0.003  # a dearer classifier must win by more than this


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


def train(
    photos: Sequence[Photo], options: Options, progress: Progress = no_progress, compare: bool = False
) -> Training:
    recipe = load_recipe(options.recipe)
    if not isinstance(recipe, Recipe):
        raise SortbinError(f"The recipe {options.recipe} is for surfaces, and not for separate objects.")
    rivals = recipe.rivals(compare)
    course = Course(photos, [recipe, *rivals.values()], options, progress)
    examples = course.example_patches()

    def candidates_of(recipe: Recipe, seed: int) -> list[Candidate]:
        return [_candidate(course, method, seed, examples) for method in course.methods(recipe)]

    candidates = candidates_of(recipe, options.seed)
    seeds = range(options.seed, options.seed + recipe.rival_seeds)
    compared = {name: [_choose(candidates_of(each, seed), None) for seed in seeds] for name, each in rivals.items()}
    chosen = _choose(candidates, options.budget_us)
    cautions = course.cautions + _of_grading(recipe, course) + _of_new_classes(chosen, course)
    return Training(chosen, candidates, cautions, course, compared)


def _candidate(course: Course, method: Method, seed: int, examples: tuple[np.ndarray, Patches]) -> Candidate:
    classes, found = method.grading.classes, course.found
    fitted, scores = course.try_out(method, seed)
    held_out = Report(classes, course.labels, scores)
    model = Model(
        recipe=course.options.recipe_name,
        classes=classes,
        keep=known_classes(course.options.keep, classes, "--keep names"),
        grades=method.grading.grades,
        patch_px=course.patch_px,
        views=method.recipe.views,
        fuse=method.recipe.fuse,
        mm_per_px=course.scale.mm_per_px,
        size_offset_mm=course.scale.offset_mm,
        usual_size=UsualSize.of(course.samples.sizes),
        stages=fitted.stages,
        held_out=HeldOut.of(int(course.folds.max()) + 1, held_out.confusion, course.labels[found], scores[found]),
        examples=Examples.of(*examples, fitted.stages),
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
    originals, cautions = course.samples.features[course.samples.original], []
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
    best = max(each.held_out.confusion.balanced_accuracy for each in affordable)
    return next(each for each in affordable if each.held_out.confusion.balanced_accuracy >= best - _EQUAL_ACCURACY)
