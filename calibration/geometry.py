"""Between pixels and places on the belt.

A place is (along, across) in millimetres from the image centre: `along` rises downstream, `across` with the pixel
index. Pixel i covers i to i + 1, so the centre of an image 640 wide is at 320.
"""

from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

Direction = Literal["down", "up", "left", "right"]
Number = TypeVar("Number", float, np.ndarray)


@dataclass(frozen=True)
class View:
    direction: Direction
    mm_per_px: float
    width_px: int
    height_px: int

    @property
    def vertical(self) -> bool:
        return self.direction in ("down", "up")

    @property
    def sign(self) -> int:
        """1 if the pixel index rises downstream, else -1."""
        return 1 if self.direction in ("down", "right") else -1

    @property
    def length_mm(self) -> float:
        return (self.height_px if self.vertical else self.width_px) * self.mm_per_px

    @property
    def width_mm(self) -> float:
        return (self.width_px if self.vertical else self.height_px) * self.mm_per_px

    def to_belt(self, x_px: Number, y_px: Number) -> tuple[Number, Number]:
        x_mm, y_mm = (x_px - self.width_px / 2) * self.mm_per_px, (y_px - self.height_px / 2) * self.mm_per_px
        return (self.sign * y_mm, x_mm) if self.vertical else (self.sign * x_mm, y_mm)

    def to_image(self, along_mm: Number, across_mm: Number) -> tuple[Number, Number]:
        x_mm, y_mm = (across_mm, self.sign * along_mm) if self.vertical else (self.sign * along_mm, across_mm)
        return x_mm / self.mm_per_px + self.width_px / 2, y_mm / self.mm_per_px + self.height_px / 2


def direction_of(x: float, y: float) -> Direction:
    """Name the way that is nearest to a step in the image."""
    if abs(x) > abs(y):
        return "right" if x > 0 else "left"
    return "down" if y > 0 else "up"
