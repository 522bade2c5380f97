"""What the service needs of a camera."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np


class Frame(NamedTuple):
    pixels: np.ndarray  # BGR; valid until the next frame is taken
    exposed_ns: int  # the middle of the exposure


class Camera(Protocol):
    @property
    def period_ns(self) -> int: ...

    def read(self, timeout_s: float) -> Frame | None:
        """Return the next frame, or None if none comes in time."""

    def close(self) -> None: ...


def frames_of(camera: Camera, patience_s: float = 60) -> Iterator[Frame]:
    """Yield frames until the camera is silent."""
    return iter(lambda: camera.read(patience_s), None)
