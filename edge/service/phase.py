"""The bin's states."""

from enum import Enum, auto


class Phase(Enum):
    STOPPED = auto()
    STARTING = auto()
    SORTING = auto()
    CLEARING = auto()
    FAULT = auto()
