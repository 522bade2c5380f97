"""A blob's outline, as a polygon in half pixels. Only pixels along the edge are tested, and holes are filled for free.

It is walked a pixel at a time. For a small patch, a large and compact blob is walked by its cells instead, and the edge
is then looked for between each two that differ: that is as fine as the patch can show, and four times as quick.
"""

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, kernel, step, wide
from edge.vision.belt import FAINT, Belt, is_nearby_belt, judge, judge_all, sample_px
from edge.vision.grid import Grid, cell_at, index_of
from edge.vision.resampling import SMALL_PATCH_PX
from edge.vision.words import eight_bytes, four_bytes, on_stack, put_eight

MAX_POINTS = 1 << 16
_BATCH = 64
_JUDGED, _TINTS = 3 * _BATCH, 12 * _BATCH
_SPECKLED = 48  # on a darker belt noise makes stray cells, which a walk by cells would take in
_COMPACT = 0.7  # of its ellipse, that a blob fills

Reach = tuple[int, int, int, int]  # the first and last x and y that may be tested


@step
def in_oval(blob: np.void, x: int, y: int) -> bool:
    dx, dy = x + 0.5 - blob["x_px"], y + 0.5 - blob["y_px"]
    return dx * (blob["oval_xx"] * dx + blob["oval_xy"] * dy) + blob["oval_yy"] * dy * dy < 1


@step
def shows(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, x: int, y: int) -> bool:
    """Say whether a pixel of the frame may be of this blob."""
    kind, depth = judge(frame, belt, y, x, y // CELL_PX, x // CELL_PX)
    owner = grid.labels[at(index_of(grid, y // CELL_PX, x // CELL_PX))]
    inside = ((kind > FAINT) | (depth >= blob["level"])) & ((owner <= 0) | (owner == blob["label"]))
    if belt.has_seams and inside and owner <= 0:
        return not is_nearby_belt(frame, belt, y, x)
    return inside


@step
def _pixel_is_in(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, reach: Reach, x: int, y: int) -> bool:
    if (at(x - reach[0]) > at(reach[2] - reach[0])) | (at(y - reach[1]) > at(reach[3] - reach[1])):
        return False
    inside = shows(frame, belt, grid, blob, x, y)
    return inside & in_oval(blob, x, y) if blob["oval_xx"] else inside


@step
def _is_in(
    frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, reach: Reach, by_cells: bool, x: int, y: int
) -> bool:
    if not by_cells:
        return _pixel_is_in(frame, belt, grid, blob, reach, x, y)
    inside = grid.labels[at(index_of(grid, y, x))] == blob["label"]
    return inside & in_oval(blob, x * CELL_PX + CELL_PX // 2, y * CELL_PX + CELL_PX // 2) if blob["oval_xx"] else inside


@step
def _follow(
    frame: np.ndarray,
    belt: Belt,
    grid: Grid,
    blob: np.void,
    reach: Reach,
    by_cells: bool,
    x: int,
    y: int,
    points: np.ndarray,
) -> tuple[int, int]:
    """Walk the edges clockwise, from the top left corner of an inside pixel or cell whose left neighbour is outside.

    Write the middle of each, doubled, and whether it is walked up or right. Return how many, and the area enclosed,
    which is negative round a hole.
    """
    start_x, start_y, dx, dy = x, y, 0, -1
    count = area = 0
    while count < len(points):
        ahead = _is_in(frame, belt, grid, blob, reach, by_cells, x + (dx - dy - 1 >> 1), y + (dy + dx - 1 >> 1))
        beside = _is_in(frame, belt, grid, blob, reach, by_cells, x + (dx + dy - 1 >> 1), y + (dy - dx - 1 >> 1))
        turn, straight = (ahead & beside) - 1 + ahead, ahead > beside  # arithmetic, since no turn can be predicted
        dx, dy = dx * straight + dy * turn, dy * straight - dx * turn
        points[at(count), 0], points[at(count), 1], points[at(count), 2] = 2 * x + dx, 2 * y + dy, dx - dy
        count, area, x, y = count + 1, area + x * dy, x + dx, y + dy
        if (x == start_x) & (y == start_y) & (dy == -1):
            break
    return count, area


@step
def _reach_of(frame: np.ndarray, blob: np.void) -> Reach:
    """Thin parts, such as stems, fall between the grid's samples and reach beyond the blob's cells."""
    margin = 2 * CELL_PX + max(blob["x1"] - blob["x0"], blob["y1"] - blob["y0"]) // 4
    right, bottom = min(blob["x1"] + margin, frame.shape[1]) - 1, min(blob["y1"] + margin, frame.shape[0]) - 1
    return max(blob["x0"] - margin, 0), max(blob["y0"] - margin, 0), right, bottom


@kernel
def _by_pixels(
    frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, member: int, points: np.ndarray
) -> tuple[int, int]:
    """Walk left from one of the blob's cells, past any holes, and follow the edge that is met."""
    reach, (row, column) = _reach_of(frame, blob), cell_at(grid, grid.members[blob["first"] + member])
    x, y = sample_px(column, frame.shape[1]), sample_px(row, frame.shape[0])
    while True:
        while _pixel_is_in(frame, belt, grid, blob, reach, x - 1, y):
            x -= 1
        count, area = _follow(frame, belt, grid, blob, reach, False, x, y, points)
        if area > 0 or count == len(points):
            return count, area
        for point in points[:count]:
            if point[0] <= 2 * x and point[0] % 2 == 0 and point[2] < 0:
                x, y = point[0] // 2, point[1] // 2
        x -= 1


@step
def _outward(point: np.ndarray) -> tuple[int, int]:
    return ((point[0] & 1) - 1) * point[2], -(point[0] & 1) * point[2]


@step
def _refine(frame: np.ndarray, belt: Belt, blob: np.void, points: np.ndarray) -> None:
    """Move each of up to _BATCH points to the edge, by how many of the three pixels between its samples are inside."""
    colours, tints = on_stack(_JUDGED, np.int32), on_stack(_TINTS, np.int16)
    kinds, depths, lookups = on_stack(_JUDGED, np.uint8), on_stack(_JUDGED, np.uint8), on_stack(_JUDGED, np.uint8)
    (height, width, _), count, level = frame.shape, len(points), np.uint8(blob["level"])
    for index in range(count):
        out_x, out_y = _outward(points[at(index)])
        x, y = min(max(2 * points[at(index), 0], 2), width - 2), min(max(2 * points[at(index), 1], 2), height - 2)
        first, out = 3 * (y * width + x) - 1, 3 * (out_y * width + out_x)
        tint = eight_bytes(belt.tints, 8 * (y // CELL_PX * belt.tints.shape[1] + x // CELL_PX))
        for way in range(3):
            colours[at(3 * index + way)] = four_bytes(frame, first + (way - 1) * out) >> 8
            put_eight(tints, 8 * (3 * index + way), tint)
    judged = 3 * count + 15 & ~15  # whole vectors
    colours[3 * count : judged], tints[12 * count : 4 * judged] = 0, 0
    judge_all(colours, tints, belt.table, judged, kinds, depths, lookups)
    for index in range(_JUDGED):
        kinds[at(index)] = (kinds[at(index)] > FAINT) | (depths[at(index)] >= level)
    for index in range(3 * count if blob["oval_xx"] else 0):
        point, way = points[at(index // 3)], index % 3 - 1
        out_x, out_y = _outward(point)
        kinds[at(index)] &= in_oval(blob, 2 * point[0] + way * out_x, 2 * point[1] + way * out_y)
    for index in range(count):
        point, way = (
            points[at(index)],
            2 * wide(kinds[at(3 * index)] + kinds[at(3 * index + 1)] + kinds[at(3 * index + 2)]) - 3,
        )
        out_x, out_y = _outward(point)
        point[0] = min(max(4 * point[0] + 1 + way * out_x, 0), 2 * width)
        point[1] = min(max(4 * point[1] + 1 + way * out_y, 0), 2 * height)


@kernel
def _by_cells(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, points: np.ndarray) -> tuple[int, int]:
    first, reach = wide(len(grid.labels)), _reach_of(frame, blob)
    for index in grid.members[blob["first"] : blob["first"] + (blob["members"] if blob["oval_xx"] else 1)]:
        first = min(first, index)
    row, column = cell_at(grid, first)
    while _is_in(frame, belt, grid, blob, reach, True, column - 1, row):  # parts overlap a little
        column -= 1
    count, area = _follow(frame, belt, grid, blob, reach, True, column, row, points)
    for start in range(0, count, _BATCH):
        _refine(frame, belt, blob, points[start : min(start + _BATCH, count)])
    return count, area * CELL_PX**2


@step
def trace(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, patch_px: int, points: np.ndarray) -> int:
    """Fill the first two of the three columns of `points` with the blob's outline, and return how many rows."""
    enough, best_member, best_area = blob["members"] * CELL_PX**2 // 2, 0, 0
    is_large = patch_px <= SMALL_PATCH_PX and blob["cells"] * CELL_PX**2 > 3 * patch_px**2 // 2
    is_lit = belt.tints[blob["y0"] // CELL_PX, blob["x0"] // CELL_PX, 0] > _SPECKLED
    if is_large and is_lit and blob["fill"] > _COMPACT:
        count, area = _by_cells(frame, belt, grid, blob, points)
        if area > enough:
            return count
    for eighth in (4, 2, 6, 0, 7):  # a cell may lie on a speck that is apart from the rest at full resolution
        member = blob["members"] * eighth // 8
        count, area = _by_pixels(frame, belt, grid, blob, member, points)
        if area > enough:
            return count
        if area > best_area:
            best_member, best_area = member, area
    return _by_pixels(frame, belt, grid, blob, best_member, points)[0]
