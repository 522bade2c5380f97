"""Any GStreamer source, such as a Jetson's CSI camera. It runs in gst-launch, as pip's OpenCV has no GStreamer."""

import fcntl
import os
import shlex
import subprocess
import tempfile
from contextlib import suppress
from fractions import Fraction

import numpy as np

from edge.cameras.blocking import BlockingCamera
from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import CameraSettings

_START_S = 8


class GstreamerCamera(BlockingCamera):
    def __init__(self, settings: CameraSettings) -> None:
        width, height, rate = settings.width_px, settings.height_px, Fraction(settings.fps).limit_denominator(1001)
        self._size_px = width, height
        caps = f"video/x-raw,format=BGR,width={width},height={height},framerate={rate.numerator}/{rate.denominator}"
        reading, writing = os.pipe()  # not standard output, where NVIDIA's source prints
        with suppress(OSError):
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._pipe, self._log = os.fdopen(reading, "rb"), tempfile.TemporaryFile()  # noqa: SIM115 - until close
        sink = ["!", "videoconvert", "!", caps, "!", "fdsink", f"fd={writing}", "sync=false"]
        try:
            command = ["gst-launch-1.0", "-q", *shlex.split(settings.pipeline), *sink]
            self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=self._log, pass_fds=[writing])
        except (OSError, ValueError) as error:
            self._pipe.close()
            self._log.close()
            raise SortbinError(_("Cannot run the pipeline: {}. Check it, and gstreamer1.0-tools.", error)) from None
        finally:
            os.close(writing)
        super().__init__(settings)
        self._await_first_frame()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        super().close()
        self._pipe.close()
        self._log.close()

    def _await_first_frame(self) -> None:
        for _try in range(10 * _START_S):
            if self.read(0.1):
                return
            if self._process.poll() is not None:
                break
        self._log.seek(0)
        cause = self._log.readline().decode(errors="replace").strip() or "it said nothing"
        self.close()
        raise SortbinError(_("The GStreamer pipeline gives no frames ({}). Check [camera] in the rig file.", cause))

    def _grab(self) -> tuple[np.ndarray, None] | None:
        width, height = self._size_px
        rows = np.empty((height, (3 * width + 3) // 4 * 4), np.uint8)  # GStreamer pads each to four bytes
        whole = self._pipe.readinto(rows.data) == rows.size
        return (rows[:, : 3 * width].reshape(height, width, 3), None) if whole else None
