"""The coarse grid: what each cell of a frame shows, and which cells hang together."""

from typing import NamedTuple

import numpy as np

from edge.jit import at, kernel, step
from edge.vision.belt import Belt, judge, sample_px

PAD = 2  # empty cells round the grid, so that looking at a neighbour needs no bounds test


class Grid(NamedTuple):
    """Flat arrays with an entry per padded cell."""

    kinds: np.ndarray  # uint8: EMPTY, FAINT, or an object's level
    depths: np.ndarray  # uint8: brightness away from the belt's
    labels: np.ndarray  # int32: positive in a blob; negative where cells were examined and are none
    members: np.ndarray  # int32: cell indices, blob after blob
    stride: int


def grid_for(rows: int, columns: int) -> Grid:
    size = (rows + 2 * PAD) * (columns + 2 * PAD)
    kinds, depths = np.zeros((2, size), np.uint8)
    labels, members = np.zeros((2, size), np.int32)
    return Grid(kinds, depths, labels, members, columns + 2 * PAD)


@step
def index_of(grid: Grid, row: int, column: int) -> int:
    return (row + PAD) * grid.stride + column + PAD


@step
def cell_at(grid: Grid, index: int) -> tuple[int, int]:
    row = np.int64(np.uint32(index) // np.uint32(grid.stride))
    return row - PAD, index - row * grid.stride - PAD


@kernel
def mark(frame: np.ndarray, belt: Belt, grid: Grid) -> None:
    for index in range(len(grid.labels)):
        grid.labels[at(index)] = 0
    for row in range(belt.tints.shape[0]):
        y, first = sample_px(row, frame.shape[0]), index_of(grid, row, 0)
        for column in range(belt.tints.shape[1]):
            kind, depth = judge(frame, belt.tints, belt.table, y, sample_px(column, frame.shape[1]))
            grid.kinds[at(first + column)], grid.depths[at(first + column)] = kind, depth
        last = first + belt.tints.shape[1] - 1
        for pad in range(1, PAD + 1):  # depths carry on past the frame's edge, or a shadow would look sharp there
            grid.depths[first - pad], grid.depths[last + pad] = grid.depths[first], grid.depths[last]
    for index in range(PAD * grid.stride):
        grid.depths[index] = grid.depths[PAD * grid.stride + index % grid.stride]
        grid.depths[-1 - index] = grid.depths[-1 - PAD * grid.stride - index % grid.stride]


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
