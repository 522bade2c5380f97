"""The coarse grid: what each cell of a frame shows, and which cells hang together."""

from typing import NamedTuple

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, kernel, step, wide
from edge.vision.belt import Belt, colour_at, judge_all, sample_px
from edge.vision.words import fetch_ahead, four_bytes

PAD = 2  # empty cells round the grid, so that looking at a neighbour needs no bounds test


class Grid(NamedTuple):
    """Flat arrays with an entry per padded cell."""

    kinds: np.ndarray  # uint8: EMPTY, FAINT, or an object's level
    depths: np.ndarray  # uint8: brightness away from the belt's
    flags: np.ndarray  # uint8: room to work in
    labels: np.ndarray  # int32: positive in a blob; negative where cells were examined and are none
    members: np.ndarray  # int32: cell indices, blob after blob
    runs: np.ndarray  # int32: see edge.vision.runs
    stride: int


def grid_for(rows: int, columns: int) -> Grid:
    size = (rows + 2 * PAD) * (columns + 2 * PAD)
    kinds, depths, flags = np.zeros((3, size), np.uint8)
    labels, members = np.zeros((2, size), np.int32)
    return Grid(kinds, depths, flags, labels, members, np.empty((size // 2, 4), np.int32), columns + 2 * PAD)


def kinds_of(grid: Grid) -> np.ndarray:
    """Return a view of the kinds as [rows, columns]."""
    return grid.kinds.reshape(-1, grid.stride)[PAD:-PAD, PAD:-PAD]


@step
def index_of(grid: Grid, row: int, column: int) -> int:
    return (row + PAD) * grid.stride + column + PAD


@step
def cell_at(grid: Grid, index: int) -> tuple[int, int]:
    row = wide(np.uint32(index) // np.uint32(grid.stride))
    return row - PAD, index - row * grid.stride - PAD


@step
def _mark_row(frame: np.ndarray, belt: Belt, grid: Grid, row: int) -> None:
    (height, width, _), columns, y = frame.shape, belt.tints.shape[1], sample_px(row, frame.shape[0])
    own = slice(index_of(grid, row, 0), index_of(grid, row, columns))
    kinds, depths, entries, tints = grid.kinds[own], grid.depths[own], grid.labels[own], belt.tints[row]
    first, ahead, lookups = 3 * (y * width + CELL_PX // 2), min(y + 2 * CELL_PX, height - 1), grid.flags[own]
    fetch_ahead(frame, 3 * ahead * width, 3 * (ahead + 1) * width)
    for column in range(columns - 1):
        entries[at(column)] = four_bytes(frame, first + 3 * CELL_PX * column)
    entries[-1] = colour_at(frame, y, sample_px(columns - 1, width))
    judge_all(entries, tints, belt.table, columns, kinds, depths, lookups)
    for column in range(columns):
        entries[at(column)] = 0


@kernel
def mark(frame: np.ndarray, belt: Belt, grid: Grid, first_row: int, end_row: int) -> None:
    """Set the kinds and depths of some rows, and clear their labels."""
    rows, columns, _ = belt.tints.shape
    for row in range(first_row, end_row):
        _mark_row(frame, belt, grid, row)
        first, last = index_of(grid, row, 0), index_of(grid, row, columns - 1)
        for pad in range(1, PAD + 1):  # depths carry on past the frame's edge, or a shadow would look sharp there
            grid.depths[first - pad], grid.depths[last + pad] = grid.depths[first], grid.depths[last]
            for way in (-pad * grid.stride * (row == 0), pad * grid.stride * (row == rows - 1)):
                for index in range(first, last + 1 if way else first):
                    grid.depths[at(index + way)] = grid.depths[at(index)]


@step
def flood(grid: Grid, seed: int, lowest: int, highest: int, label: int, first: int) -> int:
    """Label the cells joined to `seed` whose kind is in a range. List them from members[first]; return the end."""
    grid.labels[at(seed)], grid.members[at(first)] = label, seed
    done, end = first, first + 1
    while done < end:
        index = grid.members[at(done)]
        done += 1
        for near in (at(index - 1), at(index + 1), at(index - grid.stride), at(index + grid.stride)):
            # Written without a branch, which would be mispredicted at every rim.
            joins = (grid.kinds[near] >= lowest) & (grid.kinds[near] <= highest) & (grid.labels[near] != label)
            grid.labels[near] = label if joins else grid.labels[near]
            grid.members[at(end)] = near
            end += joins
    return end
