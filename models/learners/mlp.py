"""A ReLU net, exported as int8."""

import warnings
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

from edge.inference.mlp import Mlp
from edge.settings import Settings
from models.learners.lesson import Lesson, Positive
from models.quantising import to_tflite

_MLP_STEPS = 3000  # however many photos there are
_SMALL_SET = 1500  # rows; with fewer, chance patterns must be penalised harder

warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.neural_network")


class MlpLearner(Settings, frozen=True, tag="mlp"):
    hidden: Annotated[tuple[Annotated[int, Meta(ge=1, le=1024)], ...], Meta(max_length=4)] = (64,)
    penalty: Positive = 0.3

    def fit(self, lesson: Lesson) -> Any:
        rows, labels = lesson.rows, lesson.labels
        batch = min(len(rows), 200)
        epochs = max(10, _MLP_STEPS * batch // len(rows) // (1 + (len(rows) < _SMALL_SET) * 2))
        net = MLPClassifier(
            self.hidden,
            alpha=self.penalty * min(_SMALL_SET / len(rows), 5) if len(rows) < _SMALL_SET else self.penalty,
            batch_size=batch,
            learning_rate_init=0.002,
            max_iter=epochs,
            n_iter_no_change=epochs,
            random_state=lesson.seed,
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
