"""A camera whose reads may block for ever, behind a thread, so that its silence can be noticed."""

import queue
import threading
import time
from contextlib import suppress

import numpy as np

from edge.cameras.camera import Frame
from edge.rig import CameraSettings

_BACKLOG = 3  # frames; more are dropped, and show as a gap in the times


def steady_ns(last_ns: int, arrived_ns: int, period_ns: int) -> int:
    """Return when a frame would have arrived without jitter, which only ever delays."""
    due_ns = last_ns + max((arrived_ns - last_ns + period_ns // 4) // period_ns, 1) * period_ns
    return min(arrived_ns, due_ns + (arrived_ns - due_ns) // 16)


class BlockingCamera:
    def __init__(self, settings: CameraSettings) -> None:
        self.period_ns = settings.period_ns
        self._delay_ns = round(settings.latency_ms * 1e6) + 500 * settings.exposure_us
        self._frames: queue.Queue[Frame] = queue.Queue(_BACKLOG)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._pump, name="camera", daemon=True)
        self._thread.start()

    def read(self, timeout_s: float) -> Frame | None:
        try:
            return self._frames.get(timeout=timeout_s)
        except queue.Empty:
            return None

    def close(self) -> None:
        self._closing.set()
        self._thread.join(15)  # OpenCV gives up on a silent device after ten seconds

    def _grab(self) -> tuple[np.ndarray, int | None] | None:
        """Wait for a frame and the driver's time for it, if it has one. Return None when no more will come."""
        raise NotImplementedError

    def _pump(self) -> None:
        last_ns = None
        while not self._closing.is_set() and (grabbed := self._grab()):
            (pixels, stamp_ns), now_ns = grabbed, time.monotonic_ns()
            last_ns = stamp_ns or (now_ns if last_ns is None else steady_ns(last_ns, now_ns, self.period_ns))
            with suppress(queue.Full):
                self._frames.put_nowait(Frame(pixels, last_ns - self._delay_ns))
