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
