"""How fast a surface may move, from timing its inspection on drawn timber."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge.inference.sights import Discs, Tiles
from edge.inference.surface_model import Inspector
from edge.phrases import _
from edge.rig import Rig
from edge.surface.shift import shift_px, sketch_of
from edge.surface.strips import Strip, sampled
from edge.virtual.timber import draw_timber
from edge.vision.finder import as_frame

_CORE_SHARE = 0.5  # the rest is for the camera, and for busy moments
_STEP_SHARE = 0.4  # of the view in a frame, so that the frames either side of a lost one still overlap


@dataclass(frozen=True)
class SurfaceCapacity:
    us_per_frame: float
    us_per_strip: float
    most_mm_s: int
    limited_by: str

    def in_words(self, rig: Rig | None) -> list[str]:
        return [
            _(
                "Timed on simulated frames: {:.0f} us a frame, and {:.0f} us a strip.",
                self.us_per_frame,
                self.us_per_strip,
            ),
            _("The board may move at up to {} mm/s.", self.most_mm_s),
            _("The limit is {}.", self.limited_by),
        ]


def warm_surface_kernels() -> None:
    pixels = draw_timber(64, 64, np.random.default_rng(0))
    for sight in (Tiles(True), Discs((2, 2), (9, 9))):
        sight.look(Strip(as_frame(pixels), np.ones_like(sampled(pixels))))
    for picture in (pixels, pixels[::-1], as_frame(pixels), as_frame(pixels)[::-1]):
        shift_px(sketch_of(picture), sketch_of(picture), 0)


def _seconds(work: Callable[[], object]) -> float:
    times_s = []
    for _turn in range(9):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return float(np.median(times_s))


def measure_surface(inspector: Inspector, rig: Rig) -> SurfaceCapacity:
    camera, cameras = rig.camera, 1 + len(rig.side_camera)
    view = rig.belt.view((camera.width_px, camera.height_px))
    shape = (round(mm / view.mm_per_px) for mm in (view.length_mm, view.width_mm))
    timber = draw_timber(next(shape), next(shape), np.random.default_rng(0))
    board = (timber * (inspector.model.levels.board / np.median(timber[..., 1]))).clip(0, 255).astype(np.uint8)
    zoom, sketch = inspector.zoom_at(view.mm_per_px), sketch_of(board)
    strip = board[: round(inspector.model.strip_px / zoom)]
    frame_s = cameras * _seconds(lambda: shift_px(sketch, sketch_of(board), np.nan))
    strip_s = cameras * _seconds(lambda: inspector.judge(strip, zoom))
    limits = {
        _("the processor"): max(_CORE_SHARE - frame_s * camera.fps, 0) / strip_s * len(strip) * view.mm_per_px,
        _("the camera's frame rate"): view.length_mm * camera.fps * (1 if camera.line_scan else _STEP_SHARE),
    }
    limit = min(limits, key=lambda name: limits[name])
    return SurfaceCapacity(round(frame_s * 1e6, 1), round(strip_s * 1e6, 1), round(limits[limit]), limit)
