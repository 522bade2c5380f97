"""Joined cells of the coarse grid, a row per object."""

import math

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, kernel, step, wide
from edge.vision.basins import Hills
from edge.vision.belt import SOLID, TINTED, Belt
from edge.vision.grey import promote_grey
from edge.vision.grid import Grid, cell_at, index_of, mark
from edge.vision.regions import shape_of
from edge.vision.runs import END, NEXT, ROOT, START, link_runs
from edge.vision.sizing import OVAL_FILL, Product, note_size, usual_cells
from edge.vision.splitting import split
from edge.vision.stains import is_stain

MAX_BLOBS = 4096
MIN_CELLS = 4
_DROPPED = -2
_TWO_SMALL, _MAY_BE_TWO, _LIKELY_TWO, _SURELY_MANY = 0.75, 1.25, 1.4, 2.6  # times the usual area
_CLUMP = 1.25  # times the largest
_PLAIN_OVAL_FILL, _NECKED_FILL = 0.988, 0.91
_NEARLY_ALL = 0.72  # if one part spans this much of a blob, the rest is its stem
_SCRAP_RATIO = 6  # a blob this much smaller than one beside it is a piece of its stem or shadow
_SCRAP_SHARE = 0.3  # but only under this share of the usual area, since the one beside it may be a clump
_GLEAM_CELLS, _GLEAMING_FILL = 6, 0.7  # across, at most; and the least that it leaves
_SCRAP_REACH = 3  # cells
_SCRAP_MAX_PX = 24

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
def _join_cells(grid: Grid, every: np.ndarray, rows: int, columns: int) -> tuple[int, int]:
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
                _drop(grid, first, first + blob["members"])
            first += blob["members"]
    return count, largest


@step
def _span(blob: np.void) -> float:
    return blob["width_px"] * blob["height_px"]


@step
def _is_odd(blob: np.void, product: Product, usual_cells: float) -> bool:
    """Say whether its shape is unlike one object's. The larger it is, the less that takes."""
    is_one = blob["fill"] > _PLAIN_OVAL_FILL if 0 < _LIKELY_TWO * usual_cells < blob["cells"] else blob["is_oval"]
    return not is_one or 1.6 * blob["aspect"] < product.aspect


@step
def _least_share(blob: np.void, product: Product) -> float:
    """Return how many times the usual area a blob of this shape must have to be worth splitting."""
    if blob["aspect"] > 1.3 * product.aspect:
        return _TWO_SMALL
    return _MAY_BE_TWO if blob["fill"] > _NECKED_FILL else 1.1


@step
def _is_clump(blob: np.void, product: Product, usual_cells: float, splitting: bool) -> bool:
    """A tight raft is an oval too, so from twice the limit the shape has no say."""
    most = _CLUMP * product.largest if splitting or not product.rounded else _LIKELY_TWO
    if not _is_odd(blob, product, usual_cells):
        most = 2 * _CLUMP * product.largest
    return 0 < most * usual_cells < blob["cells"]


@kernel
def find_blobs(
    frame: np.ndarray,
    belt: Belt,
    grid: Grid,
    is_marked: bool,
    product: Product,
    splitting: bool,
    tally: np.ndarray,
    hills: Hills,
    every: np.ndarray,
    kept: np.ndarray,
) -> int:
    """Fill `kept` with the frame's objects, and return how many. `every` is to work in."""
    rows, columns, _ = belt.tints.shape
    if not is_marked:
        mark(frame, belt, grid, 0, rows)
    promote_grey(grid, belt.has_joint)
    count, largest = _join_cells(grid, every, rows, columns)
    cells = usual_cells(tally)
    most_scrap = min(largest / _SCRAP_RATIO, _SCRAP_SHARE * cells or math.inf)
    for blob in every[:count]:
        scrap = blob["cells"] <= most_scrap and _is_scrap(blob, every, grid, rows, columns)
        if scrap or is_stain(frame, belt, grid, blob):
            _drop(grid, blob["first"], blob["first"] + blob["members"])
            blob["members"] = 0
        else:
            note_size(tally, blob, product, cells)
    cells, found = usual_cells(tally), 0
    trust = min(math.log(1.8) / math.log(max(product.largest, 1.1)), 1) ** 2  # a crop of all sizes tells little by size
    usual = cells * CELL_PX**2, trust, math.log(product.aspect)
    for blob in every[:count]:
        if not blob["members"] or found == len(kept):
            continue
        is_odd = _is_odd(blob, product, cells) or 0 < _SURELY_MANY * cells < blob["cells"]
        may_be_two = (
            splitting
            and product.rounded
            and is_odd
            and blob["cells"] > max(_least_share(blob, product) * cells, 3 * MIN_CELLS)
        )
        parts = split(frame, belt, grid, blob, usual, hills, kept[found:]) if may_be_two else 0
        if not parts or (parts == 1 and _span(kept[found]) > _NEARLY_ALL * _span(blob)):
            kept[found] = blob
        for each in kept[found : found + max(parts, 1)]:
            if parts < 2 or not is_stain(frame, belt, grid, each):
                each["is_clump"] = _is_clump(each, product, cells, splitting)
                if parts > 1 and not cells:
                    note_size(tally, each, product, cells)
                kept[found] = each
                found += 1
    return found


@kernel
def keep_whole(blobs: np.ndarray) -> int:
    """Move those that the frame's edge does not cut to the front, and return how many."""
    count = 0
    for blob in blobs:
        if not (blob["cut_x"] or blob["cut_y"]):
            blobs[count], count = blob, count + 1
    return count
