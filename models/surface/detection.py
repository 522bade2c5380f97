"""How well defects are caught, how sure that is, and what it would mean on a line."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import binomtest

from models import roc
from models.report import Report
from models.surface.scoring import Scored

RATES = (0.005, 0.01, 0.02, 0.05, 0.1)

_RESAMPLES = 400


@dataclass(frozen=True)
class Detection:
    classes: tuple[str, ...]
    scored: Scored

    @cached_property
    def report(self) -> Report:
        scores = np.array(self.scored.scores)
        return Report(
            self.classes, np.array(self.scored.true, int), np.nan_to_num(np.column_stack([1 - scores, scores]))
        )

    def figures(self, prevalence: float, strips_per_hour: float) -> dict[str, Any]:
        """A figure is None where nothing could be counted. Intervals are of 95%."""
        true, scores, scored = self.report.true == 1, self.report.scores[:, 1], self.scored
        called, both, folders = self.report.predicted, 0 < true.sum() < len(true), np.array(scored.folders)
        shares = {"sensitivity": called[true] == 1, "specificity": called[~true] == 0}
        curves = {"auc": roc.area_under, "equal_error_rate": lambda *rows: roc.equal_error(*rows)[0]}
        found: dict[str, Any] = {name: float(hits.mean()) if len(hits) else None for name, hits in shares.items()}
        found |= {name: measure(true, scores) if both else None for name, measure in curves.items()}
        intervals = {name: _wilson(hits) for name, hits in shares.items() if len(hits)}
        intervals |= {name: _resampled(measure, true, scores) for name, measure in curves.items() if both}
        false_alarms = float(np.mean(called[~true] == 1)) if not true.all() else None
        return found | {
            "false_alarms": false_alarms,
            "intervals": intervals,
            "caught_at": [{"false_alarms": n, "sensitivity": roc.caught_at(true, scores, n)[0]} for n in RATES if both],
            "caught_by_folder": {
                str(n): float(np.mean(called[true & (folders == n)] == 1)) for n in np.unique(folders[true])
            },
            "caught_kinds": Counter(kind for kind, real in zip(scored.kinds, true, strict=True) if kind and real),
            "per_hour": _per_hour(found["sensitivity"], false_alarms, prevalence, strips_per_hour),
            "boxes": self._boxes(),
            "striped_frames": scored.striped,
        }

    def _boxes(self) -> dict[str, float] | None:
        scored = self.scored
        if not scored.boxes:
            return None
        return {
            "labelled": scored.boxes,
            "touched": scored.touched / scored.boxes,
            "area_flagged": float(scored.flagged / scored.photos),
            "false_per_frame": scored.false_boxes / scored.photos,
        }


def _wilson(hits: np.ndarray) -> list[float]:
    return [float(end) for end in binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")]


def _resampled(measure: Callable[..., float], true: np.ndarray, scores: np.ndarray) -> list[float]:
    rng, sides = np.random.default_rng(0), (np.flatnonzero(true), np.flatnonzero(~true))
    picks = (np.concatenate([rng.choice(side, len(side)) for side in sides]) for _ in range(_RESAMPLES))
    return np.quantile([measure(true[each], scores[each]) for each in picks], [0.025, 0.975]).tolist()


def _per_hour(caught: float | None, false_alarms: float | None, prevalence: float, strips: float) -> dict[str, Any]:
    real = None if caught is None else caught * prevalence * strips
    false = None if false_alarms is None else false_alarms * (1 - prevalence) * strips
    return {
        "prevalence": prevalence,
        "strips": strips,
        "alarms": None if real is None or false is None else real + false,
        "true_alarms": real,
        "false_alarms": false,
        "missed": None if real is None else prevalence * strips - real,
    }
