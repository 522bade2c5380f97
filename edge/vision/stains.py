"""Telling a patch of red juice from an object. The belt shows through juice, so it is never very dark."""

import numpy as np

from calibration.tables import NO_STAINS
from edge.jit import kernel, wide
from edge.vision.belt import LIGHT_ONE, Belt, brightness, sample_px
from edge.vision.grid import Grid, cell_at

_SAMPLES = 24


@kernel
def is_stain(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void) -> bool:
    """Compare some of a blob's cells with the clean belt."""
    if belt.juice_percent == NO_STAINS:
        return False
    count, dark, drop, redness, blueness = min(blob["members"], _SAMPLES), 0, 0, 0, 0
    for sample in range(count):
        row, column = cell_at(grid, grid.members[blob["first"] + sample * blob["members"] // count])
        pixel = frame[sample_px(row, frame.shape[0]), sample_px(column, frame.shape[1])]
        first, light = belt.first[row, column], belt.light[row // belt.light_step, column // belt.light_step]
        blue, green, red = (  # in percent of the belt
            (wide(pixel[0]) * 100 << 8) * LIGHT_ONE // max(wide(first[0]) * light[0], 1),
            (wide(pixel[1]) * 100 << 8) * LIGHT_ONE // max(wide(first[1]) * light[1], 1),
            (wide(pixel[2]) * 100 << 8) * LIGHT_ONE // max(wide(first[2]) * light[2], 1),
        )
        level = brightness(blue, green, red)
        dark += level < belt.juice_percent
        if 8 * dark > count:
            return False
        drop, redness, blueness = drop + 100 - level, redness + red - green, blueness + blue - green
    return drop < 4 * redness < 6 * drop and 2 * abs(blueness) < redness
