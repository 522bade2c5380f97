"""Every kind of stage, and running some in turn. A new kind is a file beside this one, and a line here."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from edge.inference.features import Features
from edge.inference.novelty import Novelty
from edge.inference.rules import Rules
from edge.inference.stage import MAX_COLUMNS, Run, Stage, expect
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

_REPLAYED_AT_ONCE = 32  # rows
SCORE_TOLERANCE = 0.05  # runtimes differ by one int8 count, and processors in the last bits of a float


def only_rules_for(labels: Collection[int], stages: Sequence[AnyStage]) -> list[AnyStage]:
    """Return stages without the rules that give any other class."""
    return [
        Rules(tuple(rule for rule in each.rules if rule.label in labels), each.classes)
        if isinstance(each, Rules)
        else each
        for each in stages
    ]


def chain(stages: Sequence[AnyStage], inputs: int = 0) -> tuple[Run, int]:
    """Return one function that runs the stages in turn, and how many columns it gives."""
    runs, features, rulings = [], inputs, list[Callable[[np.ndarray, np.ndarray], np.ndarray]]()
    for stage in stages:
        if isinstance(stage, Features) != (inputs == 0):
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

    def run_all(features: np.ndarray) -> np.ndarray:
        rows = features
        for run in runs:
            rows = run(rows)
        for ruling in rulings:
            rows = ruling(rows, features)
        return rows

    return run_all, inputs


def check_replay(features: np.ndarray, classify: Run, stored_features: np.ndarray, stored_scores: np.ndarray) -> None:
    if not len(features) or not np.array_equal(features, expect(stored_features, np.int32, *features.shape)):
        raise ValueError("this machine measures its example patches differently")
    parts = np.split(features, range(_REPLAYED_AT_ONCE, len(features), _REPLAYED_AT_ONCE))
    scores = np.concatenate([classify(part) for part in parts])
    if not np.abs(scores - expect(stored_scores, np.float32, *scores.shape)).max() <= SCORE_TOLERANCE:
        raise ValueError("this machine scores its example patches differently")
