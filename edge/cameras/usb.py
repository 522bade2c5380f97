"""A USB camera, through OpenCV's V4L2 back end."""

import time

import cv2
import numpy as np

from edge.cameras.blocking import BlockingCamera
from edge.clock import SECOND_NS
from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import CameraSettings

_MANUAL = 1  # V4L2_EXPOSURE_MANUAL
_UNIT_US = 100  # of V4L2's absolute exposure
_SETTLE_FRAMES = 10


class UsbCamera(BlockingCamera):
    def __init__(self, settings: CameraSettings) -> None:
        self._device = cv2.VideoCapture(settings.device, cv2.CAP_V4L2)
        try:
            self._set_mode(settings)
            self._lock_exposure(max(round(settings.exposure_us / _UNIT_US), 1))
            if settings.focus is not None:
                self._device.set(cv2.CAP_PROP_FOCUS, settings.focus)
        except SortbinError:
            self._device.release()
            raise
        super().__init__(settings)

    def close(self) -> None:
        super().close()
        self._device.release()

    def _grab(self) -> tuple[np.ndarray, int | None] | None:
        came, pixels = self._device.read()
        stamp_ns = round(self._device.get(cv2.CAP_PROP_POS_MSEC) * 1e6)  # most drivers use CLOCK_MONOTONIC
        return (pixels, stamp_ns if 0 <= time.monotonic_ns() - stamp_ns < SECOND_NS else None) if came else None

    def _set_mode(self, settings: CameraSettings) -> None:
        if not self._device.isOpened():
            raise SortbinError(_("No USB camera answers at /dev/video{}. Check its cable.", settings.device))
        keys = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS
        wanted = settings.width_px, settings.height_px, settings.fps
        for pixel_format in ("YUYV", "MJPG"):  # compressed only where the cable is too slow otherwise
            self._device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*pixel_format))
            for key, value in zip(keys, wanted, strict=True):
                self._device.set(key, value)
            given = [self._device.get(key) for key in keys]
            if np.allclose(given, wanted, rtol=0.01):
                return
        raise SortbinError(
            _(
                "The USB camera gives {:g}x{:g} at {:g} frames a second, not {}x{} at {:g}. "
                "Change [camera] in the rig file.",
                *given,
                *wanted,
            )
        )

    def _lock_exposure(self, units: int) -> None:
        """Many webcams accept the setting and ignore it, so believe only the frames."""
        self._device.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL)
        self._device.set(cv2.CAP_PROP_AUTO_WB, 0)
        self._device.set(cv2.CAP_PROP_AUTOFOCUS, 0)
        first, doubled, again = (self._brightness_at(units * factor) for factor in (1, 2, 1))
        if not 3 < first < 235:
            raise SortbinError(
                _("The picture is too {}. Check the lamp and exposure_us.", _("dark") if first < 9 else _("bright"))
            )
        if doubled < 1.07 * first or abs(again - first) > 0.04 * first + 1:
            raise SortbinError(
                _(
                    "The USB camera does not hold the exposure that it is given, so colours would drift. Try a "
                    "longer exposure_us, or another camera."
                )
            )

    def _brightness_at(self, units: int) -> float:
        self._device.set(cv2.CAP_PROP_EXPOSURE, units)
        for _try in range(_SETTLE_FRAMES):
            if not (grabbed := self._grab()):
                raise SortbinError(_("The USB camera sends no frames. Check its cable."))
        return float(np.median(grabbed[0][::8, ::8])) if grabbed else 0
