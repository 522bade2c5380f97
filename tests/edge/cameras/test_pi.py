"""Against picamera2's real signatures, and its real Job and MappedArray, over a scripted sensor."""

from concurrent.futures import Future
from types import SimpleNamespace
from unittest.mock import create_autospec

import numpy as np
import pytest

from edge import SortbinError
from edge.cameras.pi import PiCamera
from edge.rig import CameraSettings
from tests.hardware import real

SYSTEM = "libcamera kms pykms piexif simplejpeg pidng pidng.camdefs pidng.core PIL videodev2 prctl av libarchive"
SYSTEM += " jsonschema OpenEXR Imath tqdm"
SETTINGS = CameraSettings(width_px=600, height_px=480, fps=120, exposure_us=300)
MODES = [{"size": (1640, 1232), "fps": 41.9, "bit_depth": 10}, {"size": (640, 480), "fps": 200, "bit_depth": 8}]


class Sensor:
    def __init__(self, library):
        self.library, self.buffer = library, np.zeros(480 * 1920, np.uint8)  # padded to a width of 640
        self.requests, self.silent, self.settling, self.exposure_us = [], False, 8, 296
        self.camera = camera = create_autospec(library.Picamera2, instance=True)
        camera.sensor_modes, camera.camera_properties = MODES, {"Model": "imx219"}
        names = "ExposureTime AnalogueGain ColourGains FrameDurationLimits NoiseReductionMode"
        camera.camera_controls = dict.fromkeys(names.split())
        camera.capture_request.side_effect = lambda wait: Future()
        camera.wait.side_effect = self._wait

    def _wait(self, job, timeout):
        if self.silent:
            return job.result(timeout=0)
        request = create_autospec(self.library.CompletedRequest, instance=True)
        request.get_metadata.return_value = {
            "SensorTimestamp": 10**9,
            "ExposureTime": 20_000 if len(self.requests) < self.settling else self.exposure_us,
            "AnalogueGain": 4.0,
            "ColourGains": (1.8, 1.6),
        }
        request.config = {"main": {"format": "RGB888", "size": (600, 480), "stride": 1920}}
        request.stream_map, request.request = {"main": 0}, SimpleNamespace(buffers=[0])
        allocator = SimpleNamespace(sync=lambda *_: memoryview(self.buffer))
        request.picam2 = SimpleNamespace(allocator=allocator, helpers=self.library.request.Helpers(None))
        self.requests.append(request)
        return request


@pytest.fixture
def sensor(monkeypatch):
    library = real(monkeypatch, "picamera2", SYSTEM.split())
    sensor = Sensor(library)
    monkeypatch.setattr(library, "Picamera2", create_autospec(library.Picamera2, return_value=sensor.camera))
    return sensor


def test_it_asks_for_bgr_a_fast_mode_and_only_controls_that_exist(sensor):
    PiCamera(SETTINGS)
    asked = sensor.camera.create_video_configuration.call_args.kwargs
    assert (asked["main"]["format"], asked["sensor"]) == ("RGB888", {"output_size": (640, 480), "bit_depth": 8})
    locks = {"ExposureTime": 300, "AnalogueGain": 4, "ColourGains": (1.8, 1.6)}
    assert asked["controls"] == {**locks, "FrameDurationLimits": (8333, 8333), "NoiseReductionMode": 0}


def test_a_frame_is_the_cameras_own_buffer_held_until_the_next(sensor):
    camera = PiCamera(SETTINGS)
    pixels = camera.read(1).pixels
    assert (pixels.shape, np.shares_memory(pixels, sensor.buffer)) == ((480, 600, 3), True)
    assert [request.release.call_count for request in sensor.requests] == [1] * 9 + [0]
    sensor.requests[-1].make_array.assert_not_called()


@pytest.mark.parametrize(("model", "half_readout_ns"), [("imx219", 2_500_000), ("imx296", 0)])
def test_the_time_is_the_middle_rows_mid_exposure(sensor, model, half_readout_ns):
    sensor.camera.camera_properties["Model"] = model
    assert PiCamera(SETTINGS).read(1).exposed_ns == 10**9 - 148_000 + half_readout_ns


def test_silence_waits_on_one_job_and_closing_cancels_it_first(sensor):
    camera = PiCamera(SETTINGS)
    sensor.silent, jobs = True, sensor.camera.capture_request.call_count
    assert [camera.read(0.01) for _ in range(3)] == [None] * 3
    assert sensor.camera.capture_request.call_count == jobs + 1
    camera.close()
    assert [call[0] for call in sensor.camera.method_calls[-3:]] == ["cancel_all_and_flush", "stop", "close"]


def test_an_exposure_that_the_sensor_will_not_hold_is_refused(sensor):
    sensor.exposure_us = 900
    with pytest.raises(SortbinError, match="exposure 900 us"):
        PiCamera(SETTINGS)
    sensor.camera.close.assert_called_once()


def test_a_mode_that_the_sensor_lacks_is_refused_with_those_it_has(sensor):
    with pytest.raises(SortbinError, match=r"offers 1640x1232 at 41\.9, 640x480 at 200"):
        PiCamera(CameraSettings(width_px=1280, height_px=960, fps=120))
