"""Thresholds on features, which overrule a learned class."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from edge.inference.stage import MAX_CLASSES, MAX_COLUMNS, Stage
from edge.vision.fixed import ONE

MAX_RULES = 32

Index = Annotated[int, Meta(ge=0, lt=MAX_COLUMNS)]
Label = Annotated[int, Meta(ge=0, le=MAX_CLASSES)]


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    label: Label
    overrules: tuple[Label, ...]  # the classes that it may replace
    below: dict[Index, float]  # by the feature's place in the first stage. All limits must be met.
    above: dict[Index, float]


class Rules(Stage, frozen=True, tag="rules"):
    """The first rule that fits an object, and may replace its class, does so with a score of one."""

    rules: Annotated[tuple[Rule, ...], Meta(max_length=MAX_RULES)]
    classes: Label  # more than the classifier has, if rules name classes of their own

    def renumbered(self, places: list[int], classes: int) -> "Rules":
        """Return them for a model in which the old classes have these places. They leave new classes alone."""
        moved = (Rule(places[r.label], tuple(places[n] for n in r.overrules), r.below, r.above) for r in self.rules)
        return Rules(tuple(moved), classes)

    def build_on(self, learned: int, features: int) -> tuple[Callable[[np.ndarray, np.ndarray], np.ndarray], int]:
        """Return a function of scores and features."""
        if learned > self.classes or any(
            max(rule.label, *rule.overrules, 0) >= self.classes or max(*rule.below, *rule.above, 0, 0) >= features
            for rule in self.rules
        ):
            raise ValueError("a rule names a class or a feature that it lacks")
        sure = np.eye(self.classes, dtype=np.float32)
        replaceable = [np.isin(np.arange(self.classes), rule.overrules) for rule in self.rules]

        def run(learned_scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
            scores, labels = learned_scores @ sure[:learned], learned_scores.argmax(axis=1)
            for rule, may in zip(self.rules[::-1], replaceable[::-1], strict=True):
                fits = may[labels]
                for column, limit in rule.below.items():
                    fits &= rows[:, column] < limit * ONE
                for column, limit in rule.above.items():
                    fits &= rows[:, column] > limit * ONE
                scores[fits] = sure[rule.label]
            return scores

        return run, self.classes


class Constant(Stage, frozen=True, tag="constant"):
    """Gives every object one class, for a model that is rules alone."""

    label: Label
    classes: Label

    def build(self, inputs: int) -> tuple[Callable[[np.ndarray], np.ndarray], int]:
        if self.label >= self.classes:
            raise ValueError("it gives a class that it lacks")
        sure = np.eye(self.classes, dtype=np.float32)[self.label]
        return lambda rows: np.tile(sure, (len(rows), 1)), self.classes
