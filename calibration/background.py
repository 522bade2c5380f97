"""What the empty belt looks like in each coarse cell, learned from frames."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

CELL_PX = 4  # one pixel in each cell of 4 x 4 is looked at
WHITE = 192  # the level that white paper has once colour is corrected

ALIKE_LEVELS = 24  # colours this near in every channel are the same surface


@dataclass(frozen=True)
class Background:
    colour: np.ndarray  # float32 [rows, columns, BGR], as the camera sees the belt
    corrected: np.ndarray  # the same under even, white light: a cell's gain is corrected / colour
    noise: float  # standard deviation of one channel, in levels
    size_px: tuple[int, int]  # width and height of the frames
    grain: float = 1.0  # standard deviation of a cell's brightness over time: noise, and the weave of a moving belt
    is_smooth: bool = False  # it is known to have no seam


def cells_of(frame: np.ndarray) -> np.ndarray:
    """Return the pixel that stands for each cell."""
    rows, columns = (np.minimum(np.arange(0, n, CELL_PX) + CELL_PX // 2, n - 1) for n in frame.shape[:2])
    return frame[rows][:, columns]


def from_frames(frames: Iterable[np.ndarray]) -> Background:
    """Learn from frames of one fixed camera. Whatever stands still is background; objects may be passing.

    A cell's median over time is wrong in a lane that is busy more than half the time. So a cell that shows the
    belt's main colour, or its neighbours', in even a few frames is taken to be that.
    """
    cells, sizes = zip(*((cells_of(frame), frame.shape[1::-1]) for frame in frames), strict=True)
    return from_cells(cells, sizes[0])


def from_cells(cells: Sequence[np.ndarray], size_px: tuple[int, int]) -> Background:
    samples = np.stack(cells).astype(np.int16)
    anchor = np.median(samples, axis=0).astype(np.int16)
    main = np.median(anchor, axis=(0, 1)).astype(np.int16)
    near = max(ALIKE_LEVELS, 0.25 * main.max())
    anchor = _without_dawdlers(samples, _uncovered(samples, anchor, main, near), main, near)
    anchor = _uncovered(samples, anchor, cv2.medianBlur(anchor.astype(np.uint8), 21).astype(np.int16), ALIKE_LEVELS)
    alike = (_distance(samples, anchor) <= ALIKE_LEVELS)[..., None]
    colour = (samples * alike).sum(axis=0) / np.maximum(alike.sum(axis=0), 1)
    colour = np.where(alike.any(axis=0), colour, anchor).astype(np.float32)
    corrected = corrected_of(colour, np.median(colour, axis=(0, 1)))
    noise = float(np.median([_noise(sample) for sample in samples]))
    grain = float(np.median(np.abs((samples - colour)[:, ::2, ::2].mean(axis=-1)))) / 0.6745
    return Background(colour, corrected, noise, size_px, max(grain, noise / 3**0.5))


def _distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    gaps = np.abs(a - b)
    return np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2])


def _uncovered(samples: np.ndarray, guess: np.ndarray, likely: np.ndarray, near: float) -> np.ndarray:
    """Where a guess is far from the likely colour, and a few of the samples are near that, take one of those."""
    order = np.argsort(_distance(samples, likely), axis=0, kind="stable")
    sample = np.take_along_axis(samples, order[len(samples) // 16][None, ..., None], axis=0)[0]
    hidden = (_distance(sample, likely) <= near) & (_distance(guess, likely) > near)
    return np.where(hidden[..., None], sample, guess)


def _without_dawdlers(samples: np.ndarray, guess: np.ndarray, main: np.ndarray, near: float) -> np.ndarray:
    """Paint out patches that objects never left. Unlike a fixed mark's, their colour comes and goes all round them."""
    count, regions, stats, _ = cv2.connectedComponentsWithStats((_distance(guess, main) > near).astype(np.uint8))
    for region in range(1, count):
        left, top, width, height, area = stats[region]
        window = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
        inside = regions[window] == region
        ring = (cv2.dilate(inside.astype(np.uint8), np.ones((3, 3))) > 0) & (regions[window] == 0)
        if area < regions.size // 10 and ring.any():
            around, own = samples[:, *window][:, ring], np.median(guess[window][inside], axis=0)
            usual = _distance(around, guess[window][ring])
            if np.mean(((_distance(around, own) < usual) & (usual > near)).any(axis=0)) > 0.4:
                guess[window][inside] = np.median(guess[window][ring], axis=0)
    return guess


def _noise(cells: np.ndarray) -> float:
    """Estimate colour noise from neighbouring cells, by a median so that edges do not count."""
    redness = (cells[..., 2].astype(np.int16) - cells[..., 1]).ravel()
    return float(np.median(np.abs(np.diff(redness, prepend=redness[0])))) / (2 * 0.6745)


def corrected_of(colour: np.ndarray, main: np.ndarray) -> np.ndarray:
    """Even out the light over cells of the main surface, and take that surface for white if it is light and grey.

    A dark or coloured belt says nothing of the lamp, so there the camera's colours stand.
    """
    level = max(float(main.mean()), 1)
    whiteness = np.interp(level, [110, 140], [0, 1]) * np.interp(np.ptp(main) / level, [0.2, 0.3], [1, 0])
    balance = 1 + whiteness * (WHITE / np.maximum(main, 1) - 1)
    light = np.maximum((colour @ np.ones((3, 1), np.float32)) / (3 * level), 0.01)
    same_surface = (level > 48) & (light > 0.55) & (light < 1.45)
    return (colour * balance / np.where(same_surface, light, 1)).astype(np.float32)
