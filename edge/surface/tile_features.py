"""What each 16-pixel tile of a strip looks like, beside its surroundings. Mirroring a strip changes none of it.

Contrasts compare a point with the two that lie some way to either side of it, across the belt and along it, and take
the tile's greatest. Slopes describe the grain: its strength each way, its slant, and how far it has no one direction.
Tones are a tile's mean and extremes, against its lane and its neighbourhood.
Each feature is a signed square root, so that a faint knot and a black one are not worlds apart.
"""

import math

import cv2
import numpy as np

from edge.jit import at, kernel, narrow, short, step
from edge.surface.pyramid import halved, planes_of, repeat_ends, smoothed, within
from edge.surface.strips import MASK_PX, Strip

TILE_PX = 16

_CONTRASTS = tuple(f"{tone}_{way}" for tone in ("dark", "light") for way in ("across", "along", "spot", "end"))
_SLOPES = ("across", "along", "slant", "swirl")
_TONES = ("mean", "least", "most", "lane", "strip")
_REACHES = ((0, 2, 2), (1, 5, 4), (2, 5, 3), (3, 4, 3), (4, 4, 2))  # a level, and how far it looks across and along
_WINDOWS = {"": (1, 1), "_near": (5, 3), "_far": (15, 7)}  # in tiles, across and along
_KNEE = 10.0  # below this the root flattens out, or noise would be magnified
_SUB = 16  # tones and slopes are in these parts of a plane's unit

GREY_NAMES = (
    *(f"{name}_{level}" for level, _, _ in _REACHES for name in _CONTRASTS),
    *(f"slope_{name}_{level}{window}" for level in range(3) for window in _WINDOWS for name in _SLOPES),
    *(f"grey_{name}" for name in _TONES),
)
NAMES = (*GREY_NAMES, *(f"{plane}_{name}" for plane in ("red_blue", "red_green") for name in _TONES))


@step
def _pool(line: np.ndarray, side: int, out: np.ndarray) -> None:
    for tile in range(len(out)):
        most = line[at(tile * side)]
        for x in range(tile * side + 1, tile * side + side):
            most = max(most, line[at(x)])
        out[at(tile)] = most * _SUB


@step
def _raise(tops: np.ndarray, across: int, along: int, one_end: int, x: int) -> None:
    tops[0, at(x)], tops[1, at(x)] = max(tops[0, at(x)], across), max(tops[1, at(x)], along)
    tops[2, at(x)] = max(tops[2, at(x)], min(across, along))
    tops[3, at(x)] = max(tops[3, at(x)], min(across, one_end))


@kernel
def _contrasts(plane: np.ndarray, dx: int, dy: int, padded: np.ndarray, tops: np.ndarray, out: np.ndarray) -> None:
    side, dark, light = len(plane) // out.shape[1], tops[:4], tops[4:]
    for row in range(out.shape[1]):
        tops[:] = -32768
        for y in range(row * side, row * side + side):
            above, here, below = plane[within(y - dy, len(plane))], plane[y], plane[within(y + dy, len(plane))]
            repeat_ends(here, padded, dx)
            lefts, rights = padded[: len(here)], padded[2 * dx :]
            for x in range(len(here)):
                own, up, down = here[at(x)], above[at(x)], below[at(x)]
                across = short(min(lefts[at(x)], rights[at(x)]) - own)
                _raise(dark, across, short(min(up, down) - own), short(max(up, down) - own), x)
            for x in range(len(here)):
                own, up, down = here[at(x)], above[at(x)], below[at(x)]
                across = short(own - max(lefts[at(x)], rights[at(x)]))
                _raise(light, across, short(own - max(up, down)), short(own - min(up, down)), x)
        for index in range(len(tops)):
            _pool(tops[index], side, out[index, row])


@kernel
def _slopes(plane: np.ndarray, padded: np.ndarray, sums: np.ndarray, out: np.ndarray) -> None:
    side = len(plane) // out.shape[1]
    for row in range(out.shape[1]):
        sums[:] = 0
        for y in range(row * side, row * side + side):
            above, below = plane[within(y - 1, len(plane))], plane[within(y + 1, len(plane))]
            repeat_ends(plane[y], padded, 1)
            for x in range(len(above)):
                dx, dy = narrow(padded[at(x + 2)] - padded[at(x)]), narrow(below[at(x)] - above[at(x)])
                sums[0, at(x)] += narrow(dx * dx)
                sums[1, at(x)] += narrow(dy * dy)
                sums[2, at(x)] += narrow(dx * dy)
        for tile in range(out.shape[2]):
            xx = yy = xy = 0
            for x in range(tile * side, tile * side + side):
                xx, yy, xy = xx + sums[0, at(x)], yy + sums[1, at(x)], xy + sums[2, at(x)]
            least = max(xx + yy - math.sqrt((xx - yy) * (xx - yy) + 4 * xy * xy), 0.0) / 2
            for index, energy in enumerate((float(xx), float(yy), float(abs(xy)), least)):
                out[index, row, tile] = int(math.sqrt(energy) * (_SUB / side))


@kernel
def _average(maps: np.ndarray, across: int, along: int, padded: np.ndarray, sums: np.ndarray, out: np.ndarray) -> None:
    """Take the mean over a window of tiles."""
    for index in range(len(maps)):
        for row in range(maps.shape[1]):
            sums[:] = 0
            for y in range(row - along // 2, row + along // 2 + 1):
                line = maps[index][within(y, len(maps[index]))]
                for x in range(len(sums)):
                    sums[at(x)] += line[at(x)]
            repeat_ends(sums, padded, across // 2)
            total, share = padded[: across - 1].sum(), 1 / (across * along)
            for x in range(len(sums)):
                total += padded[at(x + across - 1)]
                out[index, row, at(x)] = math.floor(total * share + 0.5)
                total -= padded[at(x)]


@kernel
def _extremes(plane: np.ndarray, out: np.ndarray) -> None:
    """Give each tile's mean, least and most."""
    side = len(plane) // out.shape[1]
    for row in range(out.shape[1]):
        for tile in range(out.shape[2]):
            total, least, most = 0, 32767, -32768
            for y in range(row * side, row * side + side):
                for x in range(tile * side, tile * side + side):
                    level = plane[at(y), at(x)]
                    total, least, most = total + level, min(least, level), max(most, level)
            out[0, row, tile], out[1, row, tile], out[2, row, tile] = total * _SUB // side**2, least * _SUB, most * _SUB


@kernel
def _gather(maps: np.ndarray, tiles: np.ndarray, rows: np.ndarray) -> None:
    flat, knee = maps.reshape(-1), np.float32(_KNEE)
    for index in range(len(flat)):
        root = np.sqrt(np.float32(abs(flat[at(index)]) + _KNEE * _KNEE)) - knee
        flat[at(index)] = narrow(math.copysign(root * np.float32(_SUB), np.float32(flat[at(index)])))
    count = maps.shape[1] * maps.shape[2]
    for row in range(len(rows)):
        for index in range(len(maps)):
            rows[at(row), at(index)] = flat[at(index * count + tiles[row])]


def _window(maps: np.ndarray, across: int, along: int, out: np.ndarray) -> None:
    _average(maps, across, along, np.empty(maps.shape[2] + across, np.int32), np.empty(maps.shape[2], np.int32), out)


def _tones(plane: np.ndarray, out: np.ndarray) -> None:
    _extremes(plane, out)
    lanes = np.sort(out[0], axis=0)[None, (len(out[0]) - 1) // 2 :][:, :1].copy()
    _window(lanes, 15, 1, around := np.empty_like(lanes))
    out[3], out[4] = out[0] - lanes[0], out[0] - np.sort(lanes.ravel())[lanes.size // 2]
    out[:3] -= around


def measure_tiles(strip: Strip, colour: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return int32 [tiles, features] for the tiles that show any board, and [tiles, (row, column)]."""
    side = TILE_PX // MASK_PX
    seen = strip.mask[: len(strip.pixels) // MASK_PX, : strip.pixels.shape[1] // MASK_PX]
    shape = [-(-n // TILE_PX) for n in strip.pixels.shape[:2]]
    mask = np.zeros([side * n for n in shape], np.uint8)
    mask[: len(seen), : seen.shape[1]] = seen
    tiles = np.flatnonzero(cv2.dilate(mask, np.ones((side, side), np.uint8), anchor=(0, 0))[::side, ::side])
    maps = np.empty((len(NAMES if colour else GREY_NAMES), *shape), np.int32)
    rows = np.empty((len(tiles), len(maps)), np.int32)
    if len(tiles):
        _fill_maps(planes_of(strip, mask), maps)
        _gather(maps, tiles, rows)
    return rows, np.column_stack(np.divmod(tiles, shape[1]))


def _fill_maps(planes: np.ndarray, maps: np.ndarray) -> None:
    sharp = [planes[0]]
    for _ in range(3):
        sharp.append(halved(sharp[-1]))
    levels, first = [sharp[0], *map(smoothed, sharp)], 0
    for level, dx, dy in _REACHES:
        width = levels[level].shape[1]
        padded, tops = np.empty(width + 2 * dx, np.int16), np.empty((len(_CONTRASTS), width), np.int16)
        _contrasts(levels[level], dx, dy, padded, tops, maps[first:])
        first += len(_CONTRASTS)
    for plane in levels[:3]:
        own, width = maps[first : first + len(_SLOPES)], plane.shape[1]
        _slopes(plane, np.empty(width + 2, np.int16), np.empty((3, width), np.int32), own)
        for index, window in list(enumerate(_WINDOWS.values()))[1:]:
            _window(own, *window, maps[first + index * len(_SLOPES) :])
        first += len(_WINDOWS) * len(_SLOPES)
    for plane in planes[: (len(maps) - first) // len(_TONES)]:
        _tones(halved(plane), maps[first : first + len(_TONES)])
        first += len(_TONES)
