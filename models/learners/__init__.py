"""Classifiers that a recipe can name.

`fit` returns a floating-point original that has `predict`, and `export` turns that into a stage that the board runs.
"""

from models.learners.bayes import BayesLearner
from models.learners.mlp import MlpLearner
from models.learners.nets import ClassNetsLearner, SwarmNetLearner
from models.learners.simple import FuzzyLearner, NearestLearner, RulesAlone
from models.learners.svm import LinearSvmLearner, RbfSvmLearner, SwarmSvmLearner

Learner = (
    MlpLearner
    | LinearSvmLearner
    | RbfSvmLearner
    | SwarmSvmLearner
    | BayesLearner
    | ClassNetsLearner
    | SwarmNetLearner
    | FuzzyLearner
    | NearestLearner
    | RulesAlone
)


def name_of(learner: Learner) -> str:
    return str(learner.__struct_config__.tag)
