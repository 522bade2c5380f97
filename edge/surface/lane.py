"""One camera's part of a moving surface, which it cuts into strips so that each stretch is judged once.

A place on the board is (across, run) in millimetres. Run is how far the line had moved when that place passed the
first camera's centre, so it rises upstream.
"""

import math

import numpy as np

from calibration.geometry import View
from edge.rig import CameraSettings
from edge.surface.shift import band_columns, moving_bands, shift_px, sketch_of
from edge.surface.strips import Levels

_KEY_SHARE = 0.2  # of the view: frames are matched with one key frame until it has moved so far, so errors add less
_BLIND_RIM_PX = 4
_SLIVER_PX = 4
_HIDDEN_MM, _HIDDEN_BANDS = 600, 3


class Lane:
    def __init__(self, view: View, camera: CameraSettings, along_mm: float = 0, across_mm: float = 0) -> None:
        self.view, self._along_mm, self.left_mm = view, along_mm, across_mm - view.width_mm / 2
        self.rows = view.height_px if view.vertical else view.width_px
        blind = np.zeros((view.height_px, view.width_px), np.uint8)
        for x0, y0, x1, y1 in camera.blind_px:
            blind[max(y0 - _BLIND_RIM_PX, 0) : y1 + _BLIND_RIM_PX, max(x0 - _BLIND_RIM_PX, 0) : x1 + _BLIND_RIM_PX] = (
                255
            )
        self.blind = np.ascontiguousarray(self.upright(blind)) if blind.any() else None
        self._columns = band_columns(self.upright(blind).shape[1])
        self._watched, self._hidden_mm = (
            ~self.upright(blind)[:, self._columns].any(axis=0),
            np.zeros(len(self._columns)),
        )
        self.sees_board, self.lost_strips = False, 0
        self._done_mm, self._entries = -math.inf, dict[int, int]()
        self.usable_ns: int | None = None  # when a frame last had no stripes
        self._key: tuple[np.ndarray, float, int] | None = None  # a sketch, its shift so far, and when that was

    @property
    def is_hidden(self) -> bool:
        """Something in view passes for board, and has long stood still while the rest moved."""
        return bool(np.count_nonzero(self._hidden_mm > _HIDDEN_MM) >= _HIDDEN_BANDS)

    def upright(self, picture: np.ndarray) -> np.ndarray:
        return (picture if self.view.vertical else picture.swapaxes(0, 1))[:: self.view.sign]

    def top_mm(self, place_mm: float) -> float:
        """Return the run of the upstream edge of the view, when the line has moved so far."""
        return place_mm - self._along_mm + self.view.length_mm / 2

    def speed_mm_s(self, picture: np.ndarray, exposed_ns: int, expected_mm_s: float, levels: Levels) -> float:
        """Return the surface's speed since the last picture, or NaN if the two do not match."""
        sketch, last = sketch_of(picture), self._key
        self._key = sketch, 0.0, exposed_ns
        if last is None or exposed_ns <= last[2]:
            return math.nan
        key, before_px, per_px = last[0], last[1], self.view.mm_per_px * 1e9 / (exposed_ns - last[2])
        shift = shift_px(key, sketch, before_px + expected_mm_s / per_px)
        if (moving := moving_bands(key, sketch, shift)) is not None:
            is_board = levels.are_board(picture[:: self.rows // 8, self._columns, 1]).all(axis=0) & self._watched
            self._hidden_mm += is_board * (shift - before_px) * self.view.mm_per_px
            self._hidden_mm[moving] = 0
        if abs(shift) + 2 * abs(shift - before_px) < _KEY_SHARE * self.rows:
            self._key = key, shift, exposed_ns
        return (shift - before_px) * per_px

    def new_strips(self, place_mm: float, strip_px: int, step_mm: float) -> list[int]:
        """Return the tops of the strips that have come into view. The next frame will be `step_mm` further on."""
        top_mm, scale = self.top_mm(place_mm), self.view.mm_per_px
        fresh = (top_mm - self._done_mm) / scale
        if self.sees_board and math.isfinite(fresh):
            self.lost_strips += max(math.ceil((abs(fresh) - self.rows - _SLIVER_PX) / strip_px), 0)
        fresh, tops = min(fresh, self.rows) if fresh > -self.rows - _SLIVER_PX else self.rows, []
        while round(fresh) >= strip_px + self._entry(strip_px):
            fresh -= strip_px
            tops.append(max(round(fresh), 0))
        if fresh > _SLIVER_PX and fresh + 2 * step_mm / scale > self.rows:  # or one lost frame would lose it
            fresh, tops = 0, [*tops, *range(max(round(fresh) - strip_px, 0), 0, -strip_px), 0]
        self._done_mm = top_mm - fresh * scale
        return tops

    def _entry(self, strip_px: int) -> int:
        """Return the row at which strips are judged: the first from which blind spots hide the fewest lanes."""
        if (blind := self.blind) is not None and strip_px not in self._entries:
            band = 3 * strip_px // 2
            tops = range(0, max(self.rows - band, 0) + 1, 8)
            self._entries[strip_px] = min(tops, key=lambda top: np.count_nonzero(blind[top : top + band].any(axis=0)))
        return self._entries.get(strip_px, 0)

    def forget(self) -> None:
        self._key, self.usable_ns, self._hidden_mm[:] = None, None, 0
