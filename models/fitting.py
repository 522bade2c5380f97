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
        return chain(self.stages, features.shape[1])[0](features).argmax(axis=1)

    def predict_original(self, features: np.ndarray) -> np.ndarray:
        return self.original.predict(chain(self.stages[:1], features.shape[1])[0](features))


def fit(learner: Learner, features: np.ndarray, labels: np.ndarray, noise: np.ndarray, seed: int) -> Fitted:
    """Fit and export. No feature is scaled by less than its `noise`, or the model would lean on trifles."""
    deviation = np.maximum(features.std(axis=0), noise)
    scaling = ZScore(features.mean(axis=0).astype(np.float32), deviation.astype(np.float32))
    rows = scaling.build(features.shape[1])[0](features)
    original = learner.fit(rows, labels, seed)
    return Fitted((scaling, learner.export(original, rows)), original)


def predict_held_out(
    learner: Learner, samples: Samples, labels: np.ndarray, held_out: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit without some photos. Return which of them have an object, and their predicted classes."""
    unseen = held_out[samples.photo]
    fitted = fit(learner, samples.features[~unseen], labels[samples.photo[~unseen]], samples.noise, seed)
    return samples.photo[unseen & samples.original], fitted.predict(samples.features[unseen & samples.original])
