"""Classifiers that a recipe can name.

`fit` returns a floating-point original that has `predict`, and `export` turns that into a stage that the board runs.
"""

from models.learners.bayes import BayesLearner
from models.learners.limits import LimitsLearner
from models.learners.linear import LdaLearner, LogisticLearner, SparseSvmLearner
from models.learners.mlp import MlpLearner
from models.learners.nets import ClassNetsLearner, SwarmNetLearner
from models.learners.ridge import RidgeLearner
from models.learners.simple import FuzzyLearner, NearestLearner, RulesAlone
from models.learners.svm import LinearSvmLearner, PolySvmLearner, RbfSvmLearner, SwarmSvmLearner
from models.learners.trees import AdaBoostLearner, ForestLearner, TreeLearner

Learner = (
    MlpLearner
    | RidgeLearner
    | LinearSvmLearner
    | RbfSvmLearner
    | SwarmSvmLearner
    | PolySvmLearner
    | SparseSvmLearner
    | LogisticLearner
    | LdaLearner
    | TreeLearner
    | ForestLearner
    | AdaBoostLearner
    | LimitsLearner
    | BayesLearner
    | ClassNetsLearner
    | SwarmNetLearner
    | FuzzyLearner
    | NearestLearner
    | RulesAlone
)


def name_of(learner: Learner) -> str:
    return str(learner.__struct_config__.tag)
