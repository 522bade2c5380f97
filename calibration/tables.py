"""Integer lookup tables that stand in for per-pixel arithmetic."""

from functools import cache

import numpy as np

BELT_SHIFT = 2  # the belt table has a row for every four levels of belt brightness
FAINT_BIT = 0x80
HUE_STEPS = 96
GREY = HUE_STEPS  # the hue table's entry for a colour too weak to have a hue
MIN_CHROMA = 8
NO_STAINS = 100


@cache
def belt_table(noise: int, stain_percent: int = NO_STAINS, dark_percent: int = 0) -> np.ndarray:
    """Return uint8 [belt brightness >> BELT_SHIFT, pixel brightness].

    The low seven bits say how far a pixel's tint must be from the belt's, at that brightness, for it to be an object.
    Zero means that brightness alone decides. A shadow keeps the belt's tint, but for light thrown back by the object.
    Very dark pixels are seldom shadow, so there less tint is asked for. FAINT_BIT marks a brightness that is not the
    belt's: a shadow, or a grey object.

    Juice tints the belt about as much as it darkens it. Down to `stain_percent` of the belt, that much is allowed too.
    Under `dark_percent` of the belt, nothing is a shadow.
    """
    belt = (np.arange(256 >> BELT_SHIFT)[:, None] << BELT_SHIFT) + 2
    pixel = np.arange(256)
    margin = max(12, 4 * noise)
    tint = (
        np.maximum(np.minimum(13 + belt // 16, 18), 6 * noise) + belt // 48 + np.maximum(belt - pixel, 0) ** 2 // 1600
    )
    percent = pixel * 100 // belt
    deep = np.clip(percent - 21, 0, 16) * tint // 16  # no shadow is darker than 21% of the belt
    tint = np.where(pixel < belt - 2 * margin, deep, tint)
    tint += np.where(percent >= stain_percent, np.maximum(belt - pixel, 0), 0)
    is_plain = (pixel > belt * 5 // 4 + 2 * margin) | (percent < dark_percent)
    faint = np.abs(pixel - belt) > np.maximum(belt // 12, margin)
    return (np.where(is_plain, 0, np.minimum(tint, FAINT_BIT - 1)) + FAINT_BIT * faint).astype(np.uint8)


def hue_table() -> np.ndarray:
    """Return uint8 [R - G + 255, B - G + 255]: the HSV hue in HUE_STEPS steps from red, rounded down, or GREY."""
    levels = np.arange(-255, 256, dtype=np.int32)
    red, blue = levels[:, None], levels[None, :]
    top = np.maximum(np.maximum(red, blue), 0)
    chroma = top - np.minimum(np.minimum(red, blue), 0)
    sixths = np.where(top == red, -blue, np.where(top == 0, 2 * chroma + blue - red, 4 * chroma + red))
    hue = sixths * (HUE_STEPS // 6) // np.maximum(chroma, 1) % HUE_STEPS
    return np.where(chroma < MIN_CHROMA, GREY, hue).astype(np.uint8)


@cache
def hsi_hue_table() -> np.ndarray:
    """Return int16 [R - G + 255, B - G + 255]: the HSI hue in 64ths of a degree, from -180 to 180. Grey has 0."""
    red, blue = np.ogrid[-255:256, -255:256]
    return np.rint(64 * np.degrees(np.arctan2(3**0.5 * -blue + 0.0, 2 * red - blue))).astype(np.int16)
