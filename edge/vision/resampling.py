"""An object's colours, from the frame to its patch, and corrected.

Each pixel of the patch is the mean of up to 4 x 4 bilinear taps. A small patch shows no fine detail, so where its taps
are far apart they are plain means of 2 x 2 pixels, which is twice as quick.
"""

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, narrow, step
from edge.vision.belt import Belt, gain
from edge.vision.masks import list_masked
from edge.vision.words import eight_bytes

SUB = 8  # places in the frame are pixels x 2**SUB
SMALL_PATCH_PX = 32

_BYTES = 0x00FF00FF00FF  # three bytes, each with room to be multiplied by 256
_SQUARES_FROM = 3 << SUB + 7  # between taps: a pixel and a half


_BLUE_RED, _GREEN, _MASKED, _OFFSETS, _COLUMNS, _ROWS = range(6)  # rows of the room to work in


def room_for_taps(patch_px: int) -> np.ndarray:
    return np.empty((6, patch_px**2 + 32), np.int32)


@step
def _lay_out(start: int, pace: int, limit_px: int, index: int) -> int:
    """Return a tap's place from the middle of the first pixel."""
    return min(max((start + index * pace >> 8) - 128, 0), (limit_px - 1 << SUB) - 1)


@step
def _blend(frame: np.ndarray, offset: int, left: int, right: int, upper: int, lower: int) -> tuple[int, int]:
    """Return weighted sums over the 2 x 2 pixels from a byte on: of blue with red 16 bits above it, and of green."""
    first, second = eight_bytes(frame, offset), eight_bytes(frame, offset + 3 * frame.shape[1] - 2) >> 16
    even = (first & _BYTES) * upper + (second & _BYTES) * lower  # left blue, left red, right green
    odd = (first >> 8 & _BYTES) * upper + (second >> 8 & _BYTES) * lower  # and the other three
    return even * left + (odd >> 16) * right, odd * left + (even >> 32) * right


@step
def _add_squares(frame: np.ndarray, room: np.ndarray, count: int, size: int) -> None:
    offsets, columns = room[_OFFSETS], room[_COLUMNS]
    for column in range(size):
        columns[at(column)] = 3 * (columns[at(column)] >> SUB)
    for row in range(size):
        start = narrow(3 * (room[_ROWS, at(row)] >> SUB) * frame.shape[1])
        for first in range(0, size, 8):  # what runs over is written again by the next row
            for column in range(8):
                offsets[at(row * size + first) + at(column)] = start + columns[at(first) + at(column)]
    for pixel in room[_MASKED, :count]:
        blue_red, green = _blend(frame, offsets[at(pixel)], 1, 1, 1, 1)
        room[_BLUE_RED, at(pixel)] += blue_red
        room[_GREEN, at(pixel)] += green


@step
def _interpolate(frame: np.ndarray, room: np.ndarray, count: int, size: int) -> None:
    for pixel in room[_MASKED, :count]:
        row = np.uint32(pixel) // np.uint32(size)
        x, y = room[_COLUMNS, at(pixel - row * size)], room[_ROWS, at(row)]
        right, lower, offset = (x & 255) + 8 >> 4, (y & 255) + 8 >> 4, (y >> SUB) * frame.shape[1] + (x >> SUB)
        blue_red, green = _blend(frame, 3 * offset, 16 - right, right, 16 - lower, lower)
        room[_BLUE_RED, at(pixel)] += blue_red + 0x80008 >> 4 & 0x0FFF0FFF  # so that 16 taps fit
        room[_GREEN, at(pixel)] += green + 8 >> 4 & 0x0FFF


@step
def resample(
    frame: np.ndarray,
    belt: Belt,
    centre_x: int,
    centre_y: int,
    radius: int,
    mask: np.ndarray,
    room: np.ndarray,
    colour: np.ndarray,
) -> None:
    size, (height, width, _) = len(mask), frame.shape
    taps = min(max((radius + (size << SUB - 2)) // (size << SUB), 1), 4)  # each way
    pace = (radius << 9) // (size * taps)  # between taps, x 2**(SUB + 8)
    squares = size <= SMALL_PATCH_PX and pace >= _SQUARES_FROM
    left, top = (centre_x - radius << 8) + pace // 2, (centre_y - radius << 8) + pace // 2
    count = list_masked(mask, room[_MASKED])
    for index in range(size * size):
        room[_BLUE_RED, at(index)] = room[_GREEN, at(index)] = 0
    for down in range(taps):
        for across in range(taps):
            for index in range(size):
                room[_COLUMNS, at(index)] = _lay_out(left, pace, width, index * taps + across)
                room[_ROWS, at(index)] = _lay_out(top, pace, height, index * taps + down)
            if squares:
                _add_squares(frame, room, count, size)
            else:
                _interpolate(frame, room, count, size)
    cell = (
        min((centre_y >> SUB) // CELL_PX, len(belt.colour) - 1),
        min((centre_x >> SUB) // CELL_PX, belt.colour.shape[1] - 1),
    )
    planes = colour.reshape(3, size * size)
    for channel in range(3):
        factor = narrow((gain(belt, cell[0], cell[1], channel) << 12) // ((4 if squares else 16) * taps**2))
        source, shift = room[_GREEN if channel == 1 else _BLUE_RED], narrow(16 * (channel // 2))
        for index in range(size * size):
            level = narrow(narrow(narrow(source[at(index)] >> shift) & 0xFFFF) * factor + (1 << 19)) >> 20
            planes[channel, at(index)] = min(narrow(level), narrow(255))
