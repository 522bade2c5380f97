"""The background of one picture with objects in it: the surface that fills its border, under smoothly varying light."""

import cv2
import numpy as np

from calibration.background import ALIKE_LEVELS, CELL_PX, Background, corrected_of
from edge.jit import at, kernel, step, wide

_RIDGE = 4.0  # keeps the surface flat where an object hides most of it
_TERMS = 6


@step
def _distance(points: np.ndarray, y: int, x: int, colour: np.ndarray) -> float:
    pixel = points[at(y), at(x)]
    return max(abs(pixel[0] - colour[0]), abs(pixel[1] - colour[1]), abs(pixel[2] - colour[2]))


@step
def _median(counts: np.ndarray) -> float:
    total, seen, lower = counts.sum(), 0, -1
    for level in range(len(counts)):
        seen += counts[level]
        lower = level if lower < 0 and 2 * seen >= total else lower
        if 2 * seen > total:
            return (lower + level) / 2
    return 0.0


@step
def _border_point(index: int, rows: int, columns: int) -> tuple[int, int]:
    if index < 2 * columns:
        return index // columns * (rows - 1), index % columns
    return (index - 2 * columns) % rows, (index - 2 * columns) // rows * (columns - 1)


@step
def _cover(points: np.ndarray, colour: np.ndarray) -> float:
    """The share of the whole picture that has a colour, and twice the share of its border."""
    rows, columns, _ = points.shape
    cover = 0.0
    for index in range(2 * (rows + columns)):
        y, x = _border_point(index, rows, columns)
        cover += (_distance(points, y, x, colour) <= ALIKE_LEVELS) / (rows + columns)
    for y, x in np.ndindex((rows, columns)):
        cover += (_distance(points, y, x, colour) <= ALIKE_LEVELS) / (rows * columns)
    return cover


@kernel
def _main_colour(points: np.ndarray, counts: np.ndarray, main: np.ndarray) -> None:
    """Try colours from 13 places on the border and 5 within, and take the median round the one that covers most."""
    rows, columns, _ = points.shape
    best_y, best_x, most = 0, 0, -1.0
    for turn in range(18):
        if turn < 13:
            y, x = _border_point(turn * 2 * (rows + columns) // 13, rows, columns)
        else:
            y, x = divmod((2 * turn - 25) * rows * columns // 11, columns)
        for channel in range(3):
            main[channel] = points[y, x, channel]
        cover = _cover(points, main)
        if cover > most:
            best_y, best_x, most = y, x, cover
    counts[:] = 0
    for channel in range(3):
        main[channel] = points[best_y, best_x, channel]
    for y in range(rows):
        for x in range(columns):
            for channel in range(3 * (_distance(points, y, x, main) <= ALIKE_LEVELS)):
                counts[channel, points[y, x, channel]] += 1
    for channel in range(3):
        main[channel] = _median(counts[channel])


@step
def _terms(y: int, x: int, shape: tuple[int, ...]) -> tuple[float, float, float, float, float, float]:
    u, v = 2 * x / max(shape[1] - 1, 1) - 1, 2 * y / max(shape[0] - 1, 1) - 1
    return 1.0, u, v, u * v, u * u, v * v


@kernel
def _fit_light(points: np.ndarray, main: np.ndarray, system: np.ndarray, smooth: np.ndarray) -> None:
    """Fit a quadratic to the points that are near the last fit, three times over."""
    for channel in range(3):
        smooth[:, :, channel] = main[channel]
    for _ in range(3):
        system[:] = 0
        for y, x in np.ndindex(points.shape[:2]):
            if _distance(points, y, x, smooth[y, x]) <= ALIKE_LEVELS * 0.6:
                terms = _terms(y, x, points.shape)
                for row in range(_TERMS):
                    for column in range(_TERMS):
                        system[row, column] += terms[row] * terms[column]
                    for channel in range(3):
                        system[row, _TERMS + channel] += terms[row] * (points[y, x, channel] - main[channel])
        for row in range(_TERMS):
            system[row, row] += _RIDGE
        for pivot in range(_TERMS):
            for row in range(_TERMS):
                factor = (system[row, pivot] - (row == pivot)) / system[pivot, pivot]
                for column in range(_TERMS + 3):
                    system[row, column] -= factor * system[pivot, column]
        for y, x in np.ndindex(points.shape[:2]):
            terms = _terms(y, x, points.shape)
            for channel in range(3):
                level = main[channel]
                for row in range(_TERMS):
                    level += terms[row] * system[row, _TERMS + channel]
                smooth[y, x, channel] = min(max(level, 0), 255)


@kernel
def _noise(photo: np.ndarray, step_px: int, counts: np.ndarray) -> float:
    """As calibration.background has it for frames, from some rows of cells."""
    counts[:] = 0
    for y in range(CELL_PX // 2, len(photo), step_px):
        for x in range(CELL_PX // 2 + CELL_PX, photo.shape[1], CELL_PX):
            change = (
                wide(photo[y, x, 2])
                - wide(photo[y, x, 1])
                - wide(photo[y, x - CELL_PX, 2])
                + wide(photo[y, x - CELL_PX, 1])
            )
            counts[min(abs(change), 255)] += 1
    return _median(counts) / (2 * 0.6745)


def _step_px(photo: np.ndarray) -> int:
    return CELL_PX * max(1, -(-max(photo.shape) // CELL_PX) // 32)


def noise_of(photo: np.ndarray) -> float:
    whole = np.ascontiguousarray(photo).view()
    whole.flags.writeable = False  # as frames are, so that one compiled form serves
    return _noise(whole, _step_px(photo), np.empty(256, np.int64))


def from_photo(photo: np.ndarray) -> Background:
    size, step_px, main = (-(-photo.shape[1] // CELL_PX), -(-len(photo) // CELL_PX)), _step_px(photo), np.empty(3)
    points = photo[CELL_PX // 2 :: step_px, CELL_PX // 2 :: step_px].copy()
    _main_colour(points, np.empty((3, 256), np.int64), main)
    _fit_light(points, main, np.empty((_TERMS, _TERMS + 3)), smooth := np.empty(points.shape, np.float32))
    colour, corrected = (cv2.resize(each, size) for each in (smooth, corrected_of(smooth, main.astype(np.float32))))
    return Background(colour, corrected, noise_of(photo), (photo.shape[1], len(photo)), is_smooth=True)
