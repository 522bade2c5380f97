"""Time is integer nanoseconds. A clock is any function that gives it: on a board, `time.monotonic_ns`."""

from collections.abc import Callable

Clock = Callable[[], int]


class VirtualClock:
    """Stands still until its owner moves it."""

    def __init__(self) -> None:
        self.now_ns = 0

    def __call__(self) -> int:
        return self.now_ns
