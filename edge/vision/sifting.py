"""From blobs to objects: what is a scrap or a stain, what is worth splitting, and what is a clump."""

import math

import numpy as np

from calibration.background import CELL_PX
from edge.jit import kernel, step
from edge.vision.basins import Hills
from edge.vision.belt import Belt
from edge.vision.blobs import (
    MIN_CELLS,
    drop_cells,
    join_cells,
)
from edge.vision.grey import promote_grey
from edge.vision.grid import Grid, index_of, mark
from edge.vision.sizing import Product, note_size, usual_cells
from edge.vision.splitting import split
from edge.vision.stains import is_stain

_TWO_SMALL, _MAY_BE_TWO, _LIKELY_TWO, _SURELY_MANY = 0.75, 1.25, 1.4, 2.6  # times the usual area
_CLUMP = 1.25  # times the largest
_PLAIN_OVAL_FILL, _NECKED_FILL = 0.988, 0.91
_NEARLY_ALL = 0.72  # if one part spans this much of a blob, the rest is its stem
_SCRAP_RATIO = 6  # a blob this much smaller than one beside it is a piece of its stem or shadow
_SCRAP_SHARE = 0.3  # but only under this share of the usual area, since the one beside it may be a clump
_SCRAP_REACH = 3  # cells
_SCRAP_MAX_PX = 24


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
    count, largest = join_cells(grid, every, rows, columns)
    cells = usual_cells(tally)
    most_scrap = min(largest / _SCRAP_RATIO, _SCRAP_SHARE * cells or math.inf)
    for blob in every[:count]:
        scrap = blob["cells"] <= most_scrap and _is_scrap(blob, every, grid, rows, columns)
        if scrap or is_stain(frame, belt, grid, blob):
            drop_cells(grid, blob["first"], blob["first"] + blob["members"])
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
