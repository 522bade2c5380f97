"""Small nets that are fitted to squared error by methods that scikit-learn lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.linalg import block_diag, cho_factor, cho_solve
from scipy.special import expit

from edge.inference.net import Net
from edge.settings import Settings
from models.learners.lesson import Lesson
from models.learners.swarm import swarm

Width = Annotated[int, Meta(ge=1, le=64)]
Layers = list[tuple[np.ndarray, np.ndarray]]

_DECAY = 0.02  # on the squared weights, beside the summed squared error
_MAX_ROWS = 4000


def _count(widths: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))


def _layers(numbers: np.ndarray, widths: Sequence[int]) -> Layers:
    """Unpack one net's numbers, or a row for each of several."""
    ends = np.cumsum([(inputs + 1) * outputs for inputs, outputs in pairwise(widths)])
    parts = zip(np.split(numbers, ends[:-1], axis=-1), widths[1:], strict=True)
    blocks = [part.reshape(*numbers.shape[:-1], -1, outputs) for part, outputs in parts]
    return [(block[..., :-1, :], block[..., -1:, :]) for block in blocks]


def _forward(layers: Layers, rows: np.ndarray, tanh: bool) -> list[np.ndarray]:
    """Return what goes into each layer, and then what comes out of the last, before any squashing."""
    flows = [rows]
    for index, (weights, bias) in enumerate(layers, 1):
        sums = flows[-1] @ weights + bias
        flows.append(sums if index == len(layers) else np.tanh(sums) if tanh else expit(sums))
    return flows


@dataclass(frozen=True)
class SmoothNet:
    layers: Layers
    tanh: bool

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return _forward(self.layers, rows, self.tanh)[-1].argmax(axis=1)

    def stage(self) -> Net:
        weights, biases = zip(
            *((w.astype(np.float32), b.astype(np.float32).ravel()) for w, b in self.layers), strict=True
        )
        return Net(weights, biases, "tanh" if self.tanh else "sigmoid")


class ClassNetsLearner(Settings, frozen=True, tag="class-nets"):
    """One sigmoid net for each class, by Levenberg-Marquardt. They run side by side as one."""

    hidden: Annotated[tuple[Width, ...], Meta(min_length=1, max_length=3)] = (15, 7)
    steps: Annotated[int, Meta(ge=1, le=1000)] = 30

    def fit(self, lesson: Lesson) -> SmoothNet:
        rng, widths = np.random.default_rng(lesson.seed), (lesson.rows.shape[1], *self.hidden, 1)
        some = rng.permutation(len(lesson.rows))[:_MAX_ROWS]
        rows, labels = lesson.rows[some].astype(float), lesson.labels[some]
        nets = [self._fit_one(rows, labels == label, widths, rng) for label in range(lesson.classes)]
        layers = []
        for index, same in enumerate(zip(*nets, strict=True)):
            weights, biases = zip(*same, strict=True)
            layers.append((block_diag(*weights) if index else np.hstack(weights), np.hstack(biases)))
        return SmoothNet(layers, tanh=False)

    def _fit_one(self, rows: np.ndarray, wanted: np.ndarray, widths: Sequence[int], rng: np.random.Generator) -> Layers:
        """This solves the normal equations. scipy's least_squares factors the whole Jacobian, which is far slower."""

        def cost(numbers: np.ndarray) -> float:
            outputs = expit(_forward(_layers(numbers, widths), rows, False)[-1][:, 0])
            return float(np.square(outputs - wanted).sum() + _DECAY * numbers @ numbers)

        numbers, damping = rng.normal(0, 1, _count(widths)), 1.0
        for _ in range(self.steps):
            layers = _layers(numbers, widths)
            *flows, last = _forward(layers, rows, False)
            outputs, blocks = expit(last), []
            slopes = outputs * (1 - outputs)
            for (weights, _bias), flow in zip(layers[::-1], flows[::-1], strict=True):
                blocks += [slopes, (flow[:, :, None] * slopes[:, None]).reshape(len(rows), -1)]
                slopes = slopes @ weights.T * flow * (1 - flow)
            jacobian, present = np.hstack(blocks[::-1]), cost(numbers)
            curvature, gradient = jacobian.T @ jacobian, jacobian.T @ (outputs[:, 0] - wanted) + _DECAY * numbers
            while damping < 1e8:
                tried = numbers - cho_solve(cho_factor(curvature + (_DECAY + damping) * np.eye(len(numbers))), gradient)
                if cost(tried) < present:
                    numbers, damping = tried, damping / 5
                    break
                damping *= 5
        return _layers(numbers, widths)

    def export(self, net: SmoothNet, rows: np.ndarray) -> Net:
        return net.stage()


class SwarmNetLearner(Settings, frozen=True, tag="swarm-net"):
    """One tanh layer and a linear one. A swarm finds a start, and back-propagation with momentum refines it."""

    hidden: Width = 7
    particles: Annotated[int, Meta(ge=0, le=200)] = 30  # with none, the start is random
    steps: Annotated[int, Meta(ge=1, le=2000)] = 100
    epochs: Annotated[int, Meta(ge=0, le=100_000)] = 5000
    rate: Annotated[float, Meta(gt=0, le=0.5)] = 0.1

    def fit(self, lesson: Lesson) -> SmoothNet:
        rng, widths = np.random.default_rng(lesson.seed), (lesson.rows.shape[1], self.hidden, lesson.classes)
        rows, wanted = lesson.rows.astype(float), np.eye(lesson.classes)[lesson.labels]
        bounds = np.outer([-1.0, 1.0], np.ones(_count(widths)))

        def errors(places: np.ndarray) -> np.ndarray:
            return np.square(_forward(_layers(places, widths), rows, True)[-1] - wanted).mean(axis=(1, 2))

        numbers = (
            swarm(errors, bounds, self.particles, self.steps, rng)[0]
            if self.particles
            else rng.uniform(-1, 1, _count(widths))
        )
        pace = np.zeros_like(numbers)
        for _ in range(self.epochs):
            layers = _layers(numbers, widths)
            _rows, hidden, outputs = _forward(layers, rows, True)
            outer = (outputs - wanted) / len(rows)
            inner = outer @ layers[1][0].T * (1 - hidden**2)
            slopes = rows.T @ inner, inner.sum(axis=0), hidden.T @ outer, outer.sum(axis=0)
            pace = 0.9 * pace - self.rate * np.concatenate([slope.ravel() for slope in slopes]).clip(-1, 1)
            numbers = numbers + pace
        return SmoothNet(_layers(numbers, widths), tanh=True)

    def export(self, net: SmoothNet, rows: np.ndarray) -> Net:
        return net.stage()
