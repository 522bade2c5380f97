"""Classifiers that a recipe can name.

`fit` returns a floating-point original that has `predict`, and `export` turns that into a stage that the board runs.
"""

from typing import Any

from edge.listing import any_of

Learner: Any = any_of(
    __name__,
    "mlp:MlpLearner",
    "ridge:RidgeLearner",
    "svm:LinearSvmLearner",
    "svm:RbfSvmLearner",
    "svm:SwarmSvmLearner",
    "svm:PolySvmLearner",
    "linear:SparseSvmLearner",
    "linear:LogisticLearner",
    "linear:LdaLearner",
    "trees:TreeLearner",
    "trees:ForestLearner",
    "trees:AdaBoostLearner",
    "limits:LimitsLearner",
    "bayes:BayesLearner",
    "nets:ClassNetsLearner",
    "nets:SwarmNetLearner",
    "simple:FuzzyLearner",
    "simple:NearestLearner",
    "simple:RulesAlone",
)


def name_of(learner: Learner) -> str:
    return str(learner.__struct_config__.tag)
