"""The features of the published board method: one row for a strip, from its grey and its two top-hats.

areas: the shares of light and of dark pixels over their thresholds, x 1000.
cosines: ln(1 + c**2) of the 30 leading terms, in zigzag order, of the orthonormal DCT-II of the top-hats' saturated
sum; and of the picture that is 255 wherever either is over its threshold.
statistics: of the grey, the light and the dark picture. Kurtosis is the excess, and variance is over 256.
histograms: of the same three, as shares in 32 bins.
"""

import math
from functools import lru_cache

import cv2
import numpy as np

from edge.jit import at, kernel, narrow
from edge.surface.strips import MASK_PX, Strip
from edge.vision.fixed import ONE, fixed, logarithm

BINS = 32

_PICTURES = ("grey", "light", "dark")
_ORDER, _COSINE_ONE = 8, 1 << 12
_ZIGZAG = np.array(
    sorted(np.ndindex(_ORDER, _ORDER), key=lambda term: (sum(term), term[sum(term) % 2 == 0]))[:30], np.int64
)
_STATISTICS = ("mean", "variance", "skewness", "kurtosis", "p10", "median", "p90")

AREAS = ("light_area", "dark_area")
COSINES = tuple(f"cosine_{picture}_{n}" for picture in ("sum", "marked") for n in range(len(_ZIGZAG)))
STATISTICS = tuple(f"{picture}_{name}" for picture in _PICTURES for name in _STATISTICS)
HISTOGRAMS = tuple(f"{picture}_bin_{n}" for picture in _PICTURES for n in range(BINS))
NAMES = (*AREAS, *COSINES, *STATISTICS, *HISTOGRAMS)


def board_lines(strip: Strip) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and the columns of pixels that are left when belt and blind spots are cropped away."""
    mask = strip.mask[: len(strip.pixels) // MASK_PX, : strip.pixels.shape[1] // MASK_PX]
    widths = mask.sum(axis=1)
    rows = (widths > 0) & (widths >= 0.9 * widths.max())
    columns = mask[rows].all(axis=0) & rows.any()
    return np.flatnonzero(rows.repeat(MASK_PX)), np.flatnonzero(columns.repeat(MASK_PX))


@kernel
def _take_grey(pixels: np.ndarray, rows: np.ndarray, columns: np.ndarray, line: np.ndarray, grey: np.ndarray) -> None:
    unbroken = columns[-1] - columns[0] < len(columns)
    for y in range(len(rows)):
        colours, out = pixels[rows[y]].reshape(-1)[3 * columns[0] :], grey[y]
        whole = out if unbroken else line
        for x in range(columns[-1] + 1 - columns[0]):
            whole[at(x)] = narrow(colours[at(3 * x)] + 2 * colours[at(3 * x + 1)] + colours[at(3 * x + 2)]) >> 2
        for x in range(0 if unbroken else len(columns)):
            out[x] = line[columns[x] - columns[0]]


def grey_of(strip: Strip, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(B + 2G + R) / 4."""
    grey = np.empty((len(rows), len(columns)), np.uint8)
    _take_grey(strip.pixels, rows, columns, np.empty(strip.pixels.shape[1], np.uint8), grey)
    return grey


def histogram_of(picture: np.ndarray) -> np.ndarray:
    return cv2.calcHist([picture], [0], None, [256], [0, 256]).ravel().astype(np.int64)


@lru_cache(64)
def _basis(length: int) -> np.ndarray:
    turns = np.outer(np.arange(_ORDER), np.arange(length) + 0.5) * (np.pi / length)
    return np.rint(_COSINE_ONE * np.cos(turns)).astype(np.int32)


@kernel
def _cosines(
    picture: np.ndarray, down: np.ndarray, across: np.ndarray, terms: np.ndarray, sums: np.ndarray, out: np.ndarray
) -> None:
    """Only the leading terms are worked out."""
    sums[:] = 0
    for y in range(len(picture)):
        line = picture[y]
        for order in range(len(sums)):
            total, weight = sums[order], down[order, y]
            for x in range(len(line)):
                total[at(x)] += narrow(line[at(x)] * weight)
    for index, (u, v) in enumerate(terms):
        term = 0
        for x in range(sums.shape[1]):
            term += sums[u, at(x)] * across[v, at(x)]
        scaled = term / (_COSINE_ONE * _COSINE_ONE)
        out[index] = fixed(logarithm(1 + scaled * scaled * (1 + (u > 0)) * (1 + (v > 0)) / picture.size))


@kernel
def _describe(counts: np.ndarray, out: np.ndarray) -> None:
    total, mean = counts.sum(), 0.0
    for level in range(len(counts)):
        mean += level * counts[level]
    mean /= total
    second = third = fourth = 0.0
    for level in range(len(counts)):
        gap = level - mean
        share = gap * gap * counts[level] / total
        second, third, fourth = second + share, third + share * gap, fourth + share * gap * gap
    spread = max(second, 1e-6)
    out[0], out[1] = fixed(mean), fixed(second / 256)
    out[2], out[3] = fixed(third / (spread * math.sqrt(spread))), fixed(fourth / (spread * spread) - 3)
    level, seen = -1, 0
    for index, percent in enumerate((10, 50, 90)):
        while 100 * seen < percent * total:
            level += 1
            seen += counts[level]
        out[4 + index] = level * ONE


def measure_pictures(pictures: tuple[np.ndarray, ...], thresholds: tuple[int, int]) -> np.ndarray:
    """Return int32 [NAMES] from the grey, the light and the dark picture."""
    (grey, light, dark), row = pictures, np.empty(len(NAMES), np.int32)
    areas, cosines, statistics, bins = np.split(row, np.cumsum([len(AREAS), len(COSINES), len(STATISTICS)]))
    counts = np.array([histogram_of(each) for each in pictures])
    areas[:] = [
        1000 * ONE * own[over + 1 :].sum() // grey.size for own, over in zip(counts[1:], thresholds, strict=True)
    ]
    bins[:] = ONE * counts.reshape(len(bins), -1).sum(axis=1) // grey.size
    for own, out in zip(counts, statistics.reshape(len(counts), -1), strict=True):
        _describe(own, out)
    marked = cv2.max(
        *(cv2.threshold(*each, 255, cv2.THRESH_BINARY)[1] for each in zip(pictures[1:], thresholds, strict=True))
    )
    sums = np.empty((_ORDER, grey.shape[1]), np.int32)
    for picture, out in zip((cv2.add(light, dark), marked), cosines.reshape(2, -1), strict=True):
        _cosines(picture, _basis(len(grey)), _basis(grey.shape[1]), _ZIGZAG, sums, out)
    return row
