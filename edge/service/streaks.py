"""Noticing that misses have stopped being rare."""

from edge.sorting.loop import Troubles

_WEIGHT = 5  # a miss is forgiven after this many that went well


class Streaks:
    def __init__(self, troubles: Troubles) -> None:
        self._last = troubles
        self._debts = {"late-shots": 0, "not-aimed": 0, "not-followed": 0}
        self.problem: str | None = None

    def update(self, troubles: Troubles, objects: int, rejects: int) -> int:
        """Take in one frame's results. Return how many objects it let by unsorted."""
        last, self._last = self._last, troubles
        late, unjudged = troubles.late_shots - last.late_shots, troubles.unjudged - last.unjudged
        unaimed = troubles.unaimed - last.unaimed + troubles.cut_shots - last.cut_shots
        rows = (
            ("late-shots", late, rejects, 5),
            ("not-aimed", unaimed, rejects, 5),
            ("not-followed", unjudged, objects, 20),
        )
        for name, misses, tries, in_a_row in rows:
            self._debts[name] = max(self._debts[name] - tries, 0) + (_WEIGHT + 1) * misses
            if self._debts[name] > _WEIGHT * in_a_row:
                self.problem = name
        return late + unaimed + unjudged
