"""The printed sheet, and reading the rig's geometry from a picture of it.

A place on the sheet is (right, down) in millimetres from the cross, as it is read. Product travels down the page.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.geometry import Direction, direction_of

WIDTH_MM, HEIGHT_MM = 180, 255  # fits A4 and Letter
CROSS_MM = (90, 243)  # from the top left corner
RULER_MM = 100

_MARKER_MM, _PITCH_MM, _COLUMNS, _ROWS = 18, 24, 7, 9
_MARKERS = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_100)


@dataclass(frozen=True)
class Sighting:
    markers: int
    mm_per_px: float
    direction: Direction
    turn_degrees: float  # of the sheet from the picture's axes
    tilt: float  # how much the scale varies over the markers, as a share
    cross_px: np.ndarray
    towards_b_px: np.ndarray  # a step from side A to side B


def _corners_mm(number: int) -> np.ndarray:
    row, column = divmod(number, _COLUMNS)
    middle = (column - _COLUMNS // 2) * _PITCH_MM, (row - _ROWS) * _PITCH_MM - 6
    return middle + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * _MARKER_MM / 2


def draw_sheet(px_per_mm: int) -> np.ndarray:
    """Return the sheet in grey levels."""
    page = np.full((HEIGHT_MM * px_per_mm, WIDTH_MM * px_per_mm), 255, np.uint8)

    def at(right_mm: float, down_mm: float) -> tuple[int, int]:
        return round((CROSS_MM[0] + right_mm) * px_per_mm), round((CROSS_MM[1] + down_mm) * px_per_mm)

    def write(text: str, right_mm: float, down_mm: float, size_mm: float) -> None:
        scale, stroke = size_mm * px_per_mm / 22, max(round(size_mm * px_per_mm / 9), 1)
        cv2.putText(page, text, at(right_mm, down_mm), cv2.FONT_HERSHEY_SIMPLEX, scale, (0,), stroke, cv2.LINE_AA)

    side, line = _MARKER_MM * px_per_mm, max(px_per_mm // 3, 1)
    for number in range(_ROWS * _COLUMNS):
        left, top = at(*_corners_mm(number)[0])
        page[top : top + side, left : left + side] = cv2.aruco.generateImageMarker(_MARKERS, number, side)
    half = RULER_MM / 2
    for start, end in (((-half, 0), (half, 0)), ((0, -9), (0, 9)), ((-half, -3), (-half, 3)), ((half, -3), (half, 3))):
        cv2.line(page, at(*start), at(*end), (0,), line)
    for right_mm in (-62, 62):
        cv2.arrowedLine(page, at(right_mm, -12), at(right_mm, 9), (0,), 2 * line, cv2.LINE_AA, tipLength=0.3)
    write("A", -85, 5, 11)
    write("B", 73, 5, 11)
    write(f"{RULER_MM} mm", -44, -3, 4)
    write("sortbin", 22, -3, 4)
    return page


def find_sheet(picture: np.ndarray) -> Sighting | None:
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    corners, numbers, _ = cv2.aruco.ArucoDetector(_MARKERS, settings).detectMarkers(picture)
    pairs = zip(() if numbers is None else numbers.ravel(), corners, strict=True)
    found = {int(number): each.reshape(4, 2) for number, each in pairs if number < _ROWS * _COLUMNS}
    if len(found) < 4:
        return None
    seen_px = np.concatenate(list(found.values())) + 0.5
    places_mm = np.column_stack([np.concatenate([_corners_mm(number) for number in found]), np.ones(len(seen_px))])
    right, down, cross = np.linalg.lstsq(places_mm, seen_px, rcond=None)[0]
    scales = np.hypot(*right), np.hypot(*down)
    warp_px = np.hypot(*(places_mm @ [right, down, cross] - seen_px).T)
    tilt = max(abs(scales[0] / scales[1] - 1), 4 * np.quantile(warp_px, 0.9) / np.ptp(seen_px, axis=0).max())
    turn = np.degrees(np.arctan(np.abs(down).min() / np.abs(down).max()))
    return Sighting(len(found), float(2 / sum(scales)), direction_of(*down), float(turn), float(tilt), cross, right)
