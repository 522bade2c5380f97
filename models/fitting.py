"""Fitting a learner to features, and scoring its exported form on photos that it did not see."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edge.inference.model import AnyStage, chain
from edge.inference.scaling import ZScore
from models.learners import Learner
from models.samples import Samples


@dataclass(frozen=True)
class Fitted:
    stages: tuple[AnyStage, ...]  # from features to scores
    original: Any  # the floating-point scikit-learn model, which takes what the first stage gives

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.score(features).argmax(axis=1)

    def score(self, features: np.ndarray) -> np.ndarray:
        return chain(self.stages, features.shape[1])[0](features)

    def predict_original(self, features: np.ndarray) -> np.ndarray:
        return self.original.predict(chain(self.stages[:1], features.shape[1])[0](features))


def fit(learner: Learner, features: np.ndarray, labels: np.ndarray, noise: np.ndarray, seed: int) -> Fitted:
    scaling = ZScore.fitted(features, noise)
    rows = scaling.build(features.shape[1])[0](features)
    original = learner.fit(rows, labels, seed)
    return Fitted((scaling, learner.export(original, rows)), original)


def predict_held_out(
    learner: Learner, samples: Samples, labels: np.ndarray, held_out: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit without some photos. Return which of them have an object, and their scores."""
    unseen = held_out[samples.photo]
    fitted = fit(learner, samples.features[~unseen], labels[samples.photo[~unseen]], samples.noise, seed)
    return samples.photo[unseen & samples.original], fitted.score(samples.features[unseen & samples.original])
