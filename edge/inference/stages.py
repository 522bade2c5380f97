"""Every kind of stage, and running some in turn. A new kind is a file beside this one, and a line here."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import astuple

from edge.inference.features import Features
from edge.inference.novelty import Novelty
from edge.inference.rules import Rules
from edge.inference.stage import MAX_COLUMNS, MAX_VECTORS, Run, Stage, expect
from edge.listing import any_of

if TYPE_CHECKING:
    AnyStage = Stage
else:
    AnyStage = any_of(
        __package__,
        "features:Features",
        "scaling:Leading",
        "scaling:Asinh",
        "scaling:ZScore",
        "scaling:Logistic",
        "projection:Likeness",
        "projection:Projection",
        "mlp:Mlp",
        "svm:LinearSvm",
        "svm:RbfSvm",
        "svm:PolySvm",
        "gaussians:Gaussians",
        "net:Net",
        "forest:Forest",
        "prototypes:Prototypes",
        "ridge:KernelRidge",
        "alarm:Limits",
        "alarm:Alarm",
        "rules:Constant",
        "confidence:Calibration",
        "rules:Rules",
        "novelty:Novelty",
    )

_MOST_REPLAYED = 128  # rows, whose scores are compared
_MOST_NUMBERS = 16 << 20  # that a stage may hold at once, for its rows
SCORE_TOLERANCE = 0.05  # runtimes differ by one int8 count, and processors in the last bits of a float


def only_rules_for(labels: Collection[int], stages: Sequence[AnyStage]) -> list[AnyStage]:
    """Return stages without the rules that give any other class."""
    return [
        Rules(tuple(rule for rule in each.rules if rule.label in labels), each.classes)
        if isinstance(each, Rules)
        else each
        for each in stages
    ]


def _widest(stages: Sequence[AnyStage]) -> int:
    """Return about how many numbers they make for each row, on the way."""
    arrays = [each for stage in stages for each in astuple(stage) if isinstance(each, np.ndarray) and each.ndim > 1]
    return min(max([MAX_COLUMNS, *(math.prod(each.shape[:-1]) for each in arrays)]), MAX_VECTORS)


def chain(stages: Sequence[AnyStage], inputs: int) -> tuple[Run, int]:
    """Return one function that runs the stages after the first in turn, and how many columns it gives."""
    runs, features, rulings = [], inputs, list[Callable[[np.ndarray, np.ndarray], np.ndarray]]()
    for stage in stages:
        if isinstance(stage, Features):
            raise ValueError("features must be its first stage, and no other")
        if isinstance(stage, Rules | Novelty):
            ruling, inputs = stage.build_on(inputs, features)
            rulings.append(ruling)
        elif rulings:
            raise ValueError("rules and novelty must be its last stages")
        else:
            run, inputs = stage.build(inputs)
            runs.append(run)
        if not 1 <= inputs <= MAX_COLUMNS:
            raise ValueError(f"a stage gives {inputs} columns, and the limit is 1 to {MAX_COLUMNS}")

    most_rows = _MOST_NUMBERS // _widest(stages)

    def run_part(features: np.ndarray) -> np.ndarray:
        rows = features
        for run in runs:
            rows = run(rows)
        for ruling in rulings:
            rows = ruling(rows, features)
        return rows

    def run_all(features: np.ndarray) -> np.ndarray:
        if len(features) <= most_rows:
            return run_part(features)
        return np.concatenate([run_part(features[n : n + most_rows]) for n in range(0, len(features), most_rows)])

    return run_all, inputs


def check_replay(features: np.ndarray, classify: Run, stored_features: np.ndarray, stored_scores: np.ndarray) -> None:
    if not len(features) or not np.array_equal(features, expect(stored_features, np.int32, *features.shape)):
        raise ValueError("this machine measures its example patches differently")
    some = np.s_[:: len(features) // _MOST_REPLAYED + 1]
    scores = classify(np.ascontiguousarray(features[some]))
    stored_scores = expect(stored_scores, np.float32, len(features), scores.shape[1])[some]
    if scores.dtype.kind != "f" or not (scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=0.01)):
        raise ValueError("its scores are not shares that sum to 1")
    if not np.abs(scores - stored_scores).max() <= SCORE_TOLERANCE:
        raise ValueError("this machine scores its example patches differently")
