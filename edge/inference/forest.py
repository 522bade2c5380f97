"""Decision trees whose leaves are summed: one tree, a random forest, or a boosted vote."""

import numpy as np

from edge.inference.stage import Run, Stage, expect
from edge.jit import kernel


class Forest(Stage, frozen=True, tag="forest"):
    """A row goes to a node's first child if its input is at most the limit. Children follow it in its own tree."""

    roots: np.ndarray  # int32 [trees]
    nodes: np.ndarray  # int32 [nodes, (input, first child, second child)]; a leaf's input is negative
    limits: np.ndarray  # float32 [nodes]
    votes: np.ndarray  # float32 [nodes, classes]

    def build(self, inputs: int) -> tuple[Run, int]:
        count, classes = self.limits.size, self.votes.size // max(self.limits.size, 1)
        roots, nodes = expect(self.roots, np.int32, max(self.roots.size, 1)), expect(self.nodes, np.int32, count, 3)
        limits, votes = expect(self.limits, np.float32, count), expect(self.votes, np.float32, count, classes)
        forks, ends = np.flatnonzero(nodes[:, 0] >= 0), np.append(roots[1:], count)
        if roots[0] != 0 or (roots >= ends).any() or nodes[:, 0].max() >= inputs:
            raise ValueError("its trees are impossible")
        children, own_ends = nodes[forks, 1:].T, ends[np.searchsorted(roots, forks, "right") - 1]
        if not ((children > forks) & (children < own_ends)).all():
            raise ValueError("its trees are impossible")

        def run(rows: np.ndarray) -> np.ndarray:
            scores = np.zeros((len(rows), classes), np.float32)
            _vote(rows.astype(np.float32, copy=False), roots, nodes, limits, votes, scores)
            return scores

        return run, classes


@kernel
def _vote(
    rows: np.ndarray, roots: np.ndarray, nodes: np.ndarray, limits: np.ndarray, votes: np.ndarray, scores: np.ndarray
) -> None:
    for row in range(len(rows)):
        for node in roots:
            while nodes[node, 0] >= 0:
                node = nodes[node, 1 + (rows[row, nodes[node, 0]] > limits[node])]
            for label in range(scores.shape[1]):
                scores[row, label] += votes[node, label]
