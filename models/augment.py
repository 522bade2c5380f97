"""Other ways that a rig might have seen the same photo."""

from functools import cache

import cv2
import numpy as np

from calibration.background import CELL_PX

_DEVIATION = 32


def vary(
    photo: np.ndarray, box: np.ndarray, rng: np.random.Generator, coarse: bool = False
) -> tuple[np.ndarray, float]:
    """Return the surroundings of the object in `box` turned, rescaled, smeared and noisy, and the scale applied.

    `coarse` makes it as small as a rig might see it, which is often far smaller than in a photo.
    """
    longest = max(box[2] - box[0], box[3] - box[1])
    scale = rng.uniform(0.7, 1.15) * min(1, 256 / longest)
    zoom = scale = min(scale, rng.uniform(44, 96) / longest) if coarse else scale
    if scale < 0.5:  # warping alone would alias
        (left, top), shrink = np.maximum(box[:2] - longest, 0), 1.4 * scale
        part = photo[top : box[3] + longest, left : box[2] + longest]
        photo = cv2.resize(part, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        box, zoom = (box - (left, top, left, top)) * shrink, scale / shrink
    side = int(1.7 * longest * scale) + 4 * CELL_PX
    centre = (box[:2] + box[2:]) / 2
    turn = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), zoom)
    turn[:, 2] += side / 2 - centre
    varied = cv2.warpAffine(photo, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
    smear = rng.uniform(0, 0.25)
    varied = cv2.filter2D(varied, -1, np.array([[smear], [1 - 2 * smear], [smear]]))
    noise = _noise()[rng.integers(_noise().size - varied.size) :][: varied.size].reshape(varied.shape)
    return cv2.addWeighted(varied, 1, noise, strength := rng.uniform(0, 2) ** 2 / _DEVIATION, -128 * strength), scale


@cache
def _noise() -> np.ndarray:
    """Each copy takes a stretch of this, since drawing it anew would take longer than all the rest."""
    return np.random.default_rng(0).normal(128, _DEVIATION, 1 << 21).clip(0, 255).round().astype(np.uint8)
