"""Pictures with exactly known contents, made without the virtual rig."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration.background import from_frames
from edge.vision.finder import Finder
from edge.vision.sizing import Product

ROOT = Path(__file__).parent.parent
RIG_FILE = ROOT / "examples" / "rig.toml"
DATA = ROOT.parent / "shared" / "data"
needs_photos = pytest.mark.skipif(not DATA.is_dir(), reason=f"the real photo sets are not in {DATA}")

PAPER, RED, GREEN = (192, 192, 192), (31, 27, 148), (29, 83, 52)


def belt(colour=PAPER, width=320, height=240):
    return np.full((height, width, 3), colour, np.uint8)


def oval(frame, x, y, colour, radii=(24, 24), angle=0):
    """Draw an ellipse whose centre is (x, y), where pixel i covers i to i + 1."""
    centre, axes = (round((x - 0.5) * 16), round((y - 0.5) * 16)), tuple(round((r - 0.5) * 16) for r in radii)
    return cv2.ellipse(frame, centre, axes, angle, 0, 360, colour, cv2.FILLED, cv2.LINE_8, 4)


def shade(frame, x, y, radius=26, depth=0.5, softness=5):
    shadow = cv2.GaussianBlur(cv2.circle(np.zeros(frame.shape[:2]), (x, y), radius, 1, -1), (0, 0), softness)
    return (frame * (1 - depth * shadow[..., None])).astype(np.uint8)


def noisy(frame, deviation=2, seed=0):
    return (frame + np.random.default_rng(seed).normal(0, deviation, frame.shape)).clip(0, 255).round().astype(np.uint8)


def patches_of(frame, empty, patch_px=32, mm_per_px=None, rounded=False):
    finder = Finder(from_frames([empty]), Product(rounded, 1.2, 1.8))
    return finder.cut(finder.find(frame), patch_px, mm_per_px)
