"""Other ways that a rig might have seen the same photo."""

import cv2
import numpy as np

from calibration.background import CELL_PX


def vary(photo: np.ndarray, box: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Return the surroundings of the object in `box` turned, rescaled, smeared and noisy, and the scale applied."""
    longest = max(box[2] - box[0], box[3] - box[1])
    scale = rng.uniform(0.7, 1.15) * min(1, 256 / longest)
    if scale < 0.5:  # warping alone would alias
        photo = cv2.GaussianBlur(photo, (0, 0), 0.4 / scale)
    side = int(1.7 * longest * scale) + 4 * CELL_PX
    centre = (box[:2] + box[2:]) / 2
    turn = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), scale)
    turn[:, 2] += side / 2 - centre
    varied = cv2.warpAffine(photo, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
    smear = rng.uniform(0, 0.25)
    varied = cv2.filter2D(varied, cv2.CV_32F, np.array([[smear], [1 - 2 * smear], [smear]]))
    noise = rng.standard_normal(varied.shape, np.float32) * rng.uniform(0, 2) ** 2
    return (varied + noise).clip(0, 255).round().astype(np.uint8), scale
