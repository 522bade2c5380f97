"""A machine with no camera and no pins, so that the console can be used to mend a bin that cannot run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from edge.cameras.camera import Frame, LiveCamera
from edge.rig import CameraSettings
from edge.valves.ideal import IdealValves
from edge.valves.outputs import Outputs


class _NoCamera:
    period_ns, problem = 1, ""

    def read(self, timeout_s: float) -> Frame | None:
        time.sleep(timeout_s)
        return None

    def adjust(self, settings: CameraSettings) -> None:
        pass

    def close(self) -> None:
        pass


@contextmanager
def unplugged() -> Iterator[tuple[LiveCamera, Outputs]]:
    yield _NoCamera(), IdealValves({}, time.monotonic_ns, lambda pin, level, due_ns: None)
