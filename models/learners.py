"""Classifiers that a recipe can name: how each is fitted, and exported to a stage that the board runs."""

import warnings
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from edge.files import Settings
from edge.inference.mlp import Mlp
from edge.inference.svm import LinearSvm, RbfSvm
from models.tflite import to_tflite

Positive = Annotated[float, Meta(gt=0, le=1e6)]

_MLP_STEPS = 3000  # however many photos there are
_SMALL_SET = 1500  # rows; with fewer, chance patterns must be penalised harder

warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.neural_network")


class MlpLearner(Settings, frozen=True, tag="mlp"):
    hidden: Annotated[tuple[Annotated[int, Meta(ge=1, le=1024)], ...], Meta(max_length=4)] = (64,)
    penalty: Positive = 0.3

    def fit(self, rows: np.ndarray, labels: np.ndarray, seed: int) -> Any:
        batch = min(len(rows), 200)
        epochs = max(10, _MLP_STEPS * batch // len(rows) // (1 + (len(rows) < _SMALL_SET) * 2))
        net = MLPClassifier(
            self.hidden,
            alpha=self.penalty * min(_SMALL_SET / len(rows), 5) if len(rows) < _SMALL_SET else self.penalty,
            batch_size=batch,
            learning_rate_init=0.002,
            max_iter=epochs,
            n_iter_no_change=epochs,
            random_state=seed,
        )
        weights = compute_sample_weight("balanced", labels)
        net.fit(rows, labels, sample_weight=weights)
        # Small steps at the end, or the last few batches would decide the borderline cases.
        net.set_params(warm_start=True, learning_rate_init=0.0002, max_iter=epochs // 3)
        return net.fit(rows, labels, sample_weight=weights)

    def export(self, net: Any, rows: np.ndarray) -> Mlp:
        layers = list(zip(net.coefs_, net.intercepts_, strict=True))
        if net.n_outputs_ == 1:  # two classes share one logistic output
            layers[-1] = layers[-1][0] * [-0.5, 0.5], layers[-1][1] * [-0.5, 0.5]
        return Mlp(np.frombuffer(to_tflite(layers, rows), np.uint8))


class LinearSvmLearner(Settings, frozen=True, tag="svm-linear"):
    c: Positive = 0.05

    def fit(self, rows: np.ndarray, labels: np.ndarray, seed: int) -> Any:
        return SVC(kernel="linear", C=self.c, class_weight="balanced").fit(rows, labels)

    def export(self, svm: Any, rows: np.ndarray) -> LinearSvm:
        return LinearSvm(_signed(svm, svm.coef_), _signed(svm, svm.intercept_))


class RbfSvmLearner(Settings, frozen=True, tag="svm-rbf"):
    c: Positive = 3.0
    gamma: Positive | None = None  # by default, one over the features' total variance

    def fit(self, rows: np.ndarray, labels: np.ndarray, seed: int) -> Any:
        gamma = self.gamma or 1 / max(float(rows.var(axis=0).sum()), 1)
        return SVC(C=self.c, gamma=gamma, class_weight="balanced").fit(rows, labels)

    def export(self, svm: Any, rows: np.ndarray) -> RbfSvm:
        vectors, counts = svm.support_vectors_.astype(np.float32), svm.n_support_.astype(np.int32)
        return RbfSvm(vectors, counts, _signed(svm, svm.dual_coef_), _signed(svm, svm.intercept_), svm.gamma)


def _signed(svm: Any, weights: np.ndarray) -> np.ndarray:
    """Undo scikit-learn's change of sign for two classes."""
    return np.ascontiguousarray(-weights if len(svm.classes_) == 2 else weights, np.float32)


Learner = MlpLearner | LinearSvmLearner | RbfSvmLearner


def name_of(learner: Learner) -> str:
    return str(learner.__struct_config__.tag)
