"""What a technician lays under the virtual camera."""

import cv2
import numpy as np

from calibration.background import WHITE
from calibration.flat_field import sheet_level
from calibration.sheet import CROSS_MM, draw_sheet
from edge.rig import Outlet
from edge.virtual.scene import Scene

COIN_MM = 24
GREY_PERCENT = 18

_BRASS_BGR = (60, 125, 150)
_PX_PER_MM = 6


def plain_sheet(scene: Scene, grey: bool) -> np.ndarray:
    level = round(sheet_level(GREY_PERCENT)) if grey else WHITE
    return np.full((scene.camera.height_px, scene.camera.width_px, 3), level, np.uint8)


def side_a(scene: Scene) -> int:
    """Return the sign, across the belt, of the printed sheet's side A."""
    return -1 if scene.view.direction in ("down", "left") else 1


def printed_sheet(scene: Scene, outlet: Outlet, rng: np.random.Generator) -> np.ndarray:
    """Return the belt with the sheet's cross under the middle of the nozzles, as nearly as a hand would lay it."""
    middle_mm = outlet.first_nozzle_mm + outlet.pitch_mm * (len(outlet.pins) - 1) / 2
    along_mm, across_mm = np.array([outlet.distance_mm, middle_mm]) + rng.normal(0, 0.3, 2)
    steps_mm = np.array([(0, 0), (100, 0), (0, 100)])
    on_page = (CROSS_MM + steps_mm) * _PX_PER_MM - 0.5
    in_image = [scene.to_image(along_mm + down, across_mm - side_a(scene) * right) for right, down in steps_mm]
    warp = cv2.getAffineTransform(on_page.astype(np.float32), np.array(in_image, np.float32) - np.float32(0.5))
    page = cv2.cvtColor((20 + draw_sheet(_PX_PER_MM) * ((WHITE - 20) / 255)).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    size_px = scene.camera.width_px, scene.camera.height_px
    return cv2.warpAffine(page, warp, size_px, borderValue=scene.camera.belt_rgb[::-1])


def coin(scene: Scene, along_mm: float, across_mm: float, rng: np.random.Generator) -> np.ndarray:
    picture = np.full((scene.camera.height_px, scene.camera.width_px, 3), scene.camera.belt_rgb[::-1], np.uint8)
    x_px, y_px = scene.to_image(along_mm, across_mm + rng.normal(0, 0.3))
    y, x = np.ogrid[: len(picture), : picture.shape[1]]
    cover = (COIN_MM / 2 / scene.belt.mm_per_px + 0.5 - np.hypot(x + 0.5 - x_px, y + 0.5 - y_px)).clip(0, 1)[..., None]
    return (picture * (1 - cover) + cover * _BRASS_BGR).round().astype(np.uint8)
