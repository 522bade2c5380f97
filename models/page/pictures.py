"""Photos with the outlines that the sorter found, small enough to embed."""

import base64

import cv2
import numpy as np

from edge.vision.patches import MAX_PATCH_PX
from edge.vision.portrait import cover_of
from models.sightings import Sighting

_TILE_PX, _WHOLE_PX = 168, 520
_OUTLINE = (255, 200, 0)


def embedded(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _shown(pixels: np.ndarray, covers: list[np.ndarray], most_px: int) -> str:
    zoom = most_px / max(pixels.shape[:2])
    size = max(round(pixels.shape[1] * zoom), 1), max(round(len(pixels) * zoom), 1)
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    for cover in covers:
        edges = cv2.findContours(
            (cv2.resize(cover, size) > 127).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )[0]
        cv2.drawContours(small, edges, -1, _OUTLINE, 1, cv2.LINE_AA)
    return embedded(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes(), "image/jpeg")


def close_up(sighting: Sighting) -> str:
    patch = sighting.cut(MAX_PATCH_PX, 1.0)
    box = patch.box[0]
    half, middle = int(0.65 * (box[2:] - box[:2]).max()) + 2, (box[:2] + box[2:]) // 2
    left, top = np.maximum(middle - half, 0)
    part = sighting.pixels[top : middle[1] + half, left : middle[0] + half]
    return _shown(part, [cover_of(patch, 0, 1.0, np.array([left, top]), part.shape)], _TILE_PX)


def overview(pixels: np.ndarray, sightings: list[Sighting]) -> str:
    found = (each for each in sightings if len(each.blob))
    covers = [cover_of(each.cut(MAX_PATCH_PX, 1.0), 0, 1.0, -np.array(each.corner), pixels.shape) for each in found]
    return _shown(pixels, covers, _WHOLE_PX if len(sightings) > 1 else _TILE_PX)
