"""Making one verdict of several views of an object."""

import numpy as np

from edge.jit import kernel, step


@step
def best_label(scores: np.ndarray, weights: np.ndarray) -> int:
    best = 0
    for label in range(len(weights)):
        if scores[label] * weights[label] > scores[best] * weights[best]:
            best = label
    return best


@kernel
def add_view(mean: np.ndarray, views: int, scores: np.ndarray, weights: np.ndarray, badness: np.ndarray) -> None:
    """Take one more view's scores into those of `views` earlier ones.

    A view whose class is worse replaces them, one whose class is better is left out, and equals are averaged.
    So if all classes are equally bad, this is the mean.
    """
    worse = badness[best_label(scores, weights)] - badness[best_label(mean, weights)] if views else 1
    if worse >= 0:
        for label in range(len(weights)):
            mean[label] += (scores[label] - mean[label]) / (1 if worse else views + 1)
