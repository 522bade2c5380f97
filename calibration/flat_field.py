"""Gains that make a plain sheet even and neutral, and folding them into a background."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.background import WHITE, Background

PAPER_PERCENT = 90  # what white paper reflects
_GAMMA = 2.2


@dataclass(frozen=True)
class Sheet:
    smooth: np.ndarray  # float32 [rows, columns, BGR]
    peak: np.ndarray  # BGR where it is brightest
    evenness: float  # the dimmest part over the brightest
    blemished: float  # the share of it that is not plain


def sheet_level(percent: float) -> float:
    """Return the corrected level of a sheet that reflects so much."""
    return WHITE * (percent / PAPER_PERCENT) ** (1 / _GAMMA)


def describe_sheet(colour: np.ndarray) -> Sheet:
    """`colour` is a background's."""
    rows, columns, _ = colour.shape
    small = cv2.resize(colour, (24, 18), interpolation=cv2.INTER_AREA)
    # Continued past the edge, or smoothing would lighten the corners.
    wider = cv2.GaussianBlur(np.pad(small, ((4, 4), (4, 4), (0, 0)), "reflect", reflect_type="odd"), (0, 0), 1)
    y, x = np.meshgrid(*((np.arange(n) + 0.5) * m / n + 3.5 for n, m in ((rows, 18), (columns, 24))), indexing="ij")
    smooth = cv2.remap(wider, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR).clip(1, 255)
    level = smooth.mean(axis=-1)
    blemished = np.abs(colour - smooth).max(axis=-1) > 0.08 * level + 4
    peak = smooth[level >= np.quantile(level, 0.95)].mean(axis=0)
    return Sheet(smooth, peak, float(np.quantile(level, 0.01) / peak.mean()), float(blemished.mean()))


def with_gains(belt: Background, gains: np.ndarray) -> Background:
    """Return a background that is corrected by these factors, and not by a guess from the belt's own colour."""
    return replace(belt, corrected=((belt.colour + 8) * gains - 8).clip(0).astype(np.float32))


def gains_of(belt: Background) -> np.ndarray:
    return (belt.corrected + 8) / (belt.colour + 8)
