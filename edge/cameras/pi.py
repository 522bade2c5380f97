"""A Raspberry Pi camera, through picamera2. Frames are its own buffers, not copies."""

from contextlib import ExitStack
from typing import Any

from edge.cameras.camera import Frame
from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import CameraSettings

_GLOBAL_SHUTTERS = ("imx296", "ov9281")
_SETTLE_FRAMES = 20


class PiCamera:
    def __init__(self, settings: CameraSettings) -> None:
        self._settings, self.period_ns = settings, settings.period_ns
        self._held = ExitStack()  # the request whose buffer is on loan
        self._job = None
        try:
            from picamera2 import MappedArray, Picamera2
        except ImportError as error:
            raise SortbinError(_("picamera2 cannot be loaded ({}). Run the installer again.", error)) from None
        self._mapped = MappedArray
        try:
            self._camera = Picamera2(camera_num=settings.device)
        except (RuntimeError, IndexError):
            raise SortbinError(_("No Pi camera answers. Check its ribbon, and that nothing else uses it.")) from None
        try:
            self._configure()
            self._camera.start()
            self._confirm_lock()
        except BaseException:
            self.close()
            raise

    def read(self, timeout_s: float) -> Frame | None:
        self._held.close()
        # After a timeout the job stays queued. Starting another would leak a buffer, so wait on the same one.
        self._job = self._job or self._camera.capture_request(wait=False)
        try:
            request = self._camera.wait(self._job, timeout=timeout_s)
        except TimeoutError:
            return None
        self._job = None
        self._held.callback(request.release)
        self._metadata = request.get_metadata()
        pixels = self._held.enter_context(self._mapped(request, "main", write=False)).array
        # The stamp is the end of the first row's exposure. The middle row is read half a readout later.
        exposed_ns = self._metadata["SensorTimestamp"] - 500 * self._metadata["ExposureTime"] + self._readout_ns // 2
        return Frame(pixels, exposed_ns - round(self._settings.latency_ms * 1e6))

    def close(self) -> None:
        self._held.close()
        self._camera.cancel_all_and_flush()  # or stop would wait for ever behind an unfinished job
        self._camera.stop()
        self._camera.close()

    def _choose_mode(self) -> dict[str, Any]:
        """Return the fastest sensor mode that is large enough: it reads out soonest, and so skews least."""
        wanted, modes = self._settings, [mode for mode in self._camera.sensor_modes if "fps" in mode]
        large = [mode for mode in modes if mode["size"][0] >= wanted.width_px and mode["size"][1] >= wanted.height_px]
        if not (fast := [mode for mode in large if mode["fps"] >= 0.995 * wanted.fps]):
            offered = ", ".join(f"{mode['size'][0]}x{mode['size'][1]} at {mode['fps']:g}" for mode in modes)
            raise SortbinError(
                _(
                    "The camera cannot give {}x{} at {:g} frames a second. It offers {}. Change [camera] in the rig "
                    "file.",
                    wanted.width_px,
                    wanted.height_px,
                    wanted.fps,
                    offered,
                )
            )
        return max(fast, key=lambda mode: mode["fps"])

    def _configure(self) -> None:
        wanted, mode, period_us = self._settings, self._choose_mode(), round(self.period_ns / 1000)
        controls = {
            "ExposureTime": wanted.exposure_us,
            "AnalogueGain": wanted.gain,
            "ColourGains": (wanted.red_gain, wanted.blue_gain),
            "FrameDurationLimits": (period_us, period_us),
            "NoiseReductionMode": 0,  # on a Pi 5, any other blends frames
            "AfMode": 0,
            **({} if wanted.focus is None else {"LensPosition": wanted.focus}),
        }
        configuration = self._camera.create_video_configuration(
            main={"format": "RGB888", "size": (wanted.width_px, wanted.height_px)},  # which is B, G, R in memory
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
            controls={name: value for name, value in controls.items() if name in self._camera.camera_controls},
            display=None,
        )
        self._camera.configure(configuration)
        rolling = not self._camera.camera_properties.get("Model", "").startswith(_GLOBAL_SHUTTERS)
        self._readout_ns = round(1e9 / mode["fps"]) * rolling

    def _confirm_lock(self) -> None:
        """Controls take some frames to act, and a sensor may clamp them without a word."""
        wanted = self._settings
        for _try in range(_SETTLE_FRAMES):
            if self.read(2) is None:
                raise SortbinError(_("The Pi camera sends no frames. Check its ribbon."))
            exposure_us, gain = self._metadata["ExposureTime"], self._metadata["AnalogueGain"]
            colour = self._metadata.get("ColourGains", (wanted.red_gain, wanted.blue_gain))
            ratios = gain / wanted.gain, colour[0] / wanted.red_gain, colour[1] / wanted.blue_gain
            exposure_held = abs(exposure_us - wanted.exposure_us) <= 0.1 * wanted.exposure_us + 30  # a line's time
            if exposure_held and all(0.9 < ratio < 1.1 for ratio in ratios):
                return
        raise SortbinError(
            _(
                "The camera gives exposure {} us, gain {:.1f} and colour gains {:.1f} and {:.1f}, not the rig "
                "file's. Choose values that it can hold.",
                exposure_us,
                gain,
                colour[0],
                colour[1],
            )
        )
