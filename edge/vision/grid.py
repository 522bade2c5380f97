"""The coarse grid: what each cell of a frame shows, and which cells hang together."""

from typing import NamedTuple

import numpy as np

from edge.jit import at, kernel, step, wide
from edge.vision.belt import Belt, judge, sample_px

PAD = 2  # empty cells round the grid, so that looking at a neighbour needs no bounds test


class Grid(NamedTuple):
    """Flat arrays with an entry per padded cell."""

    kinds: np.ndarray  # uint8: EMPTY, FAINT, or an object's level
    depths: np.ndarray  # uint8: brightness away from the belt's
    labels: np.ndarray  # int32: positive in a blob; negative where cells were examined and are none
    members: np.ndarray  # int32: cell indices, blob after blob
    heights: np.ndarray  # int32, like queue: room for edge.vision.necks to work in
    queue: np.ndarray
    stride: int


def grid_for(rows: int, columns: int) -> Grid:
    size = (rows + 2 * PAD) * (columns + 2 * PAD)
    kinds, depths = np.zeros((2, size), np.uint8)
    labels, members, heights, queue = np.zeros((4, size), np.int32)
    return Grid(kinds, depths, labels, members, heights, queue, columns + 2 * PAD)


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


@kernel
def mark(frame: np.ndarray, belt: Belt, grid: Grid) -> None:
    for index in range(len(grid.labels)):
        grid.labels[at(index)] = 0
    (height, width, _), (rows, columns, _) = frame.shape, belt.tints.shape
    for row in range(rows):
        y, first = sample_px(row, height), index_of(grid, row, 0)
        for column in range(columns):
            kind, depth = judge(frame, belt, y, sample_px(column, width), row, column)
            grid.kinds[at(first + column)], grid.depths[at(first + column)] = kind, depth
        last = first + columns - 1
        for pad in range(1, PAD + 1):  # depths carry on past the frame's edge, or a shadow would look sharp there
            grid.depths[first - pad], grid.depths[last + pad] = grid.depths[first], grid.depths[last]
    for column in range(columns):
        top, bottom = index_of(grid, 0, column), index_of(grid, rows - 1, column)
        for pad in range(grid.stride, (PAD + 1) * grid.stride, grid.stride):
            grid.depths[top - pad], grid.depths[bottom + pad] = grid.depths[top], grid.depths[bottom]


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
