"""The published methods, on the real photo sets. About ten minutes.

python -m benchmarks.methods DATA [coffee] [colour] [grade] [gates] [leaves] [exports]
"""

import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.figures import sortbin
from benchmarks.targets import finish, report
from edge.inference.model_file import load
from edge.photo_set import list_photos
from models.built_in import BUILT_IN
from models.course import Course, Options
from models.fitting import fit
from models.learners import name_of
from models.learners.lesson import Lesson
from models.recipe import load_recipe
from models.rules import Grading
from models.samples import Scale, measure_photos, no_progress

EXAMPLES = Path(__file__).parent.parent / "examples"
GROUPS = "--group-by", "^[^_]+"


def _compare(folder: Path, model: Path, recipe: str, *words: object) -> Any:
    trained = sortbin(
        "train", folder / "train", "-o", model, "--recipe", recipe, "--compare", "--test", folder / "test", *words
    )
    print(f"{recipe}, with {', '.join(trained['features'])}")
    for row in trained["comparison"]:
        spread = f" +- {row['test_deviation']:.4f}" * (row["seeds"] > 1)
        print(
            f"  {row['name']}: {row['features']} features, held out {row['held_out']:.4f}, "
            f"test {row['test']:.4f}{spread}, {row['us_per_object']} us"
        )
    return trained


def coffee(data: Path, model: Path) -> None:
    trained = _compare(data / "cherries", model, "coffee-ripeness", "--keep", "ripe", *GROUPS)
    report("features chosen", len(trained["features"]), most=12)
    report("test error", 1 - sortbin("evaluate", model, data / "cherries" / "test")["accuracy"], most=0.054)
    classifier, times_s = load(model), []
    patches = classifier.model.examples.patches(classifier.model.patch_px)
    for row in range(len(patches.box)):
        one, began_s = patches.take(slice(row, row + 1)), time.perf_counter()
        classifier.classify(classifier.measure(one)).argmax()
        times_s.append(time.perf_counter() - began_s)
    report("patch to label, one fruit at a time, median us", 1e6 * float(np.median(times_s)), most=55)
    sorted_ = sortbin("demo", "--model", model, "--photos", data / "cherries", "--seconds", 30)
    report("simulated: rejects removed", sorted_["rejects_removed"])
    report("simulated: good lost", sorted_["good_lost"])


def colour(data: Path, model: Path) -> None:
    _compare(data / "apple-varieties", model, "apple-colour")
    report("test accuracy", sortbin("evaluate", model, data / "apple-varieties" / "test")["accuracy"], least=0.96)


def grade(data: Path, model: Path) -> None:
    apples, sizes = data / "apples", ("--sizes", data / "apples" / "diameters.csv")
    _compare(apples, model, "apple-grade", "--keep", "healthy", *GROUPS, *sizes)
    one = sortbin("evaluate", model, apples / "test", *sizes)
    report(f"test accuracy from one view, {one['confusion']}", one["accuracy"], least=0.95)
    for fuse in ("worst", "mean"):
        three = sortbin("evaluate", model, apples / "test", "--views", 3, *GROUPS, "--fuse", fuse)
        report(f"  from the {fuse} of three, {three['confusion']}", three["accuracy"], least=0.98 * (fuse == "worst"))
    report("diameter, mean error in mm", one["diameter_error_mm"], most=2.5)


def gates(data: Path, model: Path) -> None:
    apples, recipe, seconds, stopped_s = data / "apples", model.with_suffix(".toml"), 60, 5
    recipe.write_text(BUILT_IN["apple-grade"].read_text() + (EXAMPLES / "apple-sizes.toml").read_text())
    sortbin(
        "train",
        apples / "train",
        "-o",
        model,
        "--recipe",
        recipe,
        "--keep",
        "healthy",
        *GROUPS,
        "--sizes",
        apples / "diameters.csv",
    )
    rig = "--rig", EXAMPLES / "apple-rig.toml", "--scene", EXAMPLES / "apple-scene.toml"
    result = sortbin(
        "demo", "--model", model, "--photos", apples, *GROUPS, *rig, "--rate", 9, "--seconds", seconds, "--real-time"
    )
    print(result["bins"])
    report(f"simulated, real time: apples a second, with a stop of {stopped_s} s", result["fed"] / seconds, least=8)
    report("  meant for a gate, and went into it", result["marked_hit"], least=1)
    for key in ("strays", "late_shots", "unjudged"):
        report(f"  {key}", result[key], most=0)


def leaves(data: Path, model: Path) -> None:
    _compare(data / "leaves", model, "leaf-species")
    recipe, exam = load_recipe("leaf-species"), list_photos(data / "leaves" / "test")
    course = Course(list_photos(data / "leaves" / "train"), [recipe], Options(), Scale(), no_progress)
    taught, tried = (
        course.samples,
        measure_photos(exam, course.wanted, Scale(), 0, 0, no_progress),
    )
    truth, labels = np.array([course.classes.index(photo.label) for photo in exam]), course.labels[taught.source]
    accuracies = defaultdict(list)
    for seed in range(100):
        four = np.sort(np.random.default_rng(seed).choice(len(course.classes), 4, replace=False))
        rows, asked = np.isin(labels, four), np.isin(truth[tried.source], four)
        lesson = Lesson(
            taught.tables[recipe.patch_px].features[rows],
            np.searchsorted(four, labels[rows]),
            np.flatnonzero(rows),
            seed,
        )
        for name, rival in recipe.rivals(bool(recipe.rival)).items():
            method = replace(course.methods(rival)[0], grading=Grading.of(tuple(map(str, four)), (), (), False, False))
            called = four[
                fit(method, taught.tables[recipe.patch_px].names, lesson)
                .score(tried.tables[recipe.patch_px].features[asked])
                .argmax(axis=1)
            ]
            accuracies[name].append(np.sum(called == truth[tried.source][asked]) / np.isin(truth, four).sum())
    for index, (name, each) in enumerate(accuracies.items()):
        report(
            f"100 sets of four species, {name}, worst {min(each):.2f}", float(np.mean(each)), least=0.96 * (index == 0)
        )


def exports(data: Path, model: Path) -> None:
    sets = {
        "cherries": ("mlp", "svm-linear", "svm-rbf", "coffee-ripeness"),
        "apple-varieties": ("apple-colour",),
        "apples": ("apple-grade",),
        "leaves": ("leaf-species",),
    }
    for folder, names in sets.items():
        lessons, exam = (list_photos(data / folder / part) for part in ("train", "test"))
        for name in names:
            recipes = (recipe := load_recipe(name)).rivals(bool(recipe.rival)) or {
                name_of(recipe.classifier[0]): recipe
            }
            course = Course(lessons, list(recipes.values()), Options(), Scale(), no_progress)
            taught = course.samples
            unseen = measure_photos(exam, course.wanted, Scale(), 0, 0, no_progress).tables[recipe.patch_px].features
            lesson = Lesson(
                taught.tables[recipe.patch_px].features, course.labels[taught.source], course.groups[taught.source], 0
            )
            for rival, each in recipes.items():
                agreement = fit(course.methods(each)[0], taught.tables[recipe.patch_px].names, lesson).agreement(unseen)
                report(f"{name}, {rival}: the export gives its original's label", agreement, least=0.995)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (coffee, colour, grade, gates, leaves, exports)}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[2:] or parts:
            parts[part](Path(sys.argv[1]), Path(scratch) / "model.sortbin")
    finish()
