"""Which cells of the grid hang together, worked out a run of cells at a time."""

import numpy as np

from edge.jit import at, kernel, step
from edge.vision.belt import FAINT
from edge.vision.grid import Grid
from edge.vision.words import eight_bytes

START, END, ROOT, NEXT = range(4)  # columns of `runs`. NEXT is the next run of its blob, or 0


@step
def _list_runs(grid: Grid) -> int:
    kinds, changes, edges, count = grid.kinds, grid.flags, grid.members, 0
    for index in range(len(kinds) - 1):
        changes[at(index) + at(1)] = (kinds[at(index)] > FAINT) != (kinds[at(index) + at(1)] > FAINT)
    for first in range(0, len(kinds) - 8, 8):
        if eight_bytes(changes, first):
            for offset in range(8):
                edges[at(count)] = first + offset
                count += changes[at(first + offset)]
    for run in range(count // 2):
        row = grid.runs[at(run)]
        row[START], row[END], row[ROOT], row[NEXT] = edges[at(2 * run)], edges[at(2 * run + 1)], run, 0
    return count // 2


@step
def _root(runs: np.ndarray, run: int) -> int:
    while runs[at(run), ROOT] != run:
        runs[at(run), ROOT] = run = runs[at(runs[at(run), ROOT]), ROOT]
    return run


@kernel
def link_runs(grid: Grid) -> int:
    """Fill the grid's runs of object cells, and return how many. A blob's first run is its own root."""
    runs, count, above = grid.runs, _list_runs(grid), 0
    for run in range(count):
        start, end = runs[at(run), START] - grid.stride, runs[at(run), END] - grid.stride
        while runs[at(above), END] <= start:
            above += 1
        other = above
        while runs[at(other), START] < end:
            first, second = _root(runs, other), _root(runs, run)
            runs[at(max(first, second)), ROOT], other = min(first, second), other + 1
    for back in range(count):
        run = count - 1 - back
        root = _root(runs, run)
        if root != run:
            runs[at(run), NEXT], runs[at(root), NEXT] = runs[at(root), NEXT], run
    return count
