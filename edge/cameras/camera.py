"""What the loop needs of a camera."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np


class Frame(NamedTuple):
    pixels: np.ndarray  # BGR; valid until the next frame is taken
    exposed_ns: int  # the middle of the exposure


class Camera(Protocol):
    @property
    def period_ns(self) -> int: ...

    def __iter__(self) -> Iterator[Frame]: ...
