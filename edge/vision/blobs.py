"""Joined cells of the coarse grid, a row per blob."""

import math

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, step, wide
from edge.vision.belt import SOLID, TINTED
from edge.vision.grid import Grid, cell_at
from edge.vision.regions import shape_of
from edge.vision.runs import END, NEXT, ROOT, START, link_runs
from edge.vision.sizing import OVAL_FILL

MAX_OBJECTS = 4096  # in one picture
MIN_CELLS = 4
_DROPPED = -2
_GLEAM_CELLS, _GLEAMING_FILL = 6, 0.7  # across, at most; and the least that it leaves

BLOB = np.dtype(
    [
        *((name, np.float64) for name in ("x_px", "y_px")),  # centroid
        *((name, np.float64) for name in ("width_px", "height_px")),  # of the ellipse with the same spread
        *((name, np.float64) for name in ("fill", "aspect")),  # its area over that ellipse's; and length over width
        *((name, np.float64) for name in ("oval_xx", "oval_yy", "oval_xy")),  # of a part, its ellipse; else zero
        *((name, np.int32) for name in ("x0", "y0", "x1", "y1")),  # pixels of its cells, ends exclusive
        *((name, np.int32) for name in ("label", "first", "members")),  # the grid's members[first : first + members]
        ("cells", np.int32),  # its area
        ("is_oval", np.bool_),  # but for a gleam, if it has one
        ("is_clump", np.bool_),  # too large for one object, and it could not be split
        ("level", np.uint8),  # pixels this far from the belt's brightness are part of it
        ("cut_x", np.bool_),  # by the left or right edge of the frame
        ("cut_y", np.bool_),
        ("reaches_edge", np.bool_),  # it is cut, or is a part of a blob that is
    ],
    align=True,
)


@step
def _gap(grid: Grid, label: int, index: int, way: int) -> int:
    """Return how many cells from one on are not of a blob before one is again, or 0 if that is not soon."""
    for count in range(_GLEAM_CELLS + 1):
        if 0 <= index + count * way < len(grid.labels) and grid.labels[at(index + count * way)] == label:
            return count
    return 0


@step
def _holes(blob: np.void, grid: Grid) -> int:
    """Count the cells in short gaps of a blob's rows that have the blob close above and below too."""
    own, holes = blob["label"], 0
    for index in grid.members[blob["first"] : blob["first"] + blob["members"]]:
        if grid.labels[at(index + 1)] != own:
            for hole in range(index + 1, index + 1 + _gap(grid, own, index + 1, 1)):
                holes += _gap(grid, own, hole, -grid.stride) * _gap(grid, own, hole, grid.stride) > 0
    return holes


@step
def _gather(blob: np.void, grid: Grid, run: int, rows: int, columns: int) -> None:
    """Label and list the cells of the runs that follow one, and fill in their blob."""
    top, left, bottom, right, label, end = rows, columns, 0, 0, blob["label"], wide(blob["first"])
    sum_x = sum_y = sum_xx = sum_yy = sum_xy = grey = levels = 0
    while True:
        start, stop = grid.runs[at(run), START], grid.runs[at(run), END]
        (y, x), length = cell_at(grid, start), stop - start
        top, left, bottom, right = min(top, y), min(left, x), y + 1, max(right, x + length)
        own_x = length * (2 * x + length - 1) >> 1
        sum_x, sum_y, sum_xy, sum_yy = sum_x + own_x, sum_y + length * y, sum_xy + own_x * y, sum_yy + length * y * y
        sum_xx += length * (x * (x + length - 1) * 6 + (length - 1) * (2 * length - 1))
        while start < stop:
            grid.labels[at(start)], grid.members[at(end)], kind = label, start, grid.kinds[at(start)]
            if TINTED < kind < SOLID:
                grey, levels = grey + 1, levels + kind
            start, end = start + 1, end + 1
        run = grid.runs[at(run), NEXT]
        if run == 0:
            break
    blob["members"] = end - blob["first"]
    count = blob["cells"] = blob["members"]
    mean_x, mean_y = sum_x / count, sum_y / count
    xx, yy, xy = (
        sum_xx / 6 / count - mean_x**2 + 1 / 12,
        sum_yy / count - mean_y**2 + 1 / 12,
        sum_xy / count - mean_x * mean_y,
    )
    blob["x_px"], blob["y_px"] = (mean_x + 0.5) * CELL_PX + 0.5, (mean_y + 0.5) * CELL_PX + 0.5
    blob["width_px"], blob["height_px"] = 4 * CELL_PX * math.sqrt(xx), 4 * CELL_PX * math.sqrt(yy)
    blob["x0"], blob["y0"], blob["x1"], blob["y1"] = left * CELL_PX, top * CELL_PX, right * CELL_PX, bottom * CELL_PX
    blob["cut_x"], blob["cut_y"] = left == 0 or right == columns, top == 0 or bottom == rows
    blob["reaches_edge"] = blob["cut_x"] or blob["cut_y"]
    blob["level"] = levels // grey if 4 * grey > blob["cells"] else SOLID
    blob["fill"], blob["aspect"] = shape_of(count, xx, yy, xy)
    blob["is_oval"] = blob["fill"] > OVAL_FILL
    if (
        _GLEAMING_FILL < blob["fill"] <= OVAL_FILL
    ):  # a gleam takes area from the middle, and adds as much to the ellipse
        blob["is_oval"] = OVAL_FILL < blob["fill"] * (1 + _holes(blob, grid) / count) ** 2 < 1.06
    blob["oval_xx"], blob["oval_yy"], blob["oval_xy"], blob["is_clump"] = 0.0, 0.0, 0.0, False


@step
def drop_cells(grid: Grid, first: int, end: int) -> None:
    """Give up a blob's cells, so that a neighbour's outline may take them in."""
    for index in grid.members[first:end]:
        grid.labels[at(index)] = _DROPPED


@step
def join_cells(grid: Grid, every: np.ndarray, rows: int, columns: int) -> tuple[int, int]:
    """Fill `every` with blobs. Return how many, and the cells of the largest."""
    count = first = largest = 0
    for run in range(link_runs(grid)):
        if grid.runs[at(run), ROOT] == run and count < len(every):
            blob = every[count]
            blob["label"], blob["first"] = count + 1, first
            _gather(blob, grid, run, rows, columns)
            if blob["members"] >= MIN_CELLS:
                count, largest = count + 1, max(largest, blob["members"])
            else:
                drop_cells(grid, first, first + blob["members"])
            first += blob["members"]
    return count, largest
