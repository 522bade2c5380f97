"""Python's collector, held to the idle time between two frames."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def collected_by_hand() -> Iterator[Callable[[], None]]:
    """Yield a function to call once a frame's shots are sent. No collection starts at any other time."""
    gc.freeze()  # so that a collection never has to walk the libraries
    gc.disable()
    try:
        yield _collect_if_due
    finally:
        gc.enable()
        gc.unfreeze()


def _collect_if_due() -> None:
    (young, middle, old), limits = gc.get_count(), gc.get_threshold()
    if young > limits[0]:
        gc.collect(2 if old > limits[2] else int(middle > limits[1]))
