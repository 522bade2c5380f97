"""Telling a grey object from a shadow. Both have the belt's tint, but only the object has a sharp edge of its own."""

import numpy as np

from edge.jit import at, kernel, short, step, wide
from edge.vision.belt import FAINT, SOLID, TINTED
from edge.vision.grid import Grid, cell_at, flood
from edge.vision.words import eight_bytes

_JOINT_CELLS = 16
_MIN_STEP = 16  # levels between neighbouring cells
_MIN_SHARPNESS = 0.62  # the share of the change over three cells that happens in the middle one
_MIN_INNER = 2  # cells clear of the rim; a thinner smudge looks sharp on the grid whatever its edge
_MAX_SOLID_RIM = 0.25  # a region that leans on an object for more of its rim is that object's shadow


@step
def _edge_level(grid: Grid, count: int) -> int:
    """Return the depth half way up the steep steps of the region in members[:count]."""
    total = weight = 0
    for index in grid.members[:count]:
        depth = wide(grid.depths[at(index)])
        for near in (at(index - 1), at(index + 1), at(index - grid.stride), at(index + grid.stride)):
            rise = depth - wide(grid.depths[near])
            rise *= (rise >= _MIN_STEP) & (grid.kinds[near] != SOLID)
            total += rise * rise * (2 * depth - rise)
            weight += rise * rise * 2
    return min(max(total // max(weight, 1), TINTED + 1), SOLID - 1)


@step
def _has_own_edge(grid: Grid, count: int, level: int) -> bool:
    rim = solid_rim = rise = wide_rise = inner = 0
    for index in grid.members[:count]:
        if grid.depths[at(index)] < level:
            continue
        before = rim
        for way in (-1, 1, -grid.stride, grid.stride):
            if grid.kinds[at(index + way)] == SOLID:
                solid_rim += grid.kinds[at(index + 2 * way)] == SOLID  # a speck inside a grey object does not count
            elif grid.depths[at(index + way)] < level:
                rim += 1
                rise += wide(grid.depths[at(index)]) - wide(grid.depths[at(index + way)])
                wide_rise += wide(grid.depths[at(index - way)]) - wide(grid.depths[at(index + 2 * way)])
        inner += rim == before
    sharp = rise >= _MIN_STEP * rim and rise >= _MIN_SHARPNESS * wide_rise
    return sharp and inner >= _MIN_INNER and solid_rim < _MAX_SOLID_RIM * (rim + solid_rim)


@step
def _is_joint(grid: Grid, count: int, level: int) -> bool:
    """Say whether a region is a long, thin band along an axis: the joint of a belt, or what fruit leaves of it."""
    top, left, bottom, right, cells = len(grid.kinds), grid.stride, 0, 0, 0
    for index in grid.members[:count]:
        if grid.depths[at(index)] >= level:
            row, column = cell_at(grid, index)
            top, left, bottom, right = min(top, row), min(left, column), max(bottom, row + 1), max(right, column + 1)
            cells += 1
    long, short = max(bottom - top, right - left), min(bottom - top, right - left)
    return long >= _JOINT_CELLS and 5 * cells < long * long and 2 * short < long


@step
def _flag_seeds(grid: Grid) -> None:
    """Flag where a grey object may begin: a sharp step up to a level inside. That spares shadows a closer look."""
    kinds, depths, down = grid.kinds, grid.depths, at(grid.stride)
    for index in range(len(kinds) - 2 * grid.stride - 4):
        here = at(index) + down + at(2)
        inside, outside = here + at(1), short(depths[here - at(1)])
        is_grey = (np.uint8(kinds[here] - FAINT) < 2) & (np.uint8(kinds[inside] - FAINT) < 2)
        is_grey &= (np.uint8(kinds[inside - down] - FAINT) < 2) & (np.uint8(kinds[inside + down] - FAINT) < 2)
        rise = short(min(depths[here], depths[inside - down], depths[inside + down], depths[inside + at(1)]) - outside)
        wide_rise = short(short(depths[inside]) - short(depths[here - at(2)]))
        is_sharp = short(4 * short(depths[here] - outside)) >= short(3 * wide_rise)
        grid.flags[here] = is_grey & (rise >= short(_MIN_STEP)) & is_sharp


@kernel
def promote_grey(grid: Grid, has_joint: bool) -> None:
    """Make objects of faint or barely tinted regions with a sharp edge. Their kind becomes their edge's depth."""
    _flag_seeds(grid)
    seeds = grid.flags
    for first in range(grid.stride + 2, len(seeds) - grid.stride - 10, 8):
        for seed in range(first, first + 8 if eight_bytes(seeds, first) else first):
            if seeds[at(seed)] and grid.labels[at(seed)] == 0:
                count = flood(grid, seed, FAINT, TINTED, -1, 0)
                level = _edge_level(grid, count)
                if _has_own_edge(grid, count, level) and not (has_joint and _is_joint(grid, count, level)):
                    for index in grid.members[:count]:
                        if grid.depths[at(index)] >= level:
                            grid.kinds[at(index)] = level
