"""The report's two plots: the trade that sensitivity makes, and what more photos might give."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from edge.inference.model import Model
from edge.rig import REFERENCE
from edge.sorting.choices import MAX_SENSITIVITY, Choices
from models.learners.lesson import Lesson
from models.learners.ridge import RidgeLearner
from models.page.pictures import embedded
from models.training import Training
from models.trial import scaled_rows

_SHARES = (0.125, 0.25, 0.5, 1.0)
_MOST_ROWS, _REPEATS = 8000, 2


def trades(model: Model) -> list[tuple[int, float, float]]:
    """Return (sensitivity to every reject, good lost, rejects missed); nothing if it has no rejects to count."""
    rejects = [name for name in model.learned if model.keep and name not in model.keep]
    rows = []
    for value in range(-MAX_SENSITIVITY, MAX_SENSITIVITY + 1) if rejects else ():
        lost, missed = Choices(sensitivity=dict.fromkeys(rejects, value)).expected_trade(model, REFERENCE.outlet)
        rows.append((value, lost, missed or 0))
    return rows


def learning_curve(result: Training) -> list[tuple[int, float]]:
    """Return (objects learned from, balanced accuracy held out) for a quick classifier on the model's features."""
    course, classifier, rng = result.course, result.chosen.classifier, np.random.default_rng(0)
    some = np.sort(rng.permutation(len(course.found))[:_MOST_ROWS])
    table, specimens = course.samples.tables[classifier.model.patch_px], course.found[some]
    rows = scaled_rows(table._replace(features=table.features[course.samples.original][some]), classifier.feature_names)
    labels, folds, groups, points = course.labels[specimens], course.folds[specimens], course.groups[specimens], []
    for share in _SHARES if len(course.classes) > 1 else ():
        sizes, scores = [], []
        for _ in range(_REPEATS if share < 1 else 1):
            called, luck = np.zeros(len(labels), int), rng.random(groups.max() + 1)[groups]
            for own in (folds == fold for fold in np.unique(folds)):
                used = np.zeros(len(labels), bool)
                for rest in (~own & (labels == label) for label in np.unique(labels[~own])):
                    used |= rest & (luck <= np.quantile(luck[rest], share))
                known, places = np.unique(labels[used], return_inverse=True)
                machine = RidgeLearner(vectors=700, rounds=0).fit(Lesson(rows[used], places, groups[used], 0))
                called[own] = known[machine.predict(rows[own])]
                sizes.append(used.sum())
            scores.append(np.mean([np.mean(called[labels == label] == label) for label in np.unique(labels)]))
        points.append((round(np.mean(sizes)), float(np.mean(scores))))
    return points


def _axes() -> tuple[Figure, Any]:
    axes = (figure := Figure((5.4, 3.3), layout="constrained")).subplots()
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes


def _as_image(figure: Figure) -> str:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=160)
    return embedded(buffer.getvalue(), "image/png")


def trade_plot(rows: list[tuple[int, float, float]]) -> str:
    (figure, axes), (values, lost, missed) = _axes(), zip(*rows, strict=True)
    axes.plot(values, lost, "o-", color="#1b7837", label="good lost")
    axes.plot(values, missed, "s-", color="#b2182b", label="rejects missed")
    axes.set(xlabel="sensitivity to rejects", xticks=values, ylim=(0, max(0.01, 1.1 * max(*lost, *missed))))
    axes.legend(frameon=False)
    return _as_image(figure)


def learning_plot(points: list[tuple[int, float]]) -> str:
    (figure, axes), (sizes, scores) = _axes(), zip(*points, strict=True)
    axes.plot(sizes, scores, "o-", color="#2166ac")
    axes.set(xlabel="objects learned from", ylabel="balanced accuracy", xlim=(0, None))
    axes.set_ylim(min(scores) - 0.02, min(max(scores) + 0.02, 1.002))
    return _as_image(figure)
