"""Projections that a recipe can name. Like a learner, each has `fit` and `export`; its original has `transform`."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from sklearn.decomposition import PCA, KernelPCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from edge.inference.projection import Likeness, Projection
from edge.inference.stages import AnyStage
from edge.settings import Settings
from models.learners.lesson import Positive

Components = Annotated[int, Meta(ge=1, le=256)]

_FAINTEST = 1e-4  # a component that varies less is rounding noise in float32
_MAX_VECTORS = 1000  # each costs time on the board


class Pca(Settings, frozen=True, tag="pca"):
    components: Components

    def fit(self, rows: np.ndarray) -> Any:
        return PCA(min(self.components, *rows.shape), svd_solver="full").fit(rows.astype(float))

    def export(self, pca: Any) -> tuple[AnyStage, ...]:
        weights = pca.components_.T
        return (Projection(weights.astype(np.float32), (-pca.mean_ @ weights).astype(np.float32)),)


class KernelPca(Settings, frozen=True, tag="kernel-pca"):
    components: Components
    gamma: Positive

    def fit(self, rows: np.ndarray) -> Any:
        """The components are scaled alike, to a total variance of one: what tells classes apart may be a faint one."""
        some = rows[:: len(rows) // (_MAX_VECTORS + 1) + 1].astype(float)
        pca = KernelPCA(self.components, kernel="rbf", gamma=self.gamma, eigen_solver="dense")
        deviations = pca.fit_transform(some).std(axis=0)
        factors = (deviations > _FAINTEST) / (deviations.clip(_FAINTEST) * len(deviations) ** 0.5)
        return make_pipeline(pca, FunctionTransformer(partial(np.multiply, factors)).fit(some))

    def export(self, pipeline: Any) -> tuple[AnyStage, ...]:
        """Centring the kernel is linear too, so it folds into the projection."""
        pca = pipeline[0]
        weights = pipeline[1].transform(pca.eigenvectors_ / np.sqrt(pca.eigenvalues_.clip(1e-12)))
        weights -= weights.mean(axis=0)
        bias = -rbf_kernel(pca.X_fit_, gamma=self.gamma).mean(axis=0) @ weights
        likeness = Likeness(pca.X_fit_.astype(np.float32), self.gamma)
        return likeness, Projection(weights.astype(np.float32), bias.astype(np.float32))
