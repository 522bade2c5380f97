"""What the service needs of a camera."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from edge.rig import CameraSettings


class Frame(NamedTuple):
    pixels: np.ndarray  # BGR; valid until the next frame is taken
    exposed_ns: int  # the middle of the exposure
    sides: tuple["Frame | None", ...] = ()  # what each side camera has taken since the last


def frame_of(pictures: np.ndarray, exposed_ns: int) -> Frame:
    """Return one frame from every camera's picture, all taken at once."""
    return Frame(pictures[0], exposed_ns, tuple(Frame(each, exposed_ns) for each in pictures[1:]))


class Camera(Protocol):
    @property
    def period_ns(self) -> int: ...

    def read(self, timeout_s: float) -> Frame | None:
        """Return the next frame, or None if none comes in time."""

    def close(self) -> None: ...


class LiveCamera(Camera, Protocol):
    """One that outlasts its own failures."""

    @property
    def problem(self) -> str:
        """Why it gives no frames, if that is known."""

    def adjust(self, settings: CameraSettings) -> None:
        """Use other settings. Frames that were exposed after this call have them."""


def frames_of(camera: Camera, patience_s: float = 60) -> Iterator[Frame]:
    """Yield frames until the camera is silent."""
    return iter(lambda: camera.read(patience_s), None)
