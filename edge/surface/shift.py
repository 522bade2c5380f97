"""How far a surface has moved between two frames, from its own texture."""

import math

import numpy as np

from edge.jit import at, float_kernel, kernel, wide

_BANDS, _BAND_PX = 32, 8
_STEP_PX = 3  # texture is the difference between rows so far apart, which the light's fall-off does not touch
_LOUDEST = 6 * _BAND_PX  # so that a few fixed marks cannot drown it
_LEAST_OVERLAP = 0.15
_ALIKE, _SURE = 0.2, 14.0  # a match's correlation, and that times the root of the values compared
_NEAR_PX = 4
_STILL_PX = 2


@kernel
def _sketch(pixels: np.ndarray, sketch: np.ndarray) -> None:
    count = min(_BAND_PX, pixels.shape[1])
    for y in range(len(pixels)):
        for band in range(_BANDS):
            first, total = (2 * band + 1) * (pixels.shape[1] - count) // (2 * _BANDS), 0
            for x in range(first, first + count):
                total += wide(pixels[at(y), at(x), 1])
            sketch[y, band] = total
    for y in range(len(pixels) - _STEP_PX):
        for band in range(_BANDS):
            sketch[y, band] = min(max(sketch[y + _STEP_PX, band] - sketch[y, band], -_LOUDEST), _LOUDEST)


def sketch_of(pixels: np.ndarray) -> np.ndarray:
    _sketch(pixels, sketch := np.empty((len(pixels), _BANDS), np.float32))
    return sketch[:-_STEP_PX]


@float_kernel
def _correlate(old: np.ndarray, new: np.ndarray, first: int, out: np.ndarray) -> None:
    for index in range(len(out)):
        skip = (first + index) * _BANDS
        before, after = old.reshape(-1)[max(-skip, 0) :], new.reshape(-1)[max(skip, 0) :]
        both = own = other = np.float32(0)
        for n in range(min(len(before), len(after))):
            both += before[at(n)] * after[at(n)]
            own += before[at(n)] * before[at(n)]
            other += after[at(n)] * after[at(n)]
        out[index] = both / (math.sqrt(own * other) + 1)


def _best(old: np.ndarray, new: np.ndarray, lowest: int, highest: int) -> float:
    likeness, shifts = np.empty(highest - lowest + 1, np.float32), np.arange(lowest, highest + 1)
    _correlate(old, new, lowest, likeness)
    roots = np.sqrt(_BANDS * (len(old) - np.abs(shifts)))

    def is_sure(values: np.ndarray, index: int) -> bool:
        return bool(0 < index < len(values) - 1 and values[index] > max(_ALIKE, _SURE / roots[index]))

    best = int((likeness * roots).argmax())
    if lowest == -highest:
        # What is fixed in the view matches itself, and as well one way as the other. What moves does not.
        lopsided = likeness - likeness[::-1]
        if is_sure(lopsided, other := int((lopsided * roots).argmax())) and abs(shifts[other]) > _STILL_PX:
            best, likeness = other, lopsided
    if not is_sure(likeness, best):
        return math.nan
    before, peak, after = likeness[best - 1 : best + 2].tolist()
    return float(shifts[best]) + min(max((after - before) / max(4 * peak - 2 * before - 2 * after, 1e-6), -0.5), 0.5)


def band_columns(width_px: int) -> np.ndarray:
    return (2 * np.arange(_BANDS) + 1) * width_px // (2 * _BANDS)


def moving_bands(old: np.ndarray, new: np.ndarray, shift: float) -> np.ndarray | None:
    """Say of each band whether it has moved with the rest. With too small a shift, that cannot be told."""
    if not shift > 2 * _STEP_PX:
        return None
    before, after = old[: -round(shift)], new[round(shift) :]
    both, own, other = (np.einsum("ij,ij->j", *pair) for pair in ((before, after), (before, before), (after, after)))
    likeness = both / (np.sqrt(own * other) + 1)
    return likeness > _ALIKE * likeness.max()


def shift_px(old: np.ndarray, new: np.ndarray, expected_px: float) -> float:
    """Return how far down the second sketch shows the first, or NaN. The search begins where that is expected."""
    most = int(len(old) * (1 - _LEAST_OVERLAP))
    if _NEAR_PX + _STILL_PX < expected_px < most - _NEAR_PX:
        near = _best(old, new, round(expected_px) - _NEAR_PX, round(expected_px) + _NEAR_PX)
        if abs(near - expected_px) < _STILL_PX:
            return near
    return _best(old, new, -most, most)
