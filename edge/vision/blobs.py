"""Joined cells of the coarse grid, a row per object."""

import math

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, kernel, step
from edge.vision.belt import FAINT, SOLID, TINTED, Belt
from edge.vision.grey import promote_grey
from edge.vision.grid import Grid, cell_at, flood, index_of, mark
from edge.vision.necks import part_at_necks
from edge.vision.stains import is_stain

MAX_BLOBS = 4096
MIN_CELLS = 4
_DROPPED = -2
_MAX_PARTS = 64
_ONE_OBJECT_FILL = 0.96  # a blob this near to an ellipse has no neck
_SCRAP_RATIO = 6  # a blob this much smaller than one beside it is a piece of its stem or shadow
_SCRAP_REACH = 3  # cells
_SCRAP_MAX_PX = 24

BLOB = np.dtype(
    [
        *((name, np.float64) for name in ("x_px", "y_px")),  # centroid
        *((name, np.float64) for name in ("width_px", "height_px")),  # of the ellipse with the same spread
        *((name, np.int32) for name in ("x0", "y0", "x1", "y1")),  # pixels of its cells, ends exclusive
        *((name, np.int32) for name in ("label", "first", "cells")),  # its cells are members[first : first + cells]
        ("level", np.uint8),  # pixels this far from the belt's brightness are part of it
        ("cut_x", np.bool_),  # by the left or right edge of the frame
        ("cut_y", np.bool_),
    ],
    align=True,
)


@kernel
def _describe(blob: np.void, grid: Grid, rows: int, columns: int) -> float:
    """Fill in a blob from its cells. Return its area over that of the ellipse with the same second moments."""
    top, left, bottom, right = rows, columns, 0, 0
    sum_x = sum_y = sum_xx = sum_yy = sum_xy = grey = levels = 0
    for index in grid.members[blob["first"] : blob["first"] + blob["cells"]]:
        y, x = cell_at(grid, index)
        top, left, bottom, right = min(top, y), min(left, x), max(bottom, y + 1), max(right, x + 1)
        sum_x, sum_y, sum_xx, sum_yy = sum_x + x, sum_y + y, sum_xx + x * x, sum_yy + y * y
        sum_xy += x * y
        if TINTED < grid.kinds[at(index)] < SOLID:
            grey, levels = grey + 1, levels + grid.kinds[at(index)]
    count = blob["cells"]
    mean_x, mean_y = sum_x / count, sum_y / count
    xx, yy, xy = (
        sum_xx / count - mean_x**2 + 1 / 12,
        sum_yy / count - mean_y**2 + 1 / 12,
        sum_xy / count - mean_x * mean_y,
    )
    blob["x_px"], blob["y_px"] = (mean_x + 0.5) * CELL_PX + 0.5, (mean_y + 0.5) * CELL_PX + 0.5
    blob["width_px"], blob["height_px"] = 4 * CELL_PX * math.sqrt(xx), 4 * CELL_PX * math.sqrt(yy)
    blob["x0"], blob["y0"], blob["x1"], blob["y1"] = left * CELL_PX, top * CELL_PX, right * CELL_PX, bottom * CELL_PX
    blob["cut_x"], blob["cut_y"] = left == 0 or right == columns, top == 0 or bottom == rows
    blob["level"] = levels // grey if 4 * grey > blob["cells"] else SOLID
    return count / (4 * math.pi * math.sqrt(xx * yy - xy**2))


@step
def _is_scrap(blob: np.void, every: np.ndarray, grid: Grid, rows: int, columns: int) -> bool:
    if min(blob["width_px"], blob["height_px"]) > _SCRAP_MAX_PX:
        return False
    top, bottom = max(blob["y0"] // CELL_PX - _SCRAP_REACH, 0), min(blob["y1"] // CELL_PX + _SCRAP_REACH, rows)
    left, right = max(blob["x0"] // CELL_PX - _SCRAP_REACH, 0), min(blob["x1"] // CELL_PX + _SCRAP_REACH, columns)
    for row in range(top, bottom):
        for label in grid.labels[index_of(grid, row, left) : index_of(grid, row, right)]:
            if label > 0 and every[label - 1]["cells"] >= _SCRAP_RATIO * blob["cells"]:
                return True
    return False


@step
def _drop(grid: Grid, first: int, end: int) -> None:
    """Give up a blob's cells, so that a neighbour's outline may take them in."""
    for index in grid.members[first:end]:
        grid.labels[at(index)] = _DROPPED


@step
def _add(every: np.ndarray, count: int, grid: Grid, first: int, end: int, rows: int, columns: int, part: bool) -> int:
    """Add the blob of members[first:end], or else its parts. Return the new count."""
    blob = every[count]
    blob["label"], blob["first"], blob["cells"] = count + 1, first, end - first
    if _describe(blob, grid, rows, columns) > _ONE_OBJECT_FILL or not part:
        return count + 1
    box = blob["x0"] // CELL_PX, blob["y0"] // CELL_PX, blob["x1"] // CELL_PX, blob["y1"] // CELL_PX
    parts = part_at_necks(grid, count + 1, grid.members[first:end], box, min(len(every) - count, _MAX_PARTS))
    for label in range(count + 1, count + 1 + parts if parts > 1 else 0):
        blob = every[label - 1]
        blob["label"], blob["first"] = label, first
        while first < end and grid.labels[grid.members[first]] == label:
            first += 1
        blob["cells"] = first - blob["first"]
        _describe(blob, grid, rows, columns)
    return count + parts


@kernel
def find_blobs(frame: np.ndarray, belt: Belt, grid: Grid, part: bool, every: np.ndarray, kept: np.ndarray) -> int:
    """Fill `kept` with the frame's blobs, parted at necks if `part`, and return how many. `every` is to work in."""
    rows, columns, _ = belt.tints.shape
    mark(frame, belt, grid)
    promote_grey(grid, belt.has_joint)
    count = first = largest = 0
    for seed in range(len(grid.kinds)):
        if grid.kinds[at(seed)] > FAINT and _DROPPED < grid.labels[at(seed)] <= 0 and count < len(every):
            end = flood(grid, seed, FAINT + 1, SOLID, count + 1, first)
            if end - first >= MIN_CELLS:
                count, largest = _add(every, count, grid, first, end, rows, columns, part), max(largest, end - first)
            else:
                _drop(grid, first, end)
            first = end
    found = 0
    for blob in every[:count]:
        scrap = blob["cells"] * _SCRAP_RATIO <= largest and _is_scrap(blob, every, grid, rows, columns)
        if not scrap and not is_stain(frame, belt, grid, blob):
            kept[found] = blob
            found += 1
        else:
            _drop(grid, blob["first"], blob["first"] + blob["cells"])
    return found
