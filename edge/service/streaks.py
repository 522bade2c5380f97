"""Noticing that misses, or rejects, have stopped being rare."""

from collections import deque

import numpy as np

from edge.sorting.base import Troubles

_WEIGHT = 5  # a miss is forgiven after this many that went well
_GAP_FRAMES = 200  # and a gap after _WEIGHT times this many frames
_WINDOW = 200  # objects
_UNKNOWN_USUAL = 0.3


def most_rejects(usual: float | None) -> float:
    """Return the share that is far above the usual."""
    usual = _UNKNOWN_USUAL if usual is None else usual
    return max(usual + 0.4 * (1 - usual), 0.5)


class Streaks:
    def __init__(self, troubles: Troubles, usual_rejects: float | None) -> None:
        self._last, self._most = troubles, most_rejects(usual_rejects)
        self._debts = {"late-shots": 0.0, "not-aimed": 0.0, "not-followed": 0.0, "camera-gaps": 0.0}
        self._ejected: deque[bool] = deque(maxlen=_WINDOW)
        self.problem: str | None = None

    def update(self, troubles: Troubles, ejected: np.ndarray) -> int:
        """Take in one frame's results. Return at least how many objects it let by unsorted."""
        last, self._last, rejects = self._last, troubles, int(np.count_nonzero(ejected))
        late, unjudged = troubles.late_shots - last.late_shots, troubles.unjudged - last.unjudged
        unaimed = troubles.unaimed - last.unaimed + troubles.cut_shots - last.cut_shots
        gaps = troubles.blind_gaps - last.blind_gaps
        rows = (
            ("late-shots", late, rejects, 5),
            ("not-aimed", unaimed, rejects, 5),
            ("not-followed", unjudged, len(ejected), 20),
            ("camera-gaps", gaps, 1 / _GAP_FRAMES, 3),
        )
        for name, misses, tries, in_a_row in rows:
            self._debts[name] = max(self._debts[name] - tries, 0) + (_WEIGHT + 1) * misses
            if self._debts[name] > _WEIGHT * in_a_row:
                self.problem = name
        self._ejected.extend(ejected.tolist())
        if rejects and len(self._ejected) == _WINDOW and sum(self._ejected) > self._most * _WINDOW:
            self.problem = "too-many-rejects"
        return late + unaimed + unjudged + gaps
