"""Objects resampled to a fixed size, so that measuring one costs the same however large it is."""

from typing import NamedTuple

import numpy as np

from edge.jit import at, kernel, step, wide
from edge.vision.belt import Belt
from edge.vision.fixed import isqrt
from edge.vision.grid import Grid
from edge.vision.outline import MAX_POINTS, trace
from edge.vision.resampling import SUB, resample, room_for_taps
from edge.vision.words import eight_bytes, fetch_ahead, put_eight

MIN_PATCH_PX, MAX_PATCH_PX = 16, 128
SHARED_PATCH_PX = 30_000  # pixels of patches that are worth another core
RADIUS = 1 << 12  # outline units from an object's centroid to its farthest point
_HALF = SUB - 1
_ONES = 0x0101010101010101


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


def room_for(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.empty((MAX_POINTS, 3), np.int32), np.empty((size, size), np.uint8), room_for_taps(size)


def join_patches(parts: list[Patches]) -> Patches:
    return Patches(*map(np.concatenate, zip(*parts, strict=True)))


@step
def _locate(ring: np.ndarray, box: np.ndarray) -> tuple[int, int, int]:
    """Fill in the box. Return the centroid, by Green's theorem, and the distance to the farthest point.

    `ring` is a polygon in half pixels, with its first point again at the end.
    """
    left, top, right, bottom = ring[0, 0], ring[0, 1], ring[0, 0], ring[0, 1]
    area = moment_x = moment_y = 0
    for index in range(len(ring) - 1):
        x, y, next_x, next_y = ring[at(index), 0], ring[at(index), 1], ring[at(index + 1), 0], ring[at(index + 1), 1]
        cross = x * next_y - next_x * y
        area, moment_x, moment_y = area + cross, moment_x + cross * (x + next_x), moment_y + cross * (y + next_y)
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    box[0], box[1], box[2], box[3] = left >> 1, top >> 1, right + 1 >> 1, bottom + 1 >> 1
    centre_x = min(max((moment_x << _HALF) // max(3 * area, 1), left << _HALF), right << _HALF)
    centre_y = min(max((moment_y << _HALF) // max(3 * area, 1), top << _HALF), bottom << _HALF)
    farthest = 1 << 2 * _HALF
    for index in range(len(ring) - 1):
        dx, dy = (ring[at(index), 0] << _HALF) - centre_x, (ring[at(index), 1] << _HALF) - centre_y
        farthest = max(farthest, dx * dx + dy * dy)
    return centre_x, centre_y, isqrt(farthest)


@step
def _space_evenly(ring: np.ndarray, centre_x: int, centre_y: int, radius: int, outline: np.ndarray) -> None:
    """The third column of `ring` is to work in."""
    total = 0
    for index in range(len(ring) - 1):
        dx, dy = ring[at(index + 1), 0] - ring[at(index), 0], ring[at(index + 1), 1] - ring[at(index), 1]
        ring[at(index), 2], total = total, total + max(isqrt(dx * dx + dy * dy << 2 * _HALF), 1)
    ring[-1, 2] = total
    scale, spacing, index = (RADIUS << 24) // radius, (total << 8) // len(outline), 0
    for point in range(len(outline)):
        walked = point * spacing >> 8
        index += ring[at(index + 1), 2] <= walked  # mostly that is all, and then no branch is mispredicted
        index += ring[at(index + 1), 2] <= walked
        while ring[at(index + 1), 2] <= walked:
            index += 1
        here, after = ring[at(index)], ring[at(index + 1)]
        share = wide(np.uint32(walked - here[2] << _HALF) // np.uint32(after[2] - here[2]))
        for axis, centre in enumerate((centre_x, centre_y)):
            place = (here[axis] << _HALF) + (after[axis] - here[axis]) * share
            outline[at(point), axis] = (place - centre) * scale >> 24


@step
def _fill(outline: np.ndarray, filled: np.ndarray) -> None:
    """Mark the patch pixels whose centres are inside the outline, by the even-odd rule."""
    size = len(filled)
    for index in range(filled.size):
        filled.flat[at(index)] = 0
    unit = 2 * RADIUS  # per patch pixel, from the first pixel's centre
    x0, y0 = (outline[-1, 0] + RADIUS) * size - RADIUS, (outline[-1, 1] + RADIUS) * size - RADIUS
    for point in outline:
        x1, y1 = (point[0] + RADIUS) * size - RADIUS, (point[1] + RADIUS) * size - RADIUS
        row, end, slope = (
            max(min(y0, y1) // unit + 1, 0),
            min(max(y0, y1) // unit + 1, size),
            (x1 - x0) / (y1 - y0 + 1e-6),
        )
        for turn in range(max(end - row, 2)):  # seldom more, and then no branch is mispredicted
            column = max(wide(x0 + slope * ((row + turn) * unit - y0)) // unit + 1, 0)
            filled[at(min(row + turn, size - 1)), at(min(column, size - 1))] ^= row + turn < end
        x0, y0 = x1, y1
    inside = 0  # every row is crossed an even number of times, so the parity can run on from row to row
    for first in range(0, filled.size & ~7, 8):
        word = (eight_bytes(filled, first) + inside) * _ONES & _ONES
        put_eight(filled, first, word)
        inside = word >> 56
    for index in range(filled.size & ~7, filled.size):
        filled.flat[index] = inside = inside ^ filled.flat[index]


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
def _fetch(frame: np.ndarray, blob: np.void, quarter: int) -> None:
    """Ask for a quarter of a blob's rows. Asked for all at once, the processor drops most."""
    for y in range(max(blob["y0"] - 2, 0) + quarter, min(blob["y1"] + 2, len(frame)) if blob["cells"] < 1024 else 0, 4):
        fetch_ahead(frame, 3 * (y * frame.shape[1] + blob["x0"] - 2), 3 * (y * frame.shape[1] + blob["x1"] + 2))


@kernel
def cut_patches(
    frame: np.ndarray,
    belt: Belt,
    grid: Grid,
    blobs: np.ndarray,
    first: int,
    end: int,
    nm_per_px: int,
    room: np.ndarray,
    filled: np.ndarray,
    taps: np.ndarray,
    patches: Patches,
) -> None:
    """Fill a row of `patches` for each of blobs[first:end]. `room`, `filled` and `taps` are from `room_for`."""
    for quarter in range(4 * (first < end)):
        _fetch(frame, blobs[first], quarter)
    for row in range(first, end):
        coming = blobs[min(row + 1, end - 1)]
        _fetch(frame, coming, 0)
        ring = room[: trace(frame, belt, grid, blobs[row], len(filled), room[:-1]) + 1]
        ring[-1, 0], ring[-1, 1] = ring[0, 0], ring[0, 1]
        _fetch(frame, coming, 1)
        centre_x, centre_y, radius = _locate(ring, patches.box[row])
        patches.radius_um[row] = (radius * nm_per_px >> SUB) // 1000
        _space_evenly(ring, centre_x, centre_y, radius, patches.outline[row])
        _fetch(frame, coming, 2)
        _fill(patches.outline[row], filled)
        _drop_rim(filled, patches.mask[row])
        _fetch(frame, coming, 3)
        resample(frame, belt, centre_x, centre_y, radius, patches.mask[row], taps, patches.colour[row])
