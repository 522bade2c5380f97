"""Defects as boxes, and joining the pieces of one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

DARK, LIGHT = "dark", "light"
JOIN_PX = 16  # pieces nearer than this are one defect

Box = tuple[float, float, float, float]  # x0, y0, x1, y1, ends exclusive


@dataclass(frozen=True)
class Defect:
    box: Box
    confidence: float
    kind: str

    def moved(self, x: float, y: float, x_scale: float = 1, y_scale: float = 1) -> "Defect":
        """Scale it, and then shift it."""
        x0, y0, x1, y1 = self.box
        top, bottom = sorted((y + y0 * y_scale, y + y1 * y_scale))
        return replace(self, box=(x + x0 * x_scale, top, x + x1 * x_scale, bottom))

    def is_near(self, other: "Defect", gap: float) -> bool:
        return all(max(self.box[n], other.box[n]) - min(self.box[n + 2], other.box[n + 2]) < gap for n in (0, 1))

    def joined(self, other: "Defect") -> "Defect":
        """The surer piece says what kind the whole is."""
        (x0, y0, x1, y1), surer = self.box, max(self, other, key=lambda each: each.confidence)
        box = min(x0, other.box[0]), min(y0, other.box[1]), max(x1, other.box[2]), max(y1, other.box[3])
        return replace(surer, box=box)


def join_all(pieces: Iterable[Defect], gap: float) -> list[Defect]:
    whole: list[Defect] = []
    for piece in pieces:
        while near := next((each for each in whole if each.is_near(piece, gap)), None):
            whole.remove(near)
            piece = piece.joined(near)
        whole.append(piece)
    return whole
