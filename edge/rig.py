"""The rig file: what the sorter believes about its machine."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from calibration.geometry import Direction, View
from edge.files import Settings, read_toml
from edge.valves.timetable import Limit

Pin = Annotated[int, Meta(ge=0, le=27)]


class Belt(Settings, frozen=True):
    direction: Direction
    mm_per_px: Annotated[float, Meta(ge=0.001, le=100)]

    def view(self, size_px: tuple[int, int]) -> View:
        return View(self.direction, self.mm_per_px, *size_px)


class Outlet(Settings, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    distance_mm: Annotated[float, Meta(gt=0, le=20_000)]
    first_nozzle_mm: Annotated[float, Meta(ge=-5000, le=5000)]
    pitch_mm: Annotated[float, Meta(gt=0, le=5000)]
    pins: Annotated[tuple[Pin, ...], Meta(min_length=1)]
    valve_delay_ms: Annotated[float, Meta(ge=0, le=2000)]
    classes: tuple[str, ...] | None = None
    min_pulse_ms: Annotated[float, Meta(gt=0, le=10_000)] = 1.0
    max_on_ms: Annotated[float, Meta(gt=0, le=10_000)] = 500.0
    max_duty: Annotated[float, Meta(gt=0, le=0.95)] = 0.6

    def __post_init__(self) -> None:
        if self.min_pulse_ms > self.max_on_ms:
            raise ValueError(f"min_pulse_ms is more than max_on_ms, which is {self.max_on_ms:g}")


class Rig(Settings, frozen=True):
    belt: Belt
    outlet: Annotated[tuple[Outlet, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        refuse_repeats("pin", [pin for outlet in self.outlet for pin in outlet.pins])
        refuse_repeats("outlet name", [outlet.name for outlet in self.outlet])
        refuse_repeats("class", [name.casefold() for outlet in self.outlet for name in outlet.classes or ()])

    @property
    def limits(self) -> dict[int, Limit]:
        return {pin: Limit(round(each.max_on_ms * 1e6), each.max_duty) for each in self.outlet for pin in each.pins}


def refuse_repeats(what: str, values: list[int] | list[str]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"the {what} {value!r} is used {count} times, and may be used once")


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


def load_rig(path: Path) -> Rig:
    return read_toml(path, Rig, "rig file")
