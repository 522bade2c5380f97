"""Following each defect down the line, so that it is reported once and marked on time."""

from dataclasses import dataclass

import numpy as np

from edge.surface.defects import Defect


@dataclass(eq=False)
class Flaw:
    defect: Defect  # its box is (across, run) on the board: see edge.surface.lane
    picture: np.ndarray | None  # of its surest piece
    is_reported: bool = False
    is_marked: bool = False

    @property
    def centre_mm(self) -> tuple[float, float]:
        x0, y0, x1, y1 = self.defect.box
        return (x0 + x1) / 2, (y0 + y1) / 2

    @property
    def size_mm(self) -> tuple[float, float]:
        x0, y0, x1, y1 = self.defect.box
        return x1 - x0, y1 - y0


class Flaws:
    def __init__(self, gap_mm: float) -> None:
        self.open: list[Flaw] = []
        self._gap_mm = gap_mm

    def add(self, new: Flaw) -> None:
        """What carries on from a defect that is already marked gets a mark of its own, and is not counted again."""
        for old in [each for each in self.open if each.defect.is_near(new.defect, self._gap_mm)]:
            new.is_reported |= old.is_reported
            if not old.is_marked:
                new.picture = max(new, old, key=lambda each: each.defect.confidence).picture
                new.defect = new.defect.joined(old.defect)
                self.open.remove(old)
            elif new.defect.box[3] < old.defect.box[3] + self._gap_mm:
                new.is_marked = True
        self.open.append(new)

    def settle(self, gone_mm: float, due_mm: float) -> tuple[list[Flaw], list[Flaw]]:
        """Return those to report, and to mark. Runs under `gone_mm` have left view; under `due_mm` cannot wait."""
        due = [each for each in self.open if not each.is_marked and each.centre_mm[1] <= due_mm]
        for each in due:
            each.is_marked = True
        reports = [e for e in self.open if not e.is_reported and (e.is_marked or e.defect.box[3] < gone_mm)]
        for each in reports:
            each.is_reported = True
        self.open = [each for each in self.open if not each.is_marked or each.defect.box[3] >= gone_mm]
        return reports, due
