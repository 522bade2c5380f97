"""The nearest of some stored rows: training objects for one nearest neighbour, or fuzzy c-means' centres."""

import numpy as np

from edge.inference.stage import Run, Stage, expect, squared_distances


class Prototypes(Stage, frozen=True, tag="prototypes"):
    """A class scores by one over the squared distance to its nearest row, which is the fuzzy membership for m = 2."""

    vectors: np.ndarray  # float32 [rows, inputs], class after class
    counts: np.ndarray  # int32 [classes]

    def build(self, inputs: int) -> tuple[Run, int]:
        distances, count = squared_distances(self.vectors, inputs)
        counts = expect(self.counts, np.int32, self.counts.size)
        if counts.min(initial=1) < 1 or counts.sum() != count:
            raise ValueError("its rows do not match their counts")
        starts = np.cumsum(counts) - counts

        def run(rows: np.ndarray) -> np.ndarray:
            nearness = 1 / (np.minimum.reduceat(distances(rows), starts, axis=1) + np.float32(1e-9))
            return nearness / nearness.sum(axis=1, keepdims=True)

        return run, len(counts)
