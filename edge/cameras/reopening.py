"""A camera that is opened again whenever it is missing or silent, without holding up its reader."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from edge.cameras.camera import Camera, Frame
from edge.errors import SortbinError
from edge.phrases import _, reason
from edge.rig import CameraSettings

log = logging.getLogger(__name__)


class ReopeningCamera:
    def __init__(
        self, open_camera: Callable[[CameraSettings], Camera], settings: CameraSettings, patience_s: float = 1.0
    ) -> None:
        self._open, self._settings, self._patience_s = open_camera, settings, patience_s
        self.period_ns, self._is_stale = settings.period_ns, False
        self._worker = ThreadPoolExecutor(1, "camera")
        self._opening: Future[Camera] | None = self._worker.submit(open_camera, settings)
        self._camera: Camera | None = None
        self._heard_s = time.monotonic()
        self.problem = ""  # why the last try failed

    def adjust(self, settings: CameraSettings) -> None:
        """Open it again, so that the new settings are checked as the first were."""
        self._is_stale |= settings != self._settings
        self._settings, self.period_ns = settings, settings.period_ns

    def read(self, timeout_s: float) -> Frame | None:
        if self._is_stale and not self._opening:
            self._reopen()
        if self._opening:
            if wait([self._opening], timeout_s).done:
                self._finish_opening(self._opening)
            return None
        if self._camera is None:
            time.sleep(timeout_s)
        elif frame := self._try_read(self._camera, timeout_s):
            self._heard_s, self.problem = time.monotonic(), ""
            return frame
        if time.monotonic() - self._heard_s > self._patience_s:
            if self._camera:
                log.warning("The camera is silent. Opening it again.")
            self._reopen()
        return None

    def _reopen(self) -> None:
        if self._camera:
            self._worker.submit(self._camera.close)
        self.problem = "" if self._is_stale else self.problem
        self._camera, self._is_stale, self._opening = None, False, self._worker.submit(self._open, self._settings)

    def close(self) -> None:
        self._worker.shutdown()
        if self._opening:
            self._finish_opening(self._opening)
        if self._camera:
            self._camera.close()

    def _try_read(self, camera: Camera, timeout_s: float) -> Frame | None:
        try:
            return camera.read(timeout_s)
        except (RuntimeError, OSError) as error:
            self.problem = _("The camera failed: {}.", error)
            time.sleep(timeout_s)
            return None

    def _finish_opening(self, opening: Future[Camera]) -> None:
        self._opening, self._heard_s = None, time.monotonic()
        if error := opening.exception():
            problem = reason(error) if isinstance(error, SortbinError) else _("The camera failed: {}.", error)
            if problem != self.problem:
                log.error(problem)
            self.problem = problem
        else:
            self._camera, self.problem = opening.result(), ""
