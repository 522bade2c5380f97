"""Objects resampled to a fixed size, so that measuring one costs the same however large it is."""

from typing import NamedTuple

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, kernel, step, wide
from edge.vision.belt import Belt, gain
from edge.vision.fixed import isqrt
from edge.vision.grid import Grid
from edge.vision.outline import trace

MIN_PATCH_PX, MAX_PATCH_PX = 16, 128
RADIUS = 1 << 12  # outline units from an object's centroid to its farthest point

_LANE = 21  # bits per channel, when three are summed in one integer
_SUB = 8  # places in the frame are pixels x 2**_SUB


class Patches(NamedTuple):
    """A row per object. A patch is centred on the centroid and just holds the farthest point, at any rotation."""

    colour: np.ndarray  # uint8 [n, BGR, size, size], corrected; 0 outside the mask
    mask: np.ndarray  # uint8 [n, size, size]: 1 where the object shows unmixed with belt
    outline: np.ndarray  # int32 [n, 2 * size, xy]: evenly spaced, clockwise, from the centroid in RADIUS units
    radius_um: np.ndarray  # int32 [n]: what RADIUS is on the belt; 0 if the scale is not known
    box: np.ndarray  # int32 [n, (x0, y0, x1, y1)] in the frame, ends exclusive

    def widened(self, offset_mm: float) -> "Patches":
        """Return them as if each were so much wider."""
        return self._replace(radius_um=np.maximum(self.radius_um + round(500 * offset_mm), 0)) if offset_mm else self

    def take(self, rows: slice | np.ndarray) -> "Patches":
        return Patches(self.colour[rows], self.mask[rows], self.outline[rows], self.radius_um[rows], self.box[rows])


def empty_patches(count: int, size: int) -> Patches:
    return Patches(
        np.empty((count, 3, size, size), np.uint8),
        np.empty((count, size, size), np.uint8),
        np.empty((count, 2 * size, 2), np.int32),
        np.empty(count, np.int32),
        np.empty((count, 4), np.int32),
    )


def join_patches(parts: list[Patches]) -> Patches:
    return Patches(*map(np.concatenate, zip(*parts, strict=True)))


@step
def _locate(corners: np.ndarray, box: np.ndarray) -> tuple[int, int, int]:
    """Fill in the box. Return the centroid, by Green's theorem, and the distance to the farthest corner."""
    last_y = wide(corners[-1, 1])
    left, top, right, bottom = corners[0, 0], corners[0, 1], corners[0, 0], corners[0, 1]
    area = moment_x = moment_y = 0
    for index in range(len(corners)):
        x, y = corners[at(index), 0], corners[at(index), 1]
        strip = x * (y - last_y)
        area, moment_x, moment_y, last_y = area + strip, moment_x + strip * x, moment_y + strip * (y + last_y), y
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    box[0], box[1], box[2], box[3] = left, top, right, bottom
    centre_x = min(max((moment_x << _SUB - 1) // max(area, 1), left << _SUB), right << _SUB)
    centre_y = min(max((moment_y << _SUB - 1) // max(area, 1), top << _SUB), bottom << _SUB)
    farthest = 0
    for index in range(len(corners)):
        dx, dy = (corners[at(index), 0] << _SUB) - centre_x, (corners[at(index), 1] << _SUB) - centre_y
        farthest = max(farthest, dx * dx + dy * dy)
    return centre_x, centre_y, isqrt(farthest)


@step
def _stretch(corners: np.ndarray, index: int) -> tuple[int, int, int, int, int]:
    """Return the middle of the pixel edge before a corner, the way to the next one's middle, and how far that is."""
    before = corners[at(index - 1 if index else len(corners) - 1)]
    here, after = corners[at(index)], corners[at(index + 1 if index + 1 < len(corners) else 0)]
    dx, dy = after[0] - before[0], after[1] - before[1]
    length = 181 if dx * dy else 256
    return before[0] + here[0] << _SUB - 1, before[1] + here[1] << _SUB - 1, dx << _SUB - 1, dy << _SUB - 1, length


@step
def _space_evenly(corners: np.ndarray, centre_x: int, centre_y: int, radius: int, outline: np.ndarray) -> None:
    total = 0
    for index in range(len(corners)):
        total += _stretch(corners, index)[4]
    scale, spacing = (RADIUS << 24) // radius, (total << 8) // len(outline)
    walked = point = 0
    for index in range(len(corners)):
        x, y, dx, dy, length = _stretch(corners, index)
        while point < len(outline) and point * spacing >> 8 < walked + length:
            share = ((point * spacing >> 8) - walked) * (256 if length == 256 else 362)
            outline[at(point), 0] = (x + (dx * share >> 16) - centre_x) * scale >> 24
            outline[at(point), 1] = (y + (dy * share >> 16) - centre_y) * scale >> 24
            point += 1
        walked += length


@step
def _fill(outline: np.ndarray, filled: np.ndarray) -> None:
    """Mark the patch pixels whose centres are inside the outline, by the even-odd rule."""
    size = len(filled)
    for row in range(size):
        for column in range(size):
            filled[at(row), at(column)] = 0
    unit = 2 * RADIUS  # per patch pixel, from the first pixel's centre
    x0, y0 = (outline[-1, 0] + RADIUS) * size - RADIUS, (outline[-1, 1] + RADIUS) * size - RADIUS
    for point in outline:
        x1, y1 = (point[0] + RADIUS) * size - RADIUS, (point[1] + RADIUS) * size - RADIUS
        for row in range(max(min(y0, y1) // unit + 1, 0), min(max(y0, y1) // unit + 1, size)):
            column = max((x0 + (x1 - x0) * (row * unit - y0) // (y1 - y0)) // unit + 1, 0)
            if column < size:
                filled[at(row), at(column)] ^= 1
        x0, y0 = x1, y1
    for row in range(size):
        inside = 0
        for column in range(size):
            inside ^= filled[at(row), at(column)]
            filled[at(row), at(column)] = inside


@step
def _drop_rim(filled: np.ndarray, mask: np.ndarray) -> None:
    """Leave out rim pixels, which are partly belt, unless the object is too thin to spare them."""
    size = len(mask)
    whole, core = filled.reshape(size * size), mask.reshape(size * size)
    filled[:, 0] = filled[:, -1] = 0  # so that a pixel's neighbours never wrap round to another row
    before = after = 0
    for index in range(size * size):
        before += whole[at(index)]
        core[at(index)] = 0
    for index in range(size, size * size - size):
        beside = whole[at(index - 1)] & whole[at(index + 1)] & whole[at(index - size)] & whole[at(index + size)]
        core[at(index)] = whole[at(index)] & beside
        after += whole[at(index)] & beside
    if 3 * after < before:
        for index in range(size * size):
            core[at(index)] = whole[at(index)]
    if before == 0:
        mask[size // 2, size // 2] = 1


@step
def _packed(frame: np.ndarray, y: int, x: int) -> int:
    pixel = frame[at(y), at(x)]
    return wide(pixel[0]) | wide(pixel[1]) << _LANE | wide(pixel[2]) << 2 * _LANE


@step
def _bilinear(frame: np.ndarray, x: int, y: int) -> int:
    """Return the colour at a place, x 256, as three lanes."""
    x = min(max(x - 128, 0), (frame.shape[1] - 1 << _SUB) - 1)
    y = min(max(y - 128, 0), (frame.shape[0] - 1 << _SUB) - 1)
    left, top, right_share, lower_share = x >> _SUB, y >> _SUB, (x & 255) + 8 >> 4, (y & 255) + 8 >> 4
    upper = _packed(frame, top, left) * (16 - right_share) + _packed(frame, top, left + 1) * right_share
    lower = _packed(frame, top + 1, left) * (16 - right_share) + _packed(frame, top + 1, left + 1) * right_share
    return upper * (16 - lower_share) + lower * lower_share


@step
def _resample(
    frame: np.ndarray, belt: Belt, centre_x: int, centre_y: int, radius: int, mask: np.ndarray, colour: np.ndarray
) -> None:
    size = len(mask)
    taps = min(max((radius + (size << _SUB - 2)) // (size << _SUB), 1), 4)  # each way; one covers two pixels
    pace = (radius << 9) // (size * taps)  # between taps, x 2**(_SUB + 8)
    left, top = (centre_x - radius << 8) + pace // 2, (centre_y - radius << 8) + pace // 2
    cell_row = min((centre_y >> _SUB) // CELL_PX, belt.colour.shape[0] - 1)
    cell_column = min((centre_x >> _SUB) // CELL_PX, belt.colour.shape[1] - 1)
    blue = (gain(belt, cell_row, cell_column, 0) << 8) // taps**2
    green = (gain(belt, cell_row, cell_column, 1) << 8) // taps**2
    red = (gain(belt, cell_row, cell_column, 2) << 8) // taps**2
    levels = colour.reshape(3 * size * size)
    for index in range(len(levels)):
        levels[at(index)] = 0
    for row in range(size):
        for column in range(size):
            if not mask[at(row), at(column)]:
                continue
            if taps == 1:
                total = _bilinear(frame, left + column * pace >> 8, top + row * pace >> 8)
            else:
                total = 0
                for y in range(row * taps, row * taps + taps):
                    for x in range(column * taps, column * taps + taps):
                        total += _bilinear(frame, left + x * pace >> 8, top + y * pace >> 8)
            for channel, factor in enumerate((blue, green, red)):
                lane = total >> channel * _LANE & (1 << _LANE) - 1
                colour[channel, at(row), at(column)] = min(lane * factor + (1 << 23) >> 24, 255)


@kernel
def cut_patches(
    frame: np.ndarray,
    belt: Belt,
    grid: Grid,
    blobs: np.ndarray,
    nm_per_px: int,
    room: np.ndarray,
    filled: np.ndarray,
    patches: Patches,
) -> None:
    """Fill a row of `patches` for each blob. `room` and `filled` are to work in."""
    for row in range(len(blobs)):
        corners = room[: trace(frame, belt, grid, blobs[row], room)]
        centre_x, centre_y, radius = _locate(corners, patches.box[row])
        patches.radius_um[row] = (radius * nm_per_px >> _SUB) // 1000
        _space_evenly(corners, centre_x, centre_y, radius, patches.outline[row])
        _fill(patches.outline[row], filled)
        _drop_rim(filled, patches.mask[row])
        _resample(frame, belt, centre_x, centre_y, radius, patches.mask[row], patches.colour[row])
