"""Splitting a blob of several objects.

It is sampled afresh, about 14 times across an object of the usual size, whatever that is in pixels. Its basins are
joined for as long as that makes them more like one object each, and what is still too large is tried in halves.
"""

import math

import numpy as np

from calibration.background import CELL_PX
from edge.jit import at, kernel, step
from edge.vision.basins import HIGH, MAX_BASINS, STRAIGHT, Hills, drain, fill_gleams, raise_heights
from edge.vision.belt import Belt, colour_at, sample_px
from edge.vision.grid import Grid, cell_at
from edge.vision.outline import in_oval, shows
from edge.vision.regions import COUNT, Usual, add_sample, combine, contrast, form_of, shape_of, spread_of, strangeness
from edge.vision.sizing import OVAL_FILL

_SAMPLES_ACROSS = 14
_FOR_JOINING, _NECK, _AGAINST_HALVING = 0.65, 2.0, 0.6  # in the units of `strangeness`
_HALVED_FROM = 1.25  # times the usual area
_NO_NECK = 0.935  # of their ellipse, which two ovals end to end never fill
_SIDE_BY_SIDE = 2.1  # the greatest length over width of two objects with no neck between them
_SPECK, _SCRAP = 0.13, 0.3  # of the usual area: between them a region is a stem or some shadow, unless it is round
_OVAL = 1.0  # a part's outline keeps within its own ellipse, enlarged so much
_CUTS = tuple((math.cos(n * math.pi / 8), math.sin(n * math.pi / 8)) for n in range(8))

Window = tuple[int, int, int, int, int]  # the first sample's x and y in the frame, the pitch, and columns and rows


@step
def _window(blob: np.void, usual_px: float, room: int) -> Window:
    pitch = max(round(math.sqrt(usual_px) / _SAMPLES_ACROSS), 1) if usual_px else CELL_PX - (blob["cells"] < 400)
    while True:
        columns, rows = (blob["x1"] - blob["x0"] + 3) // pitch + 3, (blob["y1"] - blob["y0"] + 3) // pitch + 3
        if columns * rows <= room:
            return blob["x0"] - 1 - pitch, blob["y0"] - 1 - pitch, pitch, columns, rows
        pitch += 1


@step
def _sample(frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, window: Window, hills: Hills) -> None:
    left, top, pitch, columns, rows = window
    hills.heights[: columns * rows] = 0
    for row in range(1 + (top + pitch < 0), min(rows - 1, (frame.shape[0] - 1 - top) // pitch + 1)):
        for column in range(1 + (left + pitch < 0), min(columns - 1, (frame.shape[1] - 1 - left) // pitch + 1)):
            x, y, index = left + column * pitch, top + row * pitch, at(row * columns + column)
            hills.heights[index] = HIGH * shows(frame, belt, grid, blob, x, y)
            hills.colours[index] = colour_at(frame, y, x)


@kernel
def _join(hills: Hills, count: int, passes: np.ndarray, usual: Usual) -> None:
    """Join the two neighbours that gain most by it, until none would."""
    basins, sums, both, last = hills.basins[:count], hills.sums, hills.trials[0], -1
    for index, basin in enumerate(basins):
        basin["cost"] = strangeness(sums[index], usual)
    while True:
        best, most = -1, 0.0
        for index, each in enumerate(passes):
            first, second = basins[each["first"]]["root"], basins[each["second"]]["root"]
            if first != second and (last < 0 or (last - first) * (last - second) == 0):
                combine(sums[first], sums[second], 1, both)
                neck = 1 - each["height"] / (2 * min(basins[first]["peak"], basins[second]["peak"]))
                apart = basins[first]["cost"] + basins[second]["cost"] + _FOR_JOINING - _NECK * neck
                each["gain"] = apart - contrast(sums[first], sums[second], usual) - strangeness(both, usual)
                fill, aspect = form_of(both)
                if aspect > _SIDE_BY_SIDE and fill > _NO_NECK and neck < (0.1 if usual[1] else 0.25):
                    each["gain"] = max(each["gain"], fill - _NO_NECK)  # so that a long thing is never cut across
            if first != second and each["gain"] > most:
                best, most = index, each["gain"]
        if best < 0:
            return
        last, gone = basins[passes[best]["first"]]["root"], basins[passes[best]["second"]]["root"]
        combine(sums[last], sums[gone], 1, sums[last])
        basins[last]["peak"] = max(basins[last]["peak"], basins[gone]["peak"])
        basins[last]["cost"], sums[gone, COUNT] = strangeness(sums[last], usual), 0
        for basin in basins:
            basin["root"] = last if basin["root"] == gone else basin["root"]


@kernel
def _halve(hills: Hills, window: Window, region: int, usual: Usual, other: np.ndarray) -> bool:
    """Cut a region through its middle if two objects lie side by side there. One half goes into `other`."""
    (_, _, _, columns, rows), whole, sectors = window, hills.sums[region], hills.trials
    middle_x, middle_y, xx, yy, _ = spread_of(whole)
    if form_of(whole)[1] > max(_SIDE_BY_SIDE, math.exp(usual[2])):
        return False
    reach_x, reach_y, sectors[:] = 3 * math.sqrt(xx), 3 * math.sqrt(yy), 0
    for y in range(max(int(middle_y - reach_y), 1), min(int(middle_y + reach_y) + 2, rows)):
        for x in range(max(int(middle_x - reach_x), 1), min(int(middle_x + reach_x) + 2, columns)):
            index = at(y * columns + x)
            if hills.heights[index] and hills.basins[hills.owners[index]]["root"] == region:
                ahead = 0
                for cosine, sine in _CUTS:
                    ahead += (x - middle_x) * cosine + (y - middle_y) * sine > 0
                add_sample(sectors[(ahead if x > middle_x else 16 - ahead) - 1 & 15], x, y, hills.colours[index])
    least, best, half = hills.basins[region]["cost"] - _AGAINST_HALVING, -1, hills.sums[MAX_BASINS - 1]
    for turn in range(9):  # the last turn does the best cut again
        half[:] = 0
        for sector in range(8):
            combine(half, sectors[(turn if turn < 8 else max(best, 0)) + sector], 1, half)
        combine(whole, half, -1, other)
        if turn < 8 and half[COUNT] and other[COUNT]:
            cost = strangeness(half, usual) + strangeness(other, usual) - contrast(half, other, usual)
            best, least = (turn, cost) if cost < least else (best, least)
    if best >= 0:
        combine(whole, other, -1, whole)
    return best >= 0


@step
def _describe(part: np.void, sums: np.ndarray, window: Window) -> None:
    (left, top, pitch, _, _), (x, y, xx, yy, xy) = window, spread_of(sums)
    part["x_px"], part["y_px"] = left + x * pitch + 0.5, top + y * pitch + 0.5
    part["width_px"], part["height_px"] = 4 * pitch * math.sqrt(xx), 4 * pitch * math.sqrt(yy)
    part["fill"], part["aspect"] = shape_of(sums[COUNT], xx, yy, xy)
    part["is_oval"] = part["fill"] > OVAL_FILL
    scale = 1 / ((2 * _OVAL * pitch) ** 2 * (xx * yy - xy * xy))
    part["oval_xx"], part["oval_yy"], part["oval_xy"] = yy * scale, xx * scale, -2 * xy * scale
    part["cells"] = round(sums[COUNT] * pitch**2 / CELL_PX**2)


@step
def _gather(frame: np.ndarray, grid: Grid, part: np.void, first: int, end: int) -> None:
    """Move the part's own cells to the front of members[first:end], and set its box by them."""
    part["first"], left, top, right, bottom = first, frame.shape[1], frame.shape[0], 0, 0
    for index in range(first, end):
        row, column = cell_at(grid, grid.members[at(index)])
        if in_oval(part, sample_px(column, frame.shape[1]), sample_px(row, frame.shape[0])):
            grid.members[first], grid.members[index], first = grid.members[index], grid.members[first], first + 1
            x, y = column * CELL_PX, row * CELL_PX
            left, top, right, bottom = min(left, x), min(top, y), max(right, x + CELL_PX), max(bottom, y + CELL_PX)
    part["members"], part["x0"], part["y0"], part["x1"], part["y1"] = first - part["first"], left, top, right, bottom
    part["cut_x"], part["cut_y"] = left == 0 or right >= frame.shape[1], top == 0 or bottom >= frame.shape[0]


@step
def _is_object(sums: np.ndarray, usual: Usual) -> bool:
    if sums[COUNT] <= _SPECK * usual[0]:
        return False
    fill, aspect = form_of(sums)
    return sums[COUNT] > _SCRAP * usual[0] or (fill > 0.93 and aspect < 1.7)


@kernel
def split(
    frame: np.ndarray, belt: Belt, grid: Grid, blob: np.void, usual: Usual, hills: Hills, parts: np.ndarray
) -> int:
    """Fill `parts` with a blob's objects, and return how many. With fewer than two, the blob stands as it is.

    The usual area is in pixels here, and 0 if it is not known.
    """
    window = _window(blob, usual[0], len(hills.heights))
    size = window[3] * window[4]
    _sample(frame, belt, grid, blob, window, hills)
    fill_gleams(hills, size, window[3])
    raise_heights(hills.heights[:size], window[3])
    count, passes = drain(hills, size, window[3])
    if usual[0]:
        own = usual[0] / window[2] ** 2, usual[1], usual[2]
    else:
        peak = STRAIGHT
        for basin in hills.basins[:count]:
            peak = max(peak, basin["peak"])
        widest = math.pi * (peak / STRAIGHT) ** 2 * math.exp(usual[2])
        own = max(widest, blob["cells"] * (CELL_PX / window[2]) ** 2 / 4 * (blob["fill"] > 0.7)), 0.0, usual[2]
    _join(hills, count, hills.passes[:passes], own)
    for region in range(count if own[1] else 0):
        if hills.sums[region, COUNT] > _HALVED_FROM * own[0] and count < MAX_BASINS - 1:
            count += _halve(hills, window, region, own, hills.sums[count])
    found, first, end = 0, blob["first"], blob["first"] + blob["members"]
    for sums in hills.sums[:count]:
        if _is_object(sums, own) and found < len(parts):
            parts[found] = blob
            _describe(parts[found], sums, window)
            _gather(frame, grid, parts[found], first, end)
            first, found = first + parts[found]["members"], found + (parts[found]["members"] > 0)
    return found
