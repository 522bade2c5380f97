"""A mask as hills: a sample's height is its distance from the edge, and each peak drains one basin."""

from typing import NamedTuple

import numpy as np

from edge.jit import at, kernel, step
from edge.vision.belt import brightness
from edge.vision.regions import SUMS, add_sample

STRAIGHT, _DIAGONAL = 3, 4  # chamfer distances between samples
HIGH = 255
MAX_BASINS = 2048
_GLEAM = 6  # samples across, at most
_MAX_SAMPLES = 1 << 20

BASIN = np.dtype(
    [("peak", np.int32), ("root", np.int32), ("last_pass", np.int32), ("cost", np.float64)],
    align=True,
)
# Where two basins meet. `height` is twice that of the highest place there; `before` is the first basin's pass before.
PASS = np.dtype([*((name, np.int32) for name in ("first", "second", "height", "before")), ("gain", np.float64)])


class Hills(NamedTuple):
    """Room to work in. The first four have an entry per sample, row by row, with an empty border."""

    heights: np.ndarray  # uint8
    colours: np.ndarray  # int32
    keys: np.ndarray  # int32: smoothed height, and then the index, so that no two are equal
    owners: np.ndarray  # int32: the basin
    sums: np.ndarray  # int64 [basins, SUMS]
    basins: np.ndarray
    passes: np.ndarray
    trials: np.ndarray  # int64 [some, SUMS]


def hills_for(size_px: tuple[int, int]) -> Hills:
    samples = min((size_px[0] + 3) * (size_px[1] + 3), _MAX_SAMPLES)
    colours, keys, owners = np.empty((3, samples), np.int32)
    sums, trials = np.empty((MAX_BASINS, SUMS), np.int64), np.empty((16, SUMS), np.int64)
    basins, passes = np.empty(MAX_BASINS, BASIN), np.empty(4 * MAX_BASINS, PASS)
    return Hills(np.empty(samples, np.uint8), colours, keys, owners, sums, basins, passes, trials)


@step
def _level(hills: Hills, index: int) -> int:
    return brightness(
        hills.colours[at(index)] & 255, hills.colours[at(index)] >> 8 & 255, hills.colours[at(index)] >> 16 & 255
    )


@step
def fill_gleams(hills: Hills, size: int, width: int) -> None:
    """Fill the mask's small holes that lie in light parts of it. Those between objects lie among their dark sides."""
    heights, count, total = hills.heights, 0, 0
    for index in range(size):
        count, total = count + (heights[at(index)] > 0), total + (heights[at(index)] > 0) * _level(hills, index)
    for index in range(width + 1, size - width - 1):
        if (heights[at(index - 1)] > 0) & (heights[at(index - width)] > 0) & (heights[at(index)] == 0):
            around = 0
            for way in (1, width, -1, -width):
                shore = index + way
                while heights[at(shore)] != HIGH and abs(shore - index) < _GLEAM * abs(way) and 0 <= shore + way < size:
                    shore += way
                if heights[at(shore)] != HIGH or heights[at(shore + way)] != HIGH:
                    around = 0
                    break
                around += min(_level(hills, shore), _level(hills, shore + way))
            heights[at(index)] = (HIGH - 1) * (around * count > 4.05 * total)


@step
def raise_heights(heights: np.ndarray, width: int) -> None:
    """Turn a mask of 0 and HIGH into distances."""
    for first, end, way in ((width + 1, len(heights) - width - 1, 1), (len(heights) - width - 2, width, -1)):
        last = 0
        for index in range(first, end, way):
            above = index - way * width
            diagonal = min(heights[at(above - 1)], heights[at(above + 1)]) + _DIAGONAL
            last = min(min(heights[at(index)], heights[at(above)] + STRAIGHT, diagonal), last + STRAIGHT)
            heights[at(index)] = last


@step
def _point_uphill(hills: Hills, size: int, width: int) -> None:
    """Make each owner the index of the highest of the nine samples there."""
    heights, keys, owners = hills.heights, hills.keys, hills.owners
    keys[: width + 1] = keys[size - width - 1 : size] = 0
    for index in range(size - 2 * width - 2):
        here = at(index) + at(width + 1)
        around = heights[here - at(1)] + heights[here + at(1)] + heights[here - at(width)] + heights[here + at(width)]
        keys[here] = (4 * heights[here] + around << 20 | here) * (heights[here] > 0)
    for index in range(size - 2 * width - 2):
        highest = np.int32(0)
        for first in (at(index), at(index) + at(width), at(index) + at(2 * width)):
            highest = max(highest, keys[first], keys[first + at(1)], keys[first + at(2)])
        owners[at(index) + at(width + 1)] = -1 - (highest & _MAX_SAMPLES - 1)


@step
def _note_pass(hills: Hills, count: int, first: int, second: int, height: int) -> int:
    index = hills.basins[first]["last_pass"]
    while index >= 0 and hills.passes[index]["second"] != second:
        index = hills.passes[index]["before"]
    if index >= 0:
        hills.passes[index]["height"] = max(hills.passes[index]["height"], height)
    elif count < len(hills.passes):
        new = hills.passes[count]
        new["first"], new["second"], new["height"] = first, second, height
        new["before"], hills.basins[first]["last_pass"] = hills.basins[first]["last_pass"], count
        return count + 1
    return count


@kernel
def drain(hills: Hills, size: int, width: int) -> tuple[int, int]:
    """Fill in the owners, basins and passes of the first `size` heights. Return how many of the last two there are.

    With too many basins, there are none.
    """
    _point_uphill(hills, size, width)
    heights, owners, basins, passes = hills.heights, hills.owners, 0, 0
    for y in range(1, size // width - 1):
        for index in range(y * width + 1, y * width + width - 1):
            if not heights[at(index)]:
                continue
            top = index
            while owners[at(top)] < 0 and -1 - owners[at(top)] != top:
                top = -1 - owners[at(top)]
            if owners[at(top)] < 0:
                if basins == MAX_BASINS - 1:
                    return 0, 0
                basin, owners[at(top)], hills.sums[basins] = hills.basins[basins], basins, 0
                basin["peak"], basin["root"], basin["last_pass"], basins = heights[at(top)], basins, -1, basins + 1
            own = owners[at(index)] = owners[at(top)]
            add_sample(hills.sums[at(own)], index - y * width, y, hills.colours[at(index)])
            for near in (at(index - 1), at(index - width)):
                if heights[near] and owners[near] != own:
                    height = heights[near] + heights[at(index)]
                    passes = _note_pass(hills, passes, min(own, owners[near]), max(own, owners[near]), height)
    return basins, passes
