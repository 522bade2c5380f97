"""A scene: the virtual rig's true geometry and optics. The sorter never sees it. The defaults are the reference."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from calibration.geometry import View
from edge.rig import REFERENCE, Belt, Outlet, Rig
from edge.settings import Settings, read_toml
from edge.virtual import timber
from edge.virtual.drawn import BELT_BGR
from edge.virtual.travel import Travel

Level = Annotated[int, Meta(ge=0, le=255)]
Gain = Annotated[float, Meta(ge=0, le=4)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0, le=10)]  # shares a minute
Shift = Annotated[float, Meta(ge=-20, le=20)]
Count = Annotated[int, Meta(ge=0, le=50)]
Milliseconds = Annotated[float, Meta(ge=0, le=1000)]


class Optics(Settings, frozen=True):
    width_px: Annotated[int, Meta(ge=64, le=2048)] = 640
    height_px: Annotated[int, Meta(ge=64, le=2048)] = 480
    fps: Annotated[float, Meta(ge=1, le=1000)] = 120.0
    exposure_us: Annotated[float, Meta(ge=0, le=20_000)] = 250.0  # sets the motion blur
    light: Gain = 1.0  # of the lamp, against what the rig file's exposure suits
    fade_per_min: Rate = 0.0  # of that light
    flicker: Share = 0.0  # at 100 Hz
    blur_px: Annotated[float, Meta(ge=0, le=20)] = 0.0  # standard deviation, with the lens's focus setting at 0
    shift_along_mm: Shift = 0.0  # of the camera, from where the outlets are measured
    shift_across_mm: Shift = 0.0
    noise: Annotated[float, Meta(ge=0, le=30)] = 2.0  # standard deviation, in levels
    vignetting: Share = 0.15  # of the light that is lost in the corners
    cast_rgb: tuple[Gain, Gain, Gain] = (1.03, 1.0, 0.96)
    belt_rgb: tuple[Level, Level, Level] = BELT_BGR[::-1]
    latency_ms: Milliseconds = 9.0  # from mid-exposure to delivery
    jitter_ms: Milliseconds = 2.0  # at most this much more
    loss: Annotated[float, Meta(ge=0, le=0.9)] = 0.0  # share of frames never delivered


class Feed(Settings, frozen=True):
    speed_mm_s: Annotated[float, Meta(ge=10, le=20_000)] = 1500.0  # as objects come into view
    speed_spread: Annotated[float, Meta(ge=0, le=0.2)] = 0.02  # standard deviation between objects
    acceleration_mm_s2: Annotated[float, Meta(ge=0, le=20_000)] = 0.0  # of a chute
    size_mm: Annotated[float, Meta(ge=0.1, le=500)] = 15.0  # diameter of the circle of equal area
    reject_share: Share = 0.2
    width_mm: Annotated[float, Meta(gt=0, le=10_000)] | None = None  # between the side guides; by default, the view's
    cup_mm: Annotated[float, Meta(gt=0, le=5000)] | None = None  # objects ride in single file, in cups so far apart
    rolling: bool = False
    touching: Share = 0.0  # of objects, which come in twos and threes
    bouncing: Share = 0.0  # of objects, which change speed and course once, before the middle of the view
    mm_per_pulse: Annotated[float, Meta(ge=0.1, le=1000)] | None = None  # of the encoder; by default, the rig file's
    variety: Literal["red", "yellow"] = "red"


class Dirt(Settings, frozen=True):
    stains: Share = 0.0  # of the belt
    stains_per_min: Rate = 0.0
    seam_mm: Annotated[float, Meta(ge=0, le=50)] = 0.0
    loop_mm: Annotated[float, Meta(gt=0, le=100_000)] = 2000.0
    moving: bool = True  # false for a chute
    glare: Count = 0
    drops: Count = 0
    stuck: Count = 0


class Board(Settings, frozen=True):
    gap_mm: Annotated[float, Meta(ge=0, le=100_000)] = 100.0  # between boards
    conveyor_rgb: tuple[Level, Level, Level] = timber.BELT_BGR[::-1]
    stripes: Share = 0.0  # of frames, which have a black capture stripe
    cameras_mm: Annotated[tuple[float, ...], Meta(max_length=3)] = ()  # how far across each side camera is


class Mishap(Settings, frozen=True):
    kind: Literal["camera-silent", "camera-slow", "lamp-dark", "lens-blocked", "no-air", "button-pressed", "belt-stops"]
    at_s: Annotated[float, Meta(ge=0, le=1e6)]  # from the rig's first frame
    for_s: Annotated[float, Meta(gt=0, le=1e6)] = 1e6


class Scene(Settings, frozen=True):
    belt: Belt = REFERENCE.belt
    outlet: Annotated[tuple[Outlet, ...], Meta(min_length=1)] = REFERENCE.outlet
    camera: Optics = Optics()
    feed: Feed = Feed()
    dirt: Dirt = Dirt()
    board: Board = Board()
    mishap: tuple[Mishap, ...] = ()

    def __post_init__(self) -> None:
        if not 4 <= self.size_px <= min(self.camera.width_px, self.camera.height_px) / 2.5:
            raise ValueError(f"objects would be {self.size_px:.0f} pixels wide. Change size_mm or mm_per_px")
        stops = sorted(self.travel(0).pauses)
        if any(later[0] < earlier[1] for earlier, later in pairwise(stops)):
            raise ValueError("two belt-stops overlap. Make them one")

    @property
    def view(self) -> View:
        return self.belt.view((self.camera.width_px, self.camera.height_px))

    def travel(self, first_ns: int) -> Travel:
        stops = ((each.at_s, each.at_s + each.for_s) for each in self.mishap if each.kind == "belt-stops")
        return Travel(first_ns, tuple((round(stop_s * 1e9), round(go_s * 1e9)) for stop_s, go_s in stops))

    def to_image(self, along_mm: float, across_mm: float) -> tuple[float, float]:
        return self.view.to_image(along_mm - self.camera.shift_along_mm, across_mm - self.camera.shift_across_mm)

    def to_belt(self, x_px: float, y_px: float) -> tuple[float, float]:
        along_mm, across_mm = self.view.to_belt(x_px, y_px)
        return along_mm + self.camera.shift_along_mm, across_mm + self.camera.shift_across_mm

    @property
    def size_px(self) -> float:
        return self.feed.size_mm / self.belt.mm_per_px

    @property
    def period_ns(self) -> int:
        return round(1e9 / self.camera.fps)


def load_scene(path: Path | None) -> Scene:
    return Scene() if path is None else read_toml(path, Scene, "scene file")


def board_scene(rig: Rig, width_px: int) -> Scene:
    """Return the scene for boards where none is given: as the rig file says, at 1 m/s, and so many pixels across."""
    across_px = min(max(width_px, 128), 2048)
    size = (across_px, 480) if rig.belt.direction in ("down", "up") else (480, across_px)
    feed = Feed(speed_mm_s=1000.0, size_mm=min(48 * rig.belt.mm_per_px, 500))
    board = Board(cameras_mm=tuple(each.across_mm for each in rig.side_camera))
    return Scene(rig.belt, rig.outlet, Optics(*size, fps=60.0), feed, board=board)
