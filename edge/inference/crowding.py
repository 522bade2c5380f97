"""What lying in a crowd does to an object's scores."""

import numpy as np

from edge.jit import kernel

_DOUBT = 5e-4  # on the odds of `unknown`: a part may be a third further from the known than a lone object


@kernel
def allow_for_crowding(scores: np.ndarray, blobs: np.ndarray, unknown: int) -> None:
    """A part, whose outline is partly a guess and may take in some neighbour, is less readily `unknown`.

    `unknown` is its column, which the scores may lack.
    """
    for row in range(len(blobs) if unknown < scores.shape[1] else 0):
        if blobs[row]["oval_xx"]:
            own = scores[row]
            own[unknown] *= _DOUBT
            total = own.sum()
            for label in range(len(own)):
                own[label] /= total


@kernel
def choose_labels(
    scores: np.ndarray, blobs: np.ndarray, unknown: int, labels: np.ndarray, confidences: np.ndarray
) -> None:
    """A clump is unknown, whatever its scores."""
    for row, blob in enumerate(blobs):
        best = scores[row].argmax()
        labels[row], confidences[row] = (unknown, 1.0) if blob["is_clump"] else (best, float(scores[row, best]))
