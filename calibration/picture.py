"""Figures for the quality of a camera's pictures."""

import cv2
import numpy as np

MIN_CONTRAST = 30  # levels, under which a picture has no edges to judge by


def sharpness(frame: np.ndarray) -> float:
    """Return the share of the picture's contrast that its steepest edges cross in two pixels, or 0 if it has none."""
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    steps = np.hypot(*(cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, scale=0.25)[::2, ::2] for dx in (0, 1)))
    reach = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((15, 15), np.uint8))[::2, ::2]
    contrast = float(np.quantile(reach, 0.98))
    return float(np.quantile(steps, 0.995)) / contrast if contrast >= MIN_CONTRAST else 0.0


def bands_of(frame: np.ndarray) -> np.ndarray:
    """Return the brightness of some bands of rows. A rolling shutter shows flicker as a difference between them."""
    bands = np.array_split(frame[::4, ::8, 1], 8)
    return np.array([np.mean(band, where=band >= np.median(band)) for band in bands])


def flicker(bands: np.ndarray) -> float:
    """Return how much the light varies over [frames, bands], as a standard deviation over the mean."""
    return float(np.median(bands.std(axis=0) / (bands.mean(axis=0) + 8)))
