"""The rig file: what the sorter believes about its machine."""

import math
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, structs

from calibration.geometry import Direction, View
from edge.cameras.kinds import KINDS
from edge.phrases import _
from edge.settings import Settings, read_toml
from edge.valves.timetable import Limit

Pin = Annotated[int, Meta(ge=0, le=27)]
Edge = Annotated[int, Meta(ge=0, le=8192)]

RIG_FILE = _("rig file")


class Belt(Settings, frozen=True):
    direction: Direction
    mm_per_px: Annotated[float, Meta(ge=0.001, le=100)]
    size_offset_mm: Annotated[float, Meta(ge=-500, le=500)] = 0.0

    def view(self, size_px: tuple[int, int]) -> View:
        return View(self.direction, self.mm_per_px, *size_px)


class Outlet(Settings, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    distance_mm: Annotated[float, Meta(gt=0, le=20_000)]
    first_nozzle_mm: Annotated[float, Meta(ge=-5000, le=5000)] = math.nan
    pitch_mm: Annotated[float, Meta(gt=0, le=5000)] = math.nan
    pins: Annotated[tuple[Pin, ...], Meta(min_length=1)]
    valve_delay_ms: Annotated[float, Meta(ge=0, le=2000)]
    classes: tuple[str, ...] | None = None
    min_pulse_ms: Annotated[float, Meta(gt=0, le=10_000)] = 1.0
    max_on_ms: Annotated[float, Meta(gt=0, le=10_000)] = 500.0
    max_duty: Annotated[float, Meta(gt=0, le=0.95)] = 0.6

    def __post_init__(self) -> None:
        for key, whole_belt in (("first_nozzle_mm", 0.0), ("pitch_mm", 5000.0)):
            if math.isnan(getattr(self, key)):
                if len(self.pins) > 1:
                    raise ValueError(_("the key '{}' is missing, which only an outlet with one pin may leave out", key))
                structs.force_setattr(self, key, whole_belt)
        if self.min_pulse_ms > self.max_on_ms:
            raise ValueError(_("min_pulse_ms is more than max_on_ms, which is {:g}", self.max_on_ms))


class CameraSettings(Settings, frozen=True):
    kind: Literal[*KINDS] = "picamera2"  # type: ignore[valid-type]
    device: Annotated[int, Meta(ge=0, le=63)] = 0
    width_px: Annotated[int, Meta(ge=64, le=4096)] = 640
    height_px: Annotated[int, Meta(ge=64, le=4096)] = 480
    fps: Annotated[float, Meta(ge=5, le=1000)] = 60.0
    exposure_us: Annotated[int, Meta(ge=10, le=100_000)] = 300
    gain: Annotated[float, Meta(ge=1, le=32)] = 4.0
    red_gain: Annotated[float, Meta(ge=0.1, le=8)] = 1.8
    blue_gain: Annotated[float, Meta(ge=0.1, le=8)] = 1.6
    focus: Annotated[float, Meta(ge=0, le=1023)] | None = None  # of a lens with a motor
    pipeline: str = ""
    latency_ms: Annotated[float, Meta(ge=0, le=500)] = 0.0
    line_scan: bool = False  # of a surface: each frame begins where the last one ended
    blind_px: Annotated[tuple[tuple[Edge, Edge, Edge, Edge], ...], Meta(max_length=32)] = ()  # of a surface too

    def __post_init__(self) -> None:
        if any(x0 >= x1 or y0 >= y1 for x0, y0, x1, y1 in self.blind_px):
            raise ValueError(_("write each of blind_px as [left, top, right, bottom]"))
        if self.exposure_us * self.fps > 1e6:
            raise ValueError(_("exposure_us is longer than a frame"))
        if bool(self.pipeline) != (self.kind == "gstreamer"):
            raise ValueError(_('kind = "gstreamer" and a pipeline go together'))

    @property
    def period_ns(self) -> int:
        return round(1e9 / self.fps)


class SideCamera(CameraSettings, frozen=True, kw_only=True):
    direction: Direction
    mm_per_px: Annotated[float, Meta(ge=0.001, le=100)]
    size_offset_mm: Annotated[float, Meta(ge=-500, le=500)] = 0.0
    along_mm: Annotated[float, Meta(ge=-1000, le=1000)] = 0.0  # of its image centre, downstream of the first camera's
    across_mm: Annotated[float, Meta(ge=-5000, le=5000)] = 0.0  # and beside it, over a surface

    @property
    def belt(self) -> Belt:
        return Belt(self.direction, self.mm_per_px)


class Control(Settings, frozen=True):
    feeder_pin: Pin | Literal["none"] | None = None
    alarm_pin: Pin | None = None
    lamp_pin: Pin | None = None
    button_pin: Pin | None = None
    pressure_pin: Pin | None = None
    clear_s: Annotated[float, Meta(ge=0.1, le=120)] = 2.0
    auto_start: bool = False
    encoder_pin: Pin | None = None
    mm_per_pulse: Annotated[float, Meta(ge=0.1, le=1000)] | None = None

    def __post_init__(self) -> None:
        if self.encoder_pin is not None and self.mm_per_pulse is None:
            raise ValueError(_("an encoder_pin needs mm_per_pulse"))

    @property
    def pins(self) -> list[int]:
        return [*self.outputs, *self.inputs, *([] if self.encoder_pin is None else [self.encoder_pin])]

    @property
    def feeder(self) -> int | None:
        return None if self.feeder_pin == "none" else self.feeder_pin

    @property
    def outputs(self) -> list[int]:
        return [pin for pin in (self.feeder, self.alarm_pin, self.lamp_pin) if pin is not None]

    @property
    def inputs(self) -> list[int]:
        return [pin for pin in (self.button_pin, self.pressure_pin) if pin is not None]


class Rig(Settings, frozen=True):
    belt: Belt
    outlet: Annotated[tuple[Outlet, ...], Meta(min_length=1)]
    camera: CameraSettings = CameraSettings()
    control: Control = Control()
    side_camera: Annotated[tuple[SideCamera, ...], Meta(max_length=3)] = ()

    def __post_init__(self) -> None:
        valves = [pin for outlet in self.outlet for pin in outlet.pins]
        refuse_repeats(_("pin"), valves + self.control.pins)
        cameras = [each.pipeline or f"{each.kind} {each.device}" for each in (self.camera, *self.side_camera)]
        refuse_repeats(_("camera"), cameras)
        refuse_repeats(_("outlet name"), [outlet.name for outlet in self.outlet])
        refuse_repeats(_("class"), [name.casefold() for outlet in self.outlet for name in outlet.classes or ()])

    @property
    def limits(self) -> dict[int, Limit]:
        return {pin: Limit(round(each.max_on_ms * 1e6), each.max_duty) for each in self.outlet for pin in each.pins}


def refuse_repeats(what: str, values: list[int] | list[str]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(_("the {} {!r} is used {} times, and may be used once", what, value, count))


REFERENCE = Rig(
    belt=Belt(direction="down", mm_per_px=0.3125),
    outlet=(
        Outlet(
            name="reject",
            distance_mm=150,
            first_nozzle_mm=-93.75,
            pitch_mm=12.5,
            pins=(9, 10, 11, 12, 13, *range(16, 27)),
            valve_delay_ms=2.0,
        ),
    ),
)


BOARD_REFERENCE = Rig(REFERENCE.belt, (Outlet(name="marker", distance_mm=300, pins=(9,), valve_delay_ms=2.0),))


def load_rig(path: Path) -> Rig:
    return read_toml(path, Rig, RIG_FILE)
