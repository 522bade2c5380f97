"""What a photo shows apart from its objects, and a thumbnail by which to know it again."""

from typing import NamedTuple

import cv2
import numpy as np

from models.photos import Picture
from models.sightings import Sighting

THUMBNAIL_PX = 24


class Clues(NamedTuple):
    size: tuple[int, int]
    brightness: float  # of the border
    background: np.ndarray  # its colour, spread and corners
    thumbnail: np.ndarray  # uint8 [THUMBNAIL_PX, THUMBNAIL_PX, BGR]: the object and a little round it, or the whole
    clumped: int


def clues_of(picture: Picture, sightings: list[Sighting]) -> Clues:
    pixels = picture.pixels
    sparse = pixels[:: len(pixels) // 96 + 1, :: pixels.shape[1] // 96 + 1]
    border = np.concatenate([side.reshape(-1, 3) for side in (sparse[:2], sparse[-2:], sparse[:, :2], sparse[:, -2:])])
    low, middle, high = np.quantile(border, [0.2, 0.5, 0.8], axis=0)
    plain = border[((border >= low - 2) & (border <= high + 2)).all(axis=1)]  # without what touches the edge
    mean = plain.mean(axis=0) if len(plain) else middle
    corners = [
        sparse[rows, columns].mean() - mean.mean()
        for rows in (np.s_[:4], np.s_[-4:])
        for columns in (np.s_[:4], np.s_[-4:])
    ]
    if sightings[0].is_alone and len(sightings[0].blob):
        blob, side = sightings[0].blob[0], np.array(pixels.shape[:2])
        if (reach := max(blob["width_px"], blob["height_px"])) < 0.3 * side.min():  # or all would be background
            top, left = (round(max(blob[key] - reach, 0)) for key in ("y_px", "x_px"))
            pixels = pixels[top : top + round(2 * reach) + 1, left : left + round(2 * reach) + 1]
    thumbnail = cv2.resize(pixels, (THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA)
    return Clues(
        picture.size_px,
        float(mean.mean()),
        np.array([*mean, *np.diff(mean), *(high - low), *corners]),
        thumbnail,
        sightings[0].clumped,
    )
