"""sortbin's features, for scikit-learn."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from edge.errors import SortbinError
from edge.vision.features import EVERYDAY, Measurer
from edge.vision.fixed import ONE
from edge.vision.patches import MAX_PATCH_PX, MIN_PATCH_PX
from models.photos import Picture, read_photo
from models.recipe import feature_names
from models.samples import Scale, patch_of
from models.sightings import main_object


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """Turns photos, as paths or BGR arrays, into a row each for its main object; NaN if there is none."""

    def __init__(self, features: Sequence[str] = EVERYDAY, patch_px: int = 48, mm_per_px: float | None = None) -> None:
        self.features, self.patch_px, self.mm_per_px = features, patch_px, mm_per_px

    def fit(self, photos: Any = None, labels: Any = None) -> "FeatureExtractor":
        """There is nothing to learn."""
        return self

    def transform(self, photos: Iterable[str | PathLike[str] | np.ndarray]) -> np.ndarray:
        if not MIN_PATCH_PX <= self.patch_px <= MAX_PATCH_PX:
            raise SortbinError(f"patch_px must be {MIN_PATCH_PX} to {MAX_PATCH_PX}, not {self.patch_px}.")
        measure, rows = Measurer(names := self.get_feature_names_out().tolist()), []
        for each in photos:
            picture = Picture(each, 1, (0, 0)) if isinstance(each, np.ndarray) else read_photo(Path(each))
            found = measure(patch_of(main_object(picture.pixels), picture, self.patch_px, Scale(self.mm_per_px)))
            rows.append(found[0] / ONE if len(found) else np.full(len(names), np.nan))
        return np.reshape(rows, (-1, len(names)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(
            feature_names(
                [self.features] if isinstance(self.features, str) else self.features, self.mm_per_px is not None
            ),
            object,
        )

    def __sklearn_is_fitted__(self) -> bool:
        return True
