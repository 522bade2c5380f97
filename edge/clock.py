"""Time is integer nanoseconds. A clock is any function that gives it: on a board, `time.monotonic_ns`."""

from collections.abc import Callable

Clock = Callable[[], int]

SECOND_NS = 1_000_000_000
FAR_FUTURE_NS = 1 << 62


class VirtualClock:
    """Stands still until its owner moves it."""

    def __init__(self) -> None:
        self.now_ns = 0

    def __call__(self) -> int:
        return self.now_ns
