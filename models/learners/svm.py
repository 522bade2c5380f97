"""Support vector machines, one class against one."""

import warnings
from functools import cache
from itertools import combinations
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from edge.inference.svm import LinearSvm, PolySvm, RbfSvm
from edge.settings import Settings
from models.learners.lesson import Lesson, Positive
from models.learners.swarm import swarm

warnings.filterwarnings("ignore", "The number of unique classes is greater")  # as it is, with two photos a class

_SEARCH_ROWS = 600  # more would make the swarm take many minutes


class LinearSvmLearner(Settings, frozen=True, tag="svm-linear"):
    c: Positive = 0.05

    def fit(self, lesson: Lesson) -> Any:
        return SVC(kernel="linear", C=self.c, class_weight="balanced").fit(lesson.rows, lesson.labels)

    def export(self, svm: Any, rows: np.ndarray) -> LinearSvm:
        return LinearSvm(_signed(svm, svm.coef_), _signed(svm, svm.intercept_))


class RbfSvmLearner(Settings, frozen=True, tag="svm-rbf"):
    c: Positive = 3.0
    gamma: Positive | None = None  # by default, one over the features' total variance
    lenience: Annotated[float, Meta(ge=0, le=10)] = 0.0  # the margin by which another class must beat the best grade

    def fit(self, lesson: Lesson) -> Any:
        gamma = self.gamma or _usual_gamma(lesson)
        svm = SVC(C=self.c, gamma=gamma, class_weight="balanced").fit(lesson.rows, lesson.labels)
        return _Lenient(svm, lesson.best, self.lenience)

    def export(self, lenient: "_Lenient", rows: np.ndarray) -> RbfSvm:
        vectors, counts, coefficients, bias = _weights(lenient.svm)
        return RbfSvm(vectors, counts, coefficients, bias + lenient.shifts, lenient.svm.gamma)


class PolySvmLearner(Settings, frozen=True, tag="svm-poly"):
    c: Positive = 1.0
    degree: Annotated[int, Meta(ge=1, le=8)] = 3

    def fit(self, lesson: Lesson) -> Any:
        svm = SVC(C=self.c, kernel="poly", degree=self.degree, gamma=_usual_gamma(lesson), coef0=1)
        return svm.set_params(class_weight="balanced").fit(lesson.rows, lesson.labels)

    def export(self, svm: Any, rows: np.ndarray) -> PolySvm:
        return PolySvm(*_weights(svm), svm.gamma, self.degree)


class SwarmSvmLearner(Settings, frozen=True, tag="svm-swarm"):
    """A particle swarm seeks the logarithms of C and gamma that validate best."""

    lowest: Positive = 0.1
    highest: Positive = 100.0
    lenience: Annotated[float, Meta(ge=0, le=10)] = 0.0
    runs: Annotated[int, Meta(ge=1, le=20)] = 5
    particles: Annotated[int, Meta(ge=2, le=200)] = 8
    steps: Annotated[int, Meta(ge=1, le=200)] = 8

    def fit(self, lesson: Lesson) -> Any:
        stride, trials = len(lesson.rows) // _SEARCH_ROWS + 1, []
        for rest, own in lesson.splits(3):
            rest = np.concatenate([rest[lesson.labels[rest] == label][::stride] for label in range(lesson.classes)])
            squares = (
                euclidean_distances(lesson.rows[each], lesson.rows[rest], squared=True)
                for each in (rest, own[::stride])
            )
            trials.append((*squares, lesson.labels[rest], lesson.labels[own[::stride]]))

        @cache
        def error(log_c: float, log_gamma: float) -> float:
            wrong = 0
            for taught, tried, labels, truth in trials:
                svm = SVC(kernel="precomputed", C=10**log_c, class_weight="balanced")
                wrong += np.sum(
                    svm.fit(np.exp(-(10**log_gamma) * taught), labels).predict(np.exp(-(10**log_gamma) * tried))
                    != truth
                )
            return wrong + 0.01 * (log_c + log_gamma)  # of equals, the smoothest

        bounds, rng = np.log10([[self.lowest] * 2, [self.highest] * 2]), np.random.default_rng(lesson.seed)

        def errors(places: np.ndarray) -> np.ndarray:
            return np.array([error(*place) for place in places.round(1).tolist()])

        runs = [swarm(errors, np.sort(bounds, axis=0), self.particles, self.steps, rng) for _ in range(self.runs)]
        c, gamma = (10 ** min(runs, key=lambda run: run[1])[0].round(1)).tolist()
        return RbfSvmLearner(c, gamma, self.lenience).fit(lesson)

    def export(self, svm: Any, rows: np.ndarray) -> RbfSvm:
        return RbfSvmLearner().export(svm, rows)


class _Lenient:
    """A machine whose margins are shifted towards one class."""

    def __init__(self, svm: Any, best: int, margin: float) -> None:
        self.svm = svm.set_params(decision_function_shape="ovo")
        self._pairs = np.array(list(combinations(range(len(svm.classes_)), 2)))
        self.shifts = ((self._pairs == best) @ [margin, -margin]).astype(np.float32)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        margins = _signed(self.svm, self.svm.decision_function(rows)).reshape(len(rows), -1) + self.shifts
        winners = np.where(margins > 0, *self._pairs.T)
        return (winners[..., None] == np.arange(len(self.svm.classes_))).sum(axis=1).argmax(axis=1)


def _usual_gamma(lesson: Lesson) -> float:
    return 1 / max(float(lesson.rows.var(axis=0).sum()), 1)


def _weights(svm: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    vectors, counts = svm.support_vectors_.astype(np.float32), svm.n_support_.astype(np.int32)
    return vectors, counts, _signed(svm, svm.dual_coef_), _signed(svm, svm.intercept_)


def _signed(svm: Any, weights: np.ndarray) -> np.ndarray:
    """Undo scikit-learn's change of sign for two classes."""
    return np.ascontiguousarray(-weights if len(svm.classes_) == 2 else weights, np.float32)
