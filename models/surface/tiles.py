"""Learning which tiles are defects, from strips that are only known to have one somewhere.

A strip is a bag of tiles. In each pass the net is shown the few tiles of each bag that it suspects most: those of a
clear strip are wrong, and those of a defective one are taken to be right.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from scipy.special import softmax
from sklearn.neural_network import MLPClassifier

from edge.inference.mlp import Mlp
from edge.inference.scaling import ZScore
from edge.inference.sights import JURY, Tiles
from edge.surface.defects import Box
from edge.surface.strips import MASK_PX
from edge.surface.tile_features import GREY_NAMES, TILE_PX, measure_tiles
from edge.virtual.timber import blemish
from models.quantising import to_tflite
from models.surface.pieces import Piece, Stock
from models.surface.recipe import SurfaceRecipe

_KEPT, _AT_RANDOM = 80, 16  # of a strip's tiles: the least usual, and some others
_NETS, _STEPS = 3, 1600
_BATCH = 128
_SPREAD = 2.5  # deviations to a unit: a defect lies far out, and must not be clipped
_DRAWN_SHARE = 0.25  # drawn defects to each clear strip, beside real ones. They stand in for kinds not yet seen.
_ENOUGH_DEFECTS = 100
_GREY_SHARE = 0.2  # of copies, so that a grey camera can use the model too


@dataclass(frozen=True)
class Bag:
    board: int
    has_defect: bool
    views: list[np.ndarray]  # int16 [tiles, features]


def _varied(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a strip as another camera might have seen it."""
    wider, taller = np.exp(rng.uniform(-0.2, 0.2, 2))
    size = max(round(pixels.shape[1] * wider), 16), max(round(len(pixels) * taller), 16)
    curves = 160 * (np.arange(256)[:, None] / 160) ** np.exp(rng.normal(0, 0.1)) * np.exp(rng.normal(0, 0.08))
    is_grey = rng.random() < _GREY_SHARE or not np.ptp(pixels[::8, ::8], axis=2).any()
    curves = curves * np.exp(rng.normal(0, 0.03, 3))
    varied = cv2.LUT(cv2.resize(pixels, size), curves.clip(0, 255).astype(np.uint8)[:, None])
    noise = rng.standard_normal((size[1], size[0], 1), np.float32) * np.float32(rng.uniform(0, 3))
    varied = (varied + noise).clip(0, 255).astype(np.uint8)
    return cv2.cvtColor(cv2.cvtColor(varied, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR) if is_grey else varied


class TileTeacher:
    def __init__(self, stock: Stock, recipe: SurfaceRecipe, seed: int) -> None:
        self._stock, self._copies, self._rng = stock, recipe.copies, np.random.default_rng(seed)
        defects = sum(max(len(each.boxes), each.has_defect) for each in stock.boards)
        drawn_share, self._bags, self._is_colour = max(1 - defects / _ENOUGH_DEFECTS, _DRAWN_SHARE), [], False
        for piece in stock.pieces("Measuring"):
            self._is_colour |= bool(np.ptp(piece.strips[0][::8, ::8], axis=2).mean() > 2)
            bags = [self._bag(piece)]
            if not piece.has_defect and self._rng.random() < drawn_share:
                bags.append(self._drawn(piece))
            self._bags += [bag for bag in bags if bag.views]

    def fit(self, recipe: SurfaceRecipe, learner: Any, boards: np.ndarray, seed: int) -> tuple[Any, ...]:
        """Return stages from a strip to scores. `boards` says which may be learned from."""
        colour = self._is_colour and recipe.features == "tiles"
        bags, columns = [bag for bag in self._bags if boards[bag.board]], np.s_[: None if colour else len(GREY_NAMES)]
        usual = np.concatenate([bag.views[0][-_AT_RANDOM:, columns] for bag in bags])
        scaling = ZScore(usual.mean(axis=0, dtype=np.float32), _SPREAD * (usual.std(axis=0, dtype=np.float32) + 8))
        scale, rng = scaling.build(usual.shape[1])[0], np.random.default_rng(seed)

        def draw() -> list[np.ndarray]:
            return [scale(bag.views[rng.integers(len(bag.views))][:, columns].astype(np.int32)) for bag in bags]

        labels = np.array([bag.has_defect for bag in bags])
        nets = [_Net(learner, labels, seed + n) for n in range(_NETS)]
        passes = int(np.clip(_STEPS * _BATCH / JURY / len(bags), 10, 200))
        for turn in range(passes):
            views = draw()
            for net in nets:
                net.learn(views, averaging=2 * turn >= passes)
        first, bias, second, offset = zip(*(net.average() for net in nets), strict=True)
        halves = np.array([-0.5, 0.5]) / _NETS  # the nets run side by side as one, which gives their mean logit
        layers = [(np.hstack(first), np.hstack(bias)), (np.vstack(second) * halves, np.sum(offset) * halves)]
        return Tiles(colour), scaling, Mlp(np.frombuffer(to_tflite(layers, np.concatenate(draw())), np.uint8))

    def _bag(self, piece: Piece) -> Bag:
        views = [[self._tiles(pixels, pixels.shape, piece.boxes) for pixels in piece.strips]]
        for _ in range(self._copies):
            views.append([self._tiles(_varied(each, self._rng), each.shape, piece.boxes) for each in piece.strips])
        return Bag(piece.board, piece.has_defect, [rows for rows in map(np.concatenate, views) if len(rows)])

    def _drawn(self, piece: Piece) -> Bag:
        views, rng = [], self._rng
        for _ in range(self._copies + 1):
            pixels = _varied(piece.strips[0], rng)
            if len(places := np.argwhere(self._stock.strip(pixels).mask)):
                y, x = MASK_PX * places[rng.integers(len(places))]
                views.append(self._tiles(pixels, pixels.shape, [blemish(pixels, x, y, rng).box]))
        return Bag(piece.board, True, [rows for rows in views if len(rows)])

    def _tiles(self, pixels: np.ndarray, shape: tuple[int, ...], boxes: list[Box]) -> np.ndarray:
        """Return the tiles worth keeping. `boxes` are in a picture of `shape`, and only tiles in them count."""
        rows, places = measure_tiles(self._stock.strip(pixels), colour=True)
        if not len(rows):
            return rows.astype(np.int16)
        order = np.argsort(-np.abs(rows - np.median(rows[::4], axis=0)).sum(axis=1))
        if boxes:
            y, x = ((places[order] + 0.5) * TILE_PX * np.divide(shape[:2], pixels.shape[:2])).T
            reach = TILE_PX / 2 + 1
            inside = [
                (x > x0 - reach) & (x < x1 + reach) & (y > y0 - reach) & (y < y1 + reach) for x0, y0, x1, y1 in boxes
            ]
            order = order[np.any(inside, axis=0)]
        return rows[np.concatenate([order[:_KEPT], self._rng.permutation(order[_KEPT:])[:_AT_RANDOM]])].astype(np.int16)


class _Net:
    def __init__(self, learner: Any, labels: np.ndarray, seed: int) -> None:
        self._net = MLPClassifier(learner.hidden, alpha=learner.penalty, learning_rate_init=0.003, random_state=seed)
        self._labels, self._weights = labels, np.where(labels, 0.5 / labels.mean(), 0.5 / (1 - labels.mean()))
        self._history: list[list[np.ndarray]] = []

    def _layers(self) -> list[np.ndarray]:
        return [self._net.coefs_[0], self._net.intercepts_[0], self._net.coefs_[1], self._net.intercepts_[1]]

    def learn(self, views: list[np.ndarray], averaging: bool) -> None:
        rows, counts = np.concatenate(views), np.array([len(view) for view in views])
        if hasattr(self._net, "coefs_"):
            first, bias, second, _ = self._layers()
            logits = (np.maximum(rows @ first + bias, 0) @ second)[:, 0]
        else:
            logits = np.maximum(rows, 0).mean(axis=1)
        starts, ranks = np.cumsum(counts) - counts, np.minimum(np.arange(JURY), counts[:, None] - 1)
        suspects = np.lexsort((-logits, np.repeat(np.arange(len(views)), counts)))[starts[:, None] + ranks]
        weights = JURY * softmax(logits[suspects], axis=1) * self._weights[:, None]
        self._net.set_params(batch_size=min(_BATCH, suspects.size))
        self._net.partial_fit(rows[suspects.ravel()], self._labels.repeat(JURY), weights.ravel(), [False, True])
        self._history += [[each.copy() for each in self._layers()]] * averaging

    def average(self) -> list[np.ndarray]:
        """The mean of its later weights, since the last few strips would otherwise decide the borderline cases."""
        return [np.mean(each, axis=0) for each in zip(*self._history, strict=True)]
