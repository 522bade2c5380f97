"""The published board method: tuning its discs, and fitting a classifier to one of its feature sets."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.linalg import block_diag
from sklearn.decomposition import PCA

from edge.errors import SortbinError
from edge.inference.projection import Projection
from edge.inference.scaling import Asinh, ZScore
from edge.inference.sights import Discs
from edge.inference.stages import chain
from edge.surface import disc_features as features
from edge.surface.morphology import top_hat
from edge.vision.fixed import ONE
from models.learners.lesson import Lesson
from models.learners.limits import LimitsLearner
from models.roc import equal_error
from models.surface.pieces import Stock
from models.surface.recipe import SurfaceRecipe

_RADII_PX = (4, 8, 12, 16, 24, 32, 48, 64)
_COMPONENTS = (4, 2, 2)  # of the grey, the light and the dark histogram
_BOTH = (*features.AREAS, *features.COSINES)
_SETS = {
    "dark-area": ("dark_area",),
    "areas": features.AREAS,
    "set-a": (*_BOTH, *features.HISTOGRAMS),
    "set-b": (*_BOTH, *features.STATISTICS),
}


def tuned_discs(stock: Stock) -> Discs:
    """For light defects and for dark, take the radius and threshold whose area has the lowest equal error rate."""
    areas, labels = [], []
    for piece in stock.pieces("Tuning discs"):
        shares = np.zeros((2, len(_RADII_PX), 255), np.float32)
        for strip in map(stock.strip, piece.strips):
            rows, columns = features.board_lines(strip)
            for side, radius in np.ndindex(shares.shape[:2]) if len(columns) else ():
                grey = features.grey_of(strip, rows, columns)
                counts = features.histogram_of(top_hat(~grey if side else grey, _RADII_PX[radius]))
                shares[side, radius] = np.maximum(shares[side, radius], 1 - counts.cumsum()[:-1] / grey.size)
        areas.append(shares)
        labels.append(piece.has_defect)
    every, true = np.moveaxis(np.array(areas), 0, -1), np.array(labels)
    errors = [[[equal_error(true, area)[0] for area in own[::2]] for own in side] for side in every]
    (light, over_light), (dark, over_dark) = (np.unravel_index(np.argmin(side), np.shape(side)) for side in errors)
    return Discs((_RADII_PX[light], _RADII_PX[dark]), (2 * int(over_light), 2 * int(over_dark)))


class DiscTeacher:
    def __init__(self, stock: Stock, recipe: SurfaceRecipe, seed: int) -> None:
        if not any(board.has_defect for board in stock.boards):
            raise SortbinError(
                "This recipe needs photos of defects too. To learn from clear ones alone, use --recipe surface."
            )
        self._discs, found = tuned_discs(stock), []
        for piece in stock.pieces("Measuring"):
            rows = np.concatenate([self._discs.look(stock.strip(pixels)).rows for pixels in piece.strips])
            if len(rows):  # of several strips, that with the largest dark area stands for the defect
                found.append((rows[rows[:, features.NAMES.index("dark_area")].argmax()], piece.has_defect, piece.board))
        self._rows, self._labels, self._boards = map(np.array, zip(*found, strict=True))

    def fit(self, recipe: SurfaceRecipe, learner: Any, boards: np.ndarray, seed: int) -> tuple[Any, ...]:
        names, used = _SETS[recipe.features], boards[self._boards]
        rows = self._rows[used].take([features.NAMES.index(name) for name in names], axis=1)
        stages = [] if isinstance(learner, LimitsLearner) else _scaling(names, rows)
        rows = chain(stages, len(names))[0](rows)
        fitted = learner.fit(Lesson(rows, self._labels[used].astype(int), self._boards[used], seed))
        return replace(self._discs, names=names), *stages, learner.export(fitted, rows)


def _scaling(names: tuple[str, ...], rows: np.ndarray) -> list[Any]:
    """Areas and moments have long tails, in which z-scores alone would lose the small defects."""
    knees = [0.1 if name in features.AREAS else 1 if name in features.STATISTICS else 100 for name in names]
    stages: list[Any] = [Asinh(ONE * np.array(knees, np.float32))]
    if features.HISTOGRAMS[0] in names:
        stages.append(_histogram_components(chain(stages, len(names))[0](rows)))
    rows = chain(stages, len(names))[0](rows)
    return [*stages, ZScore.fitted(rows, np.full(rows.shape[1], 1e-6))]


def _histogram_components(rows: np.ndarray) -> Projection:
    """The other columns pass through."""
    histograms = np.split(rows[:, len(_BOTH) :].astype(float), len(_COMPONENTS), axis=1)
    parts = [
        PCA(min(n, len(rows)), svd_solver="full").fit(each).components_.T
        for n, each in zip(_COMPONENTS, histograms, strict=True)
    ]
    weights = block_diag(np.eye(len(_BOTH)), *parts).astype(np.float32)
    return Projection(weights, np.zeros(weights.shape[1], np.float32))
