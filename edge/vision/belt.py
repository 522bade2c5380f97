"""The belt as the kernels hold it, and the test of one pixel against it."""

from typing import NamedTuple

import numpy as np

from calibration.background import CELL_PX, Background
from calibration.tables import BELT_SHIFT, FAINT_BIT, belt_table
from edge.jit import at, kernel, step

# What a pixel or cell is. Values between FAINT and SOLID are cells of a grey object: see edge.vision.grey.
EMPTY, FAINT, SOLID = 0, 1, 255

_ADAPT_EVERY = 16  # frames between two looks at one row of cells
_GAIN_PEDESTAL = 8 << 8  # keeps the gain of a nearly black cell at one


class Belt(NamedTuple):
    colour: np.ndarray  # int32 [rows, columns, BGR], levels x 256
    corrected: np.ndarray  # likewise, under even white light
    tints: np.ndarray  # int16 [rows, columns, 3]: brightness; (R - G) and (B - G) per unit brightness, x 256
    table: np.ndarray  # see calibration.tables.belt_table


def belt_of(background: Background) -> Belt:
    colour, corrected = (np.ascontiguousarray(a * 256, np.int32) for a in (background.colour, background.corrected))
    belt = Belt(colour, corrected, np.empty(colour.shape, np.int16), belt_table(round(background.noise)))
    _derive_tints(belt)
    return belt


@step
def brightness(blue: int, green: int, red: int) -> int:
    return (blue + 2 * green + red) >> 2


@step
def sample_px(cell: int, limit_px: int) -> int:
    """Return the pixel index that stands for a row or column of cells."""
    return min(cell * CELL_PX + CELL_PX // 2, limit_px - 1)


@step
def judge(frame: np.ndarray, tints: np.ndarray, table: np.ndarray, y: int, x: int) -> tuple[int, int]:
    """Return what a pixel is (EMPTY, FAINT or SOLID), and how far its brightness is from the belt's."""
    pixel, cell = frame[at(y), at(x)], tints[at(y) // at(CELL_PX), at(x) // at(CELL_PX)]
    blue, green, red = np.int64(pixel[0]), np.int64(pixel[1]), np.int64(pixel[2])
    level = brightness(blue, green, red)
    tint = abs(red - green - (level * cell[1] >> 8)) + abs(blue - green - (level * cell[2] >> 8))
    entry = np.int64(table[at(cell[0] >> BELT_SHIFT), at(level)])
    return SOLID if tint >= entry % FAINT_BIT else entry // FAINT_BIT, abs(level - cell[0])


@step
def gain(belt: Belt, row: int, column: int, channel: int) -> int:
    """Return the factor, x 256, that corrects one channel in a cell."""
    wanted, seen = belt.corrected[row, column, channel], belt.colour[row, column, channel]
    return min(max(((wanted + _GAIN_PEDESTAL) << 8) // (seen + _GAIN_PEDESTAL), 64), 1024)


@step
def _derive_tint(belt: Belt, row: int, column: int) -> None:
    colour = belt.colour[at(row), at(column)]
    level = brightness(colour[0], colour[1], colour[2])
    scale = (1 << 32) // max(level, 16 << 8)
    tint = belt.tints[at(row), at(column)]
    tint[0], tint[1], tint[2] = level >> 8, (colour[2] - colour[1]) * scale >> 24, (colour[0] - colour[1]) * scale >> 24


@kernel
def _derive_tints(belt: Belt) -> None:
    for row in range(belt.colour.shape[0]):
        for column in range(belt.colour.shape[1]):
            _derive_tint(belt, row, column)


@kernel
def adapt(belt: Belt, frame: np.ndarray, turn: int) -> None:
    """Move some rows of cells towards the frame, where it shows no object.

    A step is at most one level, so a cell follows the median over time and passing shadows leave it alone.
    """
    for row in range(turn % _ADAPT_EVERY, belt.colour.shape[0], _ADAPT_EVERY):
        y = sample_px(row, frame.shape[0])
        for column in range(belt.colour.shape[1]):
            x = sample_px(column, frame.shape[1])
            if judge(frame, belt.tints, belt.table, y, x)[0] != SOLID:
                colour = belt.colour[at(row), at(column)]
                for channel in range(3):
                    gap = (np.int64(frame[at(y), at(x), channel]) << 8) - colour[channel]
                    colour[channel] += min(max(gap >> 2, -256), 256)
                _derive_tint(belt, row, column)
