"""How well scores match the truth, class by class."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from sklearn.metrics import auc, roc_curve

from edge.errors import SortbinError
from edge.files import check_writable, replacing
from edge.inference.confusion import Confusion

_ROC_POINTS = 100


@dataclass(frozen=True)
class ClassFigures:
    """Of one class against the rest. A figure is None where nothing could be counted."""

    sensitivity: float | None
    specificity: float | None
    positive_predictive_value: float | None
    negative_predictive_value: float | None
    auc: float | None
    roc: list[tuple[float, float]]  # (1 - specificity, sensitivity)


@dataclass(frozen=True)
class Report:
    classes: tuple[str, ...]
    true: np.ndarray
    scores: np.ndarray  # all zero for an object that was not found

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.where(self.scores.any(axis=1), self.scores.argmax(axis=1), -1)

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self.classes, self.true, self.predicted)

    @cached_property
    def loss(self) -> float:
        """Brier's score: the mean squared error of the scores."""
        return float(np.square(self.scores - np.eye(len(self.classes))[self.true]).sum(axis=1).mean())

    @cached_property
    def per_class(self) -> dict[str, ClassFigures]:
        """Of the classes that any object is, or was called."""
        return {
            self.classes[label]: self._figures(label) for label in np.union1d(self.true, self.predicted) if label >= 0
        }

    def _figures(self, label: int) -> ClassFigures:
        real, called = self.true == label, self.predicted == label
        parts = called[real], ~called[~real], real[called], ~real[~called]
        sensitivity, specificity, positive, negative = (float(part.mean()) if len(part) else None for part in parts)
        area, points = None, []
        if real.any() and not real.all():
            curve = np.column_stack(roc_curve(real, self.scores[:, label])[:2])
            some = np.unique(np.linspace(0, len(curve) - 1, _ROC_POINTS).round().astype(int))
            area, points = float(auc(*curve.T)), [(x, y) for x, y in curve[some].round(5).tolist()]
        return ClassFigures(sensitivity, specificity, positive, negative, area, points)

    def draw_roc(self, path: Path) -> None:
        from matplotlib.figure import Figure

        axes = (figure := Figure((6.4, 5.6), dpi=120, layout="constrained")).subplots()
        drawn = {name: each for name, each in self.per_class.items() if each.roc}
        styles = ("-", "--", ":", "-.")
        lines = [
            axes.plot(*zip(*each.roc, strict=True), styles[n // 10 % 4])[0] for n, each in enumerate(drawn.values())
        ]
        legend = axes.legend(
            lines, [f" {name} (AUC {each.auc:.3f})" for name, each in drawn.items()], loc="lower right", fontsize=8
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        axes.set_xscale("symlog", linthresh=0.01)
        axes.set_xticks([0, 0.01, 0.1, 1], ["0", "1%", "10%", "100%"])
        axes.set(xlabel="False positives (1 - specificity)", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01))
        axes.grid(alpha=0.3)
        with replacing(path) as draft:
            figure.savefig(draft)


def check_plot_path(path: Path | None) -> None:
    if path:
        if path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise SortbinError(f"Cannot write {path}. Give a name that ends in .png, .svg or .pdf.")
        check_writable(path)
