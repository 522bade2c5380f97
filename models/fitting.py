"""Fitting a recipe's steps to features, and exporting them as stages."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from edge.inference.features import Features
from edge.inference.scaling import Leading, Logistic, ZScore
from edge.inference.stages import AnyStage, chain, only_rules_for
from edge.vision.features import NOISE_OF
from edge.vision.fixed import ONE
from models.learners import Learner
from models.learners.lesson import Lesson
from models.recipe import Recipe
from models.rules import Grading


@dataclass(frozen=True)
class Method:
    recipe: Recipe
    learner: Learner
    grading: Grading
    features: tuple[str, ...]  # to learn from, or to choose among


@dataclass(frozen=True)
class Fitted:
    """Its methods take rows of all the features that were measured."""

    columns: list[int]  # those that it uses; any that only rules use come last
    stages: tuple[AnyStage, ...]
    learned: int  # classes
    scaling: tuple[AnyStage, ...]  # those of them before the projection
    originals: tuple[Any, Any]  # in floating point: the projection or None, and the classifier

    @property
    def names(self) -> tuple[str, ...]:
        return cast(Features, self.stages[0]).names

    def score(self, features: np.ndarray) -> np.ndarray:
        """Rules that give classes of their own are left out: no photo's folder says whether they are right."""
        stages = only_rules_for(range(self.learned), self.stages[1:])
        return chain(stages, len(self.columns))[0](features.take(self.columns, axis=1))

    def agreement(self, features: np.ndarray) -> float:
        """Return the share of rows to which the export gives the originals' label, before any rule."""
        rows, (projection, classifier) = features.take(self.columns, axis=1), self.originals
        learned = only_rules_for((), self.stages[1:])
        scaled = chain(self.scaling, len(self.columns))[0](rows).astype(float)
        original = classifier.predict(projection.transform(scaled) if projection else scaled)
        return float(np.mean(chain(learned, len(self.columns))[0](rows).argmax(axis=1) == original))


def _scaling(recipe: Recipe, features: np.ndarray, names: list[str]) -> tuple[AnyStage, ...]:
    z_score = ZScore.fitted(features, np.array([NOISE_OF[name] * ONE for name in names]))
    return (z_score, Logistic(recipe.logistic_spread)) if recipe.scaling == "logistic" else (z_score,)


def fit(method: Method, measured: tuple[str, ...], lesson: Lesson) -> Fitted:
    """`lesson` has a column for each name in `measured`."""
    recipe, names = method.recipe, list(method.features)

    def columns_of(names: list[str]) -> np.ndarray:
        return lesson.rows.take([measured.index(name) for name in names], axis=1)

    if recipe.selection:
        scaled = chain(_scaling(recipe, columns_of(names), names), len(names))[0](columns_of(names))
        names = [names[column] for column in recipe.selection.choose(replace(lesson, rows=scaled), columns_of(names))]
    scaling = _scaling(recipe, columns_of(names), names)
    rows, used = chain(scaling, len(names))[0](columns_of(names)), list(dict.fromkeys(names + method.grading.features))
    scaling = (Leading(len(names)), *scaling) if len(used) > len(names) else scaling
    stages, projection = [Features(tuple(used)), *scaling], None
    if recipe.projection:
        stages += recipe.projection.export(projection := recipe.projection.fit(rows))
        rows = projection.transform(rows.astype(float))
    classifier: Any = method.learner.fit(replace(lesson, rows=rows))
    stages.append(method.learner.export(classifier, rows))
    if method.grading.rules:
        stages.append(method.grading.stage(used))
    return Fitted(
        [measured.index(name) for name in used], tuple(stages), lesson.classes, scaling, (projection, classifier)
    )
