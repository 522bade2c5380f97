import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from edge.vision.features import FAMILY_OF
from edge.vision.fixed import ONE
from models import learners
from models.fitting import Method, fit
from models.learners.bayes import Bayes, BayesLearner
from models.learners.lesson import Lesson
from models.learners.linear import LdaLearner, LogisticLearner, SparseSvmLearner
from models.learners.mlp import MlpLearner
from models.learners.nets import ClassNetsLearner, SwarmNetLearner
from models.learners.ridge import RidgeLearner
from models.learners.simple import FuzzyLearner, NearestLearner
from models.learners.svm import LinearSvmLearner, PolySvmLearner, RbfSvmLearner, SwarmSvmLearner
from models.learners.swarm import swarm
from models.learners.trees import AdaBoostLearner, ForestLearner, TreeLearner
from models.projections import KernelPca, Pca
from models.recipe import Recipe
from models.rules import Grading
from models.selection import Selection, independent, wilks_search

NAMES = tuple(name for name, family in FAMILY_OF.items() if family == "hue")[:12]
LEARNERS = [
    MlpLearner(),
    MlpLearner(hidden=(16, 8)),
    LinearSvmLearner(),
    RbfSvmLearner(lenience=0.3),
    SwarmSvmLearner(runs=1, particles=4, steps=3),
    BayesLearner(),
    BayesLearner(rounds=5, pooling=0.2),
    ClassNetsLearner(hidden=(5, 3), steps=15),
    SwarmNetLearner(steps=10, epochs=300),
    NearestLearner(),
    FuzzyLearner(),
    RidgeLearner(vectors=200),
    PolySvmLearner(),
    SparseSvmLearner(),
    LogisticLearner(penalty="l1"),
    LogisticLearner(keep=9),
    LdaLearner(),
    TreeLearner(),
    ForestLearner(trees=20),
    AdaBoostLearner(trees=30, depth=3),
]


def clouds(classes, count=2500):
    rows, labels = make_classification(
        count, 12, n_informative=8, n_classes=classes, n_clusters_per_class=1, class_sep=2.5, random_state=0
    )
    return (rows * ONE).astype(np.int32), labels


def assert_exports_well(learner, classes, least=0.9, **steps):
    (features, labels), grading = clouds(classes), Grading.of(tuple("abcde"[:classes]), (), (), False, False)
    method = Method(Recipe(classifier=(learner,), **steps), learner, grading, NAMES)
    fitted = fit(method, NAMES, Lesson(features[:500], labels[:500], np.arange(500), seed=0))
    scores = fitted.score(features[500:])
    assert fitted.agreement(features[500:]) >= 0.995
    assert np.mean(scores.argmax(axis=1) == labels[500:]) > least
    assert scores.sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("learner", LEARNERS, ids=learners.name_of)
def test_an_exported_classifier_gives_its_originals_labels(learner, classes):
    assert_exports_well(learner, classes, 0.8 if isinstance(learner, FuzzyLearner | TreeLearner) else 0.9)


@pytest.mark.parametrize(
    "steps",
    [
        {"projection": Pca(components=8)},
        {"projection": KernelPca(components=9, gamma=0.002)},
        {"projection": KernelPca(components=20, gamma=0.05)},
        {"scaling": "logistic", "selection": Selection(most=6)},
    ],
)
def test_so_does_one_after_a_reduction(steps):
    assert_exports_well(RbfSvmLearner(), 5, **steps)


def test_bayes_is_scikit_learns_quadratic_discriminant():
    rows, labels = clouds(5)
    rows = rows + np.random.default_rng(0).normal(0, 2 * ONE, rows.shape)
    expected = QuadraticDiscriminantAnalysis().fit(rows, labels).predict(rows)
    assert np.mean(Bayes.of(rows, labels).predict(rows) == expected) > 0.998


def test_boosting_votes_by_its_errors_and_stops_at_a_half():
    rows, labels = make_classification(400, 2, n_redundant=0, class_sep=0.8, random_state=1)
    committee = BayesLearner(rounds=50).fit(Lesson(rows, labels, np.arange(400), 0))
    error = np.mean(committee.members[0].predict(rows) != labels)
    assert committee.votes[0] == pytest.approx(np.log((1 - error) / error))
    assert (1 < len(committee.votes) < 50, min(committee.votes) > 0) == (True, True)


def test_the_swarm_finds_a_minimum():
    place, _ = swarm(
        lambda p: np.square(p - (1, -2)).sum(axis=1), np.array([[-5, -5], [5, 5]]), 20, 60, np.random.default_rng(0)
    )
    assert place == pytest.approx((1, -2), abs=0.01)


def test_a_mix_of_earlier_features_is_dropped_and_wilks_finds_a_pair_that_works_only_together():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 300, 5))
    assert independent(np.column_stack([a[:, :2], a[:, 0] - 2 * a[:, 1], np.ones(300), a[:, 2]]), [2, 0, 1, 3, 4]) == [
        2,
        0,
        4,
    ]
    for rows in (a, b):
        rows[:, 3] += 10 * rows[:, 1]
    b[:, 3] += 5
    assert wilks_search(a, b, 2) == [3, 1]
