import shutil
import time
from contextlib import closing
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge import SortbinError
from edge.cameras.blocking import steady_ns
from edge.cameras.camera import Frame, frames_of
from edge.cameras.kinds import open_camera
from edge.cameras.reopening import ReopeningCamera
from edge.rig import CameraSettings

USB = CameraSettings(kind="usb", fps=30, exposure_us=1000)
needs_gstreamer = pytest.mark.skipif(not shutil.which("gst-launch-1.0"), reason="GStreamer is not installed")


class Webcam:
    """Accepts every setting, as webcams do, and obeys exposure only if it is honest."""

    def __init__(self, honest=True, most_fps=30):
        self.honest, self.most_fps, self.settings, self.released = honest, most_fps, {}, False

    def isOpened(self):
        return True

    def set(self, key, value):
        self.settings[key] = min(value, self.most_fps) if key == cv2.CAP_PROP_FPS else value

    def get(self, key):
        return time.monotonic() * 1000 - 20 if key == cv2.CAP_PROP_POS_MSEC else self.settings[key]

    def read(self):
        manual = self.honest and self.settings[cv2.CAP_PROP_AUTO_EXPOSURE] == 1
        return True, np.full((480, 640, 3), 9 * self.settings[cv2.CAP_PROP_EXPOSURE] if manual else 120, np.uint8)

    def release(self):
        self.released = True


def test_a_usb_camera_is_locked_and_stamped_by_its_driver(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: Webcam())
    with closing(open_camera(USB)) as camera:
        frame = camera.read(10)
    assert frame.pixels.mean() == 90
    assert time.monotonic_ns() - frame.exposed_ns > 20_000_000


@pytest.mark.parametrize(("webcam", "cause"), [(Webcam(honest=False), "does not hold"), (Webcam(most_fps=15), "at 15")])
def test_a_usb_camera_that_ignores_its_settings_is_refused(monkeypatch, webcam, cause):
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: webcam)
    with pytest.raises(SortbinError, match=cause):
        open_camera(USB)
    assert webcam.released


@needs_gstreamer
@pytest.mark.parametrize("width", [640, 322])
def test_a_gstreamer_pipeline_gives_bgr_frames(width):
    settings = CameraSettings(kind="gstreamer", pipeline="videotestsrc is-live=true pattern=red", width_px=width)
    with closing(open_camera(settings)) as camera:
        frames = list(islice(frames_of(camera, 10), 5))
    assert {frame.pixels.shape for frame in frames} == {(480, width, 3)}
    assert np.abs(frames[-1].pixels.astype(int) - (0, 0, 255)).max() <= 3
    assert np.diff([frame.exposed_ns for frame in frames]).min() > 0


@needs_gstreamer
def test_a_broken_pipeline_is_named():
    with pytest.raises(SortbinError, match='no element "nosuchsrc"'):
        open_camera(CameraSettings(kind="gstreamer", pipeline="nosuchsrc"))


def test_arrival_jitter_is_smoothed_and_a_lost_frame_leaves_its_gap():
    true_ns = np.delete(np.arange(200) * 10_000, 100)
    stamps = [0]
    for arrived_ns in true_ns[1:] + np.random.default_rng(0).exponential(1000, 198).clip(0, 6000).astype(int):
        stamps.append(steady_ns(stamps[-1], arrived_ns, 10_000))
    assert np.abs(stamps - true_ns).max() < 1000


def test_a_missing_or_silent_camera_is_reported_and_opened_again():
    events = []

    def open_next():
        events.append("open")
        if len(events) == 1:
            raise SortbinError("No camera.")
        frame = Frame(np.zeros(1), 7) if len(events) > 2 else None
        return SimpleNamespace(read=lambda timeout_s: frame, close=lambda: events.append("close"))

    problems, give_up_s = set(), time.monotonic() + 10
    with closing(ReopeningCamera(lambda settings: open_next(), USB, patience_s=0)) as camera:
        while not camera.read(0.01) and time.monotonic() < give_up_s:
            problems.add(camera.problem)
    assert (events, problems) == (["open", "open", "close", "open", "close"], {"", "No camera."})
