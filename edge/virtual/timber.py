"""Drawn timber and drawn defects, for the virtual rig, and for learning from a line that has no defects to show."""

import math

import cv2
import numpy as np

from edge.surface.defects import DARK, LIGHT, Defect

BELT_BGR = (18, 17, 14)

_WOOD_BGR = np.array([118, 158, 186], np.float32)


def _noise(rng: np.random.Generator, shape: tuple[int, ...], rows: float, columns: float) -> np.ndarray:
    """Return noise that changes over so many rows and columns."""
    coarse = rng.standard_normal((int(shape[0] / rows) + 2, int(shape[1] / columns) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def draw_timber(length_px: int, width_px: int, rng: np.random.Generator) -> np.ndarray:
    """Return a clear board whose grain runs down the picture."""
    shape = length_px, width_px
    rings = np.arange(width_px, dtype=np.float32) / rng.uniform(5, 9) + 2.5 * _noise(rng, shape, 500, 120)
    shade = 0.04 * _noise(rng, shape, 300, 80) + 0.02 * _noise(rng, shape, 3, 2) - 0.012 * (1 + np.sin(rings)) ** 4
    board = _WOOD_BGR * rng.uniform(0.85, 1.1) * (1 + shade[..., None] * np.array([1.2, 1, 0.8], np.float32))
    return board.clip(0, 255).astype(np.uint8)


def blemish(board: np.ndarray, x: float, y: float, rng: np.random.Generator, longest_px: float = 400) -> Defect:
    """Paint a knot, a streak or a crack on a picture, in place."""
    kind, along_grain = rng.random(), rng.random() < 0.7
    if kind < 0.6:
        long = math.exp(rng.uniform(math.log(12), math.log(70)))
        short, turn, depth = long * rng.uniform(0.3, 1), rng.normal(0, 0.35), rng.uniform(0.45, 1.4)
    elif kind < 0.85:
        long, short, turn, depth = (
            rng.uniform(40, 400),
            rng.uniform(4, 25),
            rng.normal(1.57, 0.14),
            rng.uniform(0.65, 1.4),
        )
    else:
        long, short, turn, depth = (
            rng.uniform(30, 400),
            rng.uniform(1, 3),
            rng.normal(1.57, 0.14),
            rng.uniform(0.8, 1.8),
        )
    long, turn = min(long, longest_px), turn if along_grain else rng.uniform(0, math.pi)
    depth = -rng.uniform(0.5, 0.9) if rng.random() < 0.15 and short > 3 else depth
    cos, sin = math.cos(turn), math.sin(turn)
    half_x, half_y = math.hypot(long * cos, short * sin), math.hypot(long * sin, short * cos)
    left, top = max(round(x - 1.5 * half_x - 2), 0), max(round(y - 1.5 * half_y - 2), 0)
    part = board[top : round(y + 1.5 * half_y + 3), left : round(x + 1.5 * half_x + 3)]
    down, right = np.ogrid[top : top + len(part), left : left + part.shape[1]]
    down, right = down - y, right - x
    reach = np.hypot((right * cos + down * sin) / long, (down * cos - right * sin) / short)
    cover = ((1.1 - reach - 0.15 * _noise(rng, part.shape, 16, 16)) / rng.uniform(0.15, 0.9)).clip(0, 1)
    cover *= 1 + rng.uniform(0, 0.3) * _noise(rng, part.shape, 5, 5)
    tint = 1 + rng.uniform(-0.1, 0.35) * np.array([1, 0, -0.8]) * (np.ptp(part, axis=2).max() > 0)
    part[:] = (part * np.exp(-depth * cover[..., None] * tint)).clip(0, 255)
    box = max(x - half_x, 0), max(y - half_y, 0), min(x + half_x, board.shape[1]), min(y + half_y, len(board))
    return Defect(box, 1.0, DARK if depth > 0 else LIGHT)
