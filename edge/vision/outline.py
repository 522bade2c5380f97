"""A blob's outline at full resolution. Only pixels along the edge are tested, and holes are filled for free."""

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, kernel, step
from edge.vision.belt import FAINT, Belt, is_nearby_belt, judge, sample_px
from edge.vision.grid import Grid, cell_at, index_of

MAX_CORNERS = 1 << 16

Box = tuple[int, int, int, int]


@step
def _inside(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, reach: Box, x: int, y: int) -> bool:
    if (x < reach[0]) | (y < reach[1]) | (x >= reach[2]) | (y >= reach[3]):
        return False
    kind, depth = judge(frame, belt, y, x, y // CELL_PX, x // CELL_PX)
    owner = grid.labels[at(index_of(grid, y // CELL_PX, x // CELL_PX))]
    inside = ((kind > FAINT) | (depth >= blob["level"])) & ((owner <= 0) | (owner == blob["label"]))
    return inside and not (belt.has_seams and owner <= 0 and is_nearby_belt(frame, belt, y, x))


@kernel
def _follow(
    frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, reach: Box, x: int, y: int, corners: np.ndarray
) -> tuple[int, int]:
    """Walk the pixel edges clockwise, from the top left corner of an inside pixel whose left neighbour is outside.

    Return the number of corners and the area enclosed, which is negative round a hole.
    """
    start_x, start_y, dx, dy = x, y, 0, -1
    count = area = 0
    while count < len(corners):
        corners[at(count), 0], corners[at(count), 1] = x, y
        count += 1
        if not _inside(frame, belt, grid, blob, reach, x + (dx - dy - 1 >> 1), y + (dy + dx - 1 >> 1)):
            dx, dy = -dy, dx
        elif _inside(frame, belt, grid, blob, reach, x + (dx + dy - 1 >> 1), y + (dy - dx - 1 >> 1)):
            dx, dy = dy, -dx
        area += x * dy
        x, y = x + dx, y + dy
        if x == start_x and y == start_y and dy == -1:
            break
    return count, area


@kernel
def _outer_edge(
    frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, member: int, corners: np.ndarray
) -> tuple[int, int]:
    """Walk left from one of the blob's cells, past any holes, and follow the edge that is met."""
    # Thin parts, such as stems, fall between the grid's samples and reach beyond the blob's cells.
    margin = 2 * CELL_PX + max(blob["x1"] - blob["x0"], blob["y1"] - blob["y0"]) // 4
    right, bottom = min(blob["x1"] + margin, frame.shape[1]), min(blob["y1"] + margin, frame.shape[0])
    reach = max(blob["x0"] - margin, 0), max(blob["y0"] - margin, 0), right, bottom
    row, column = cell_at(grid, grid.members[blob["first"] + member])
    x, y = sample_px(column, frame.shape[1]), sample_px(row, frame.shape[0])
    while True:
        while _inside(frame, belt, grid, blob, reach, x - 1, y):
            x -= 1
        count, area = _follow(frame, belt, grid, blob, reach, x, y, corners)
        if area > 0 or count == len(corners):
            return count, area
        for index in range(count):
            if corners[index, 0] <= x and corners[(index + 1) % count, 1] > corners[index, 1]:
                x, y = corners[index, 0], corners[index, 1]
        x -= 1


@kernel
def trace(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, corners: np.ndarray) -> int:
    """Fill `corners` with the blob's outline, a pixel corner per row, and return how many."""
    best_member = best_area = 0
    for eighth in (4, 2, 6, 0, 7):  # a cell may lie on a speck that is apart from the rest at full resolution
        member = blob["cells"] * eighth // 8
        count, area = _outer_edge(frame, belt, grid, blob, member, corners)
        if 2 * area > blob["cells"] * CELL_PX**2:
            return count
        if area > best_area:
            best_member, best_area = member, area
    return _outer_edge(frame, belt, grid, blob, best_member, corners)[0]
