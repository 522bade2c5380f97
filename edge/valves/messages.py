"""What passes between the sorter and the valve process."""

import pkgutil
import struct
from typing import TYPE_CHECKING

import msgspec

from edge.valves.timetable import Limit, Misses, Pulses

if TYPE_CHECKING:
    from edge.valves.pins import Pins  # gpiozero is for the valve process

ORDER = struct.Struct("<qqqq")  # what, pin, and then: on_ns and off_ns of a shot, or the level to set
HEARTBEAT, SHOT, SET, HALT = range(4)


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    """The valve process's one argument, as JSON."""

    limits: dict[int, Limit]  # of the valves
    feeder: int | None = None
    alarm: int | None = None
    steady: tuple[int, ...] = ()  # all outputs that are not valves
    switches: tuple[int, ...] = ()
    encoder: int | None = None
    pins: str = "edge.valves.pins:board_pins"  # called with the outputs, the inputs and `options`
    options: dict[str, int | str] = {}
    heartbeat_ns: int = 500_000_000  # a longer silence means that the other side has hung

    def open_pins(self) -> "Pins":
        return pkgutil.resolve_name(self.pins)([*self.limits, *self.steady], self.switches, **self.options)


class Report(msgspec.Struct, frozen=True):
    """One line of JSON from the valve process."""

    misses: Misses
    closed_switches: tuple[int, ...]
    tripped: bool
    real_time_priority: bool
    edges: int
    p99_lag_us: int  # of edges behind their deadlines
    worst_lag_us: int
    pulses: Pulses
