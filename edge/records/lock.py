"""Letting only one service use a state folder."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import SortbinError


@contextmanager
def sole_use_of(state: Path, patience_s: float = 0) -> Iterator[None]:
    import fcntl

    descriptor, until_s = os.open(state, os.O_RDONLY), time.monotonic() + patience_s
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:  # perhaps only for an instant, by is_in_use
                if time.monotonic() >= until_s:
                    raise SortbinError(f"Another sortbin is running with {state}. Stop it first.") from None
                time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)


def is_in_use(state: Path) -> bool:
    if sys.platform != "linux":
        return False
    try:
        with sole_use_of(state):
            return False
    except SortbinError:
        return True
