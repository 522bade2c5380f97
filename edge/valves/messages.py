"""What passes between the sorter and the valve process."""

import struct

import msgspec

from edge.valves.timetable import Limit, Misses

SHOT = struct.Struct("<qqq")  # pin, on_ns, off_ns
HEARTBEAT = (-1, 0, 0)


class Setup(msgspec.Struct, frozen=True):
    """The valve process's one argument, as JSON."""

    pins: str  # "module:function", called with the output pins and `options`, that opens the pins
    options: dict[str, int | str]
    limits: dict[int, Limit]
    heartbeat_ns: int = 500_000_000  # a longer silence means that the sorter has hung


class Report(msgspec.Struct, frozen=True):
    """One line of JSON from the valve process."""

    misses: Misses
    real_time_priority: bool
    edges: int
    p99_lag_us: int  # of edges behind their deadlines
    worst_lag_us: int
