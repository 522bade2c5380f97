"""What the service needs of the pins, beyond timed shots."""

from collections.abc import Collection
from typing import Protocol

from edge.errors import SortbinError
from edge.valves.timetable import Valves


class ValvesDeadError(SortbinError):
    def __init__(self) -> None:
        super().__init__("The valve process has stopped, so nothing is being sorted. Start sortbin again.")


class Outputs(Valves, Protocol):
    @property
    def closed_switches(self) -> Collection[int]:
        """The input pins that are held to ground."""

    @property
    def tripped(self) -> bool:
        """The heartbeat was missed, so all is off and stays off until `halt`."""

    def set(self, pin: int, level: bool) -> None: ...

    def halt(self) -> None:
        """Forget every shot, close every valve and stop the feeder."""

    def close(self) -> None: ...
