"""The trade between misses and false alarms. `true` marks the defects, and a higher score is likelier one."""

import numpy as np


def errors_at(true: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return rising thresholds, which lie between the scores, and the shares of false alarms and misses at each."""
    levels = np.unique(scores).astype(float)
    thresholds = np.concatenate([levels[:1] - 0.25, (levels[:-1] + levels[1:]) / 2, levels[-1:] + 0.25])
    clear, defects = (
        np.searchsorted(np.sort(own), thresholds) / max(len(own), 1) for own in (scores[~true], scores[true])
    )
    return thresholds, 1 - clear, defects


def equal_error(true: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """Return the rate at which false alarms and misses are equal, and the threshold that comes nearest to it."""
    thresholds, alarms, misses = errors_at(true, scores)
    return float(np.interp(0, misses - alarms, misses)), float(thresholds[np.maximum(alarms, misses).argmin()])


def caught_at(true: np.ndarray, scores: np.ndarray, false_alarms: float) -> tuple[float, float]:
    """Return the share of defects caught by the lowest threshold with no more false alarms, and that threshold."""
    thresholds, alarms, misses = errors_at(true, scores)
    index = int(np.argmax(alarms <= false_alarms + 1e-9))
    return float(1 - misses[index]), float(thresholds[index])


def area_under(true: np.ndarray, scores: np.ndarray) -> float:
    _, alarms, misses = errors_at(true, scores)
    return float(np.sum(-np.diff(alarms) * (1 - (misses[1:] + misses[:-1]) / 2)))
