"""Parting rounded objects that touch, at the neck between them.

A cell's height is its distance from the blob's edge. Each hill near the highest is one object, and takes the cells
nearest to it. A long grain is one ridge and a stem is too low, so neither is cut.
"""

import numpy as np

from edge.jit import at, kernel, step
from edge.vision.belt import FAINT
from edge.vision.grid import Grid, index_of

_STRAIGHT, _DIAGONAL = 3, 4  # chamfer distances between cells
_CORE_PERCENT = 68  # of the greatest height: a neck must be narrower than this
_UNCLAIMED = -3

Cells = tuple[int, int, int, int]  # left, top, right, bottom


@step
def _is_enclosed(grid: Grid, label: int, row: int, column: int, box: Cells) -> bool:
    ways = (
        (-1, column - box[0]),
        (1, box[2] - 1 - column),
        (-grid.stride, row - box[1]),
        (grid.stride, box[3] - 1 - row),
    )
    for way, room in ways:
        index = index_of(grid, row, column)
        while room and grid.labels[at(index)] != label:
            index, room = index + way, room - 1
        if grid.labels[at(index)] != label:
            return False
    return True


@step
def _raise_heights(grid: Grid, label: int, box: Cells) -> int:
    """Set the heights in the box, and return the greatest. A gleam inside an object is not an edge."""
    heights, up, top = grid.heights, grid.stride, 0
    for row in range(box[1] - 1, box[3] + 1):
        for index in range(index_of(grid, row, box[0] - 1), index_of(grid, row, box[2] + 1)):
            heights[at(index)] = 0
    for row in range(box[1], box[3]):
        for column in range(box[0], box[2]):
            index = index_of(grid, row, column)
            straight = min(heights[at(index - 1)], heights[at(index - up)])
            if grid.labels[at(index)] == label or (straight and _is_enclosed(grid, label, row, column, box)):
                diagonal = min(heights[at(index - up - 1)], heights[at(index - up + 1)])
                heights[at(index)] = min(straight + _STRAIGHT, diagonal + _DIAGONAL)
                if grid.kinds[at(index)] <= FAINT:
                    grid.labels[at(index)] = _UNCLAIMED
    for row in range(box[3] - 1, box[1] - 1, -1):
        for index in range(index_of(grid, row, box[2] - 1), index_of(grid, row, box[0] - 1), -1):
            straight = min(heights[at(index + 1)], heights[at(index + up)])
            diagonal = min(heights[at(index + up - 1)], heights[at(index + up + 1)])
            heights[at(index)] = min(heights[at(index)], straight + _STRAIGHT, diagonal + _DIAGONAL)
            top = max(top, heights[at(index)])
    return top


@step
def _spread(grid: Grid, done: int, end: int, lowest: int) -> int:
    """Let the cells in queue[done:end] claim their neighbours, and those theirs, down to a height. Return the end."""
    while done < end:
        index = grid.queue[at(done)]
        done += 1
        for near in (at(index - 1), at(index + 1), at(index - grid.stride), at(index + grid.stride)):
            if grid.labels[near] == _UNCLAIMED and grid.heights[near] >= lowest:
                grid.labels[near], grid.queue[at(end)] = grid.labels[at(index)], near
                end += 1
    return end


@kernel
def part_at_necks(grid: Grid, label: int, members: np.ndarray, box: Cells, most: int) -> int:
    """Label a blob's parts from `label` up, group `members` by part, and return how many there are."""
    core = _raise_heights(grid, label, box) * _CORE_PERCENT // 100 + 1
    for index in members:
        grid.labels[at(index)] = _UNCLAIMED
    parts = end = 0
    for seed in members:
        if grid.labels[at(seed)] == _UNCLAIMED and grid.heights[at(seed)] >= core + _STRAIGHT - 1 and parts < most:
            grid.labels[at(seed)], grid.queue[end] = label + parts, seed
            parts, end = parts + 1, _spread(grid, end, end + 1, core)
    if parts < 2:
        for index in members:
            grid.labels[at(index)] = label
        return 1
    end = _spread(grid, 0, end, 1)
    filled = 0
    for part in range(label, label + parts):
        for index in grid.queue[:end]:
            if grid.labels[at(index)] == part and grid.kinds[at(index)] > FAINT:
                members[filled] = index
                filled += 1
    return parts
