"""The belt as the kernels hold it, and the test of one pixel against it."""

from typing import Any, NamedTuple

import numpy as np

from calibration.background import CELL_PX, Background
from calibration.tables import BELT_SHIFT, FAINT_BIT, NO_STAINS, belt_table
from edge.jit import at, kernel, narrow, step, wide
from edge.vision.words import four_bytes

# What a pixel or cell is. Values between TINTED and SOLID are cells of a grey object: see edge.vision.grey.
EMPTY, FAINT, TINTED, SOLID = 0, 1, 2, 255
_SURE_TINT = 10  # an object's pixel with less to spare than this is only TINTED

_ADAPT_EVERY = 16  # frames between two looks at one row of cells
_SEAM = 20 << 8
_ADAPT_WITHIN = 48 << 8
_STAIN_DROP = 30 << 8  # summed over the channels
_GAIN_PEDESTAL = 8 << 8  # keeps the gain of a nearly black cell at one
LIGHT_ONE = 1 << 12
_LIGHT_BLOCKS = 32  # along the longer side


class Belt(NamedTuple):
    colour: np.ndarray  # int32 [rows, columns, BGR], levels x 256
    first: np.ndarray  # likewise, as it was learned: `colour` takes in stains, and must not set the gain
    corrected: np.ndarray  # `first` under even white light
    light: np.ndarray  # int32 [blocks down, blocks across, BGR]: the light now over that of `first`, x LIGHT_ONE
    light_step: int  # cells to a block, each way
    tints: np.ndarray  # int16 [rows, columns, 4]: brightness; (R - G) and (B - G) over that, x 256; slack
    table: np.ndarray  # calibration.tables.belt_table, flat
    juice_percent: int  # of the belt: a reddish blob that is nowhere darker is a stain
    has_joint: bool  # it may be a loop, with a line across it where its ends meet
    has_seams: bool  # somewhere it changes colour from one cell to the next


def belt_of(background: Background, stain_percent: int = NO_STAINS) -> Belt:
    colour, corrected = (
        np.multiply(a, 256, out=np.empty(a.shape, np.int32), casting="unsafe")
        for a in (background.colour, background.corrected)
    )
    seams = not background.is_smooth and any(np.abs(np.diff(colour, axis=axis)).max() > _SEAM for axis in (0, 1))
    tints = np.empty((*colour.shape[:2], 4), np.int16)
    block = -(-max(colour.shape[:2]) // _LIGHT_BLOCKS)
    light = np.full(colour[::block, ::block].shape, LIGHT_ONE, np.int32)
    table = belt_table(round(background.noise), stain_percent).ravel()
    belt = Belt(colour, colour.copy(), corrected, light, block, tints, table, NO_STAINS, False, seams)
    derive_tints(belt)
    return belt


@step
def brightness(blue: int, green: int, red: int) -> int:
    return (blue + 2 * green + red) >> 2


@step
def sample_px(cell: int, limit_px: int) -> int:
    """Return the pixel index that stands for a row or column of cells."""
    return min(cell * CELL_PX + CELL_PX // 2, limit_px - 1)


@step
def colour_at(frame: np.ndarray, y: int, x: int) -> int:
    """Return a pixel's blue, green and red as the low three bytes of a number."""
    offset = 3 * (y * frame.shape[1] + x)
    return four_bytes(frame, offset - 1) >> 8 if offset else four_bytes(frame, 0)  # never past the frame's end


@step
def _compare(colour: int, tints: np.ndarray, cell: int) -> tuple[int, int, int]:
    """Return a colour's place in the belt's table, and how far its tint and its brightness are from a cell's."""
    blue, green, red = narrow(colour & 255), narrow(colour >> 8 & 255), narrow(colour >> 16 & 255)
    level, belt_level = narrow(brightness(blue, green, red)), tints.flat[at(4 * cell)]
    redness = narrow(red - green - narrow(narrow(level * tints.flat[at(4 * cell + 1)]) >> 8))
    blueness = narrow(blue - green - narrow(narrow(level * tints.flat[at(4 * cell + 2)]) >> 8))
    tint = max(narrow(abs(redness) + abs(blueness) - tints.flat[at(4 * cell + 3)]), narrow(0))
    return (belt_level >> BELT_SHIFT << 8) + level, min(tint, narrow(255)), abs(narrow(level - belt_level))


@step
def _kind_of(entry: int, tint: int) -> Any:
    """Return EMPTY, FAINT, TINTED or SOLID, from an entry of the belt's table."""
    needed = np.uint8(entry & FAINT_BIT - 1)
    is_sure = (np.uint8(tint) >= np.uint8(needed + _SURE_TINT)) | (needed == 0)
    if np.uint8(tint) < needed:
        return np.uint8(np.uint8(entry) >= FAINT_BIT)
    return np.uint8(SOLID) if is_sure else np.uint8(TINTED)


@step
def judge(frame: np.ndarray, belt: Belt, y: int, x: int, row: int, column: int) -> tuple[int, int]:
    """Return a pixel's kind, and how far its brightness is from a cell's belt."""
    place, tint, depth = _compare(colour_at(frame, y, x), belt.tints, row * belt.tints.shape[1] + column)
    return _kind_of(wide(belt.table[at(place)]), wide(tint)), depth


@step
def judge_all(
    colours: np.ndarray,
    tints: np.ndarray,
    table: np.ndarray,
    count: int,
    kinds: np.ndarray,
    depths: np.ndarray,
    room: np.ndarray,
) -> None:
    """Judge colours, each against its own tint, and use them up. In passes, so that all but the lookup vectorise."""
    for index in range(count):
        colours[at(index)], kinds[at(index)], depths[at(index)] = _compare(colours[at(index)], tints, index)
    for index in range(count):
        room[at(index)] = table[at(colours[at(index)])]
    for index in range(count):
        kinds[at(index)] = _kind_of(room[at(index)], kinds[at(index)])


@kernel
def is_nearby_belt(frame: np.ndarray, belt: Belt, y: int, x: int) -> bool:
    """Say whether a pixel is the belt of any of the four samples round it. A seam may run between them."""
    top, left = (y - CELL_PX // 2) // CELL_PX, (x - CELL_PX // 2) // CELL_PX
    for row in range(max(top, 0), min(top + 2, belt.tints.shape[0])):
        for column in range(max(left, 0), min(left + 2, belt.tints.shape[1])):
            if judge(frame, belt, y, x, row, column)[0] == EMPTY:
                return True
    return False


@step
def gain(belt: Belt, row: int, column: int, channel: int) -> int:
    """Return the factor, x 256, that corrects one channel in a cell."""
    wanted, seen = belt.corrected[row, column, channel], belt.first[row, column, channel]
    light = belt.light[row // belt.light_step, column // belt.light_step, channel]
    return min(max(((wanted + _GAIN_PEDESTAL) << 8) * LIGHT_ONE // ((seen + _GAIN_PEDESTAL) * light), 64), 1024)


@step
def derive_tint(belt: Belt, row: int, column: int) -> None:
    colour = belt.colour[at(row), at(column)]
    level = brightness(colour[0], colour[1], colour[2])
    scale = (1 << 32) // max(level, 16 << 8)
    tint = belt.tints[at(row), at(column)]
    redness, blueness = colour[2] - colour[1], colour[0] - colour[1]
    tint[0], tint[1], tint[2] = level >> 8, redness * scale >> 24, blueness * scale >> 24
    tint[3] = (abs(redness) + abs(blueness) >> 8) // 10  # a strong colour wavers more, with light and compression


@kernel
def derive_tints(belt: Belt) -> None:
    for row in range(belt.colour.shape[0]):
        for column in range(belt.colour.shape[1]):
            derive_tint(belt, row, column)


@kernel
def adapt(belt: Belt, frame: np.ndarray, turn: int) -> None:
    """Move some rows of cells towards the frame, where it is near their colour or shows only a stain.

    A step is at most one level, so passing things leave a cell alone. One towards the dark is a quarter of that, so it
    stays clean belt even if stains cover it most of the time. The rows' turns are shuffled, or they could keep time
    with the belt's loop and always meet the same stain.
    """
    first_row = (turn + (turn // _ADAPT_EVERY * 40503 >> 8)) % _ADAPT_EVERY
    for row in range(first_row, belt.colour.shape[0], _ADAPT_EVERY):
        y = sample_px(row, frame.shape[0])
        for column in range(belt.colour.shape[1]):
            x = sample_px(column, frame.shape[1])
            colour, gap, drop = belt.colour[at(row), at(column)], 0, 0
            for channel in range(3):
                change = (wide(frame[at(y), at(x), channel]) << 8) - colour[channel]
                gap, drop = max(gap, abs(change)), drop - change
            if gap < _ADAPT_WITHIN or judge(frame, belt, y, x, row, column)[0] == FAINT:
                most = 64 if drop > _STAIN_DROP else 256
                for channel in range(3):
                    gap = (wide(frame[at(y), at(x), channel]) << 8) - colour[channel]
                    colour[channel] += min(max(gap >> 2, -most), most)
                derive_tint(belt, row, column)
