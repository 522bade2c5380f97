"""What can be watched: a webcam, a rig's camera, a clip, or the virtual rig."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2

from calibration.background import Background, from_frames
from edge.cameras.camera import Frame, frames_of
from edge.cameras.clip import Clip
from edge.cameras.kinds import open_camera
from edge.cameras.reopening import ReopeningCamera
from edge.errors import SortbinError
from edge.phrases import _
from edge.replay import learn_background
from edge.rig import Control, load_rig
from edge.virtual.scene import Feed, Optics, Scene
from edge.virtual.sprites import Sprite
from edge.virtual.stepped import SteppedRig
from edge.virtual.world import Simulation

SLOW_SCENE = Scene(camera=Optics(fps=30), feed=Feed(speed_mm_s=120, reject_share=0.5))  # so that a person can follow it

_WEBCAM_PX = 1280
_RETRY_S = 0.5


class Source:
    problem = ""
    background: Background | None = None  # with none, each frame is taken as a photo
    direction = "down"
    labels: tuple[str, ...] = ()  # that it can be told to feed
    feeding = ""
    takes = 0  # counts the breaks in its frames, across which no object can be followed

    def read(self) -> Frame | None:
        """Wait for the next frame, or briefly for none."""
        raise NotImplementedError

    def rewind(self) -> bool:
        """Begin again, and say so, if it shows the same objects in every take."""
        return False

    def close(self) -> None:
        pass


class Webcam(Source):
    """Through whatever OpenCV uses on this system, with the camera's own exposure."""

    def __init__(self, index: int) -> None:
        self._index, self._device = index, cv2.VideoCapture(index)

    def read(self) -> Frame | None:
        came, pixels = self._device.read() if self._device.isOpened() else (False, None)
        if not came or pixels is None:
            self.problem = _(
                "Camera {} sends no pictures. Plug it in, and close other programs that use it.", self._index
            )
            self._device.release()
            time.sleep(_RETRY_S)
            self._device = cv2.VideoCapture(self._index)
            return None
        self.problem = ""
        if (shrink := _WEBCAM_PX / max(pixels.shape)) < 1:
            pixels = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        return Frame(pixels, time.perf_counter_ns())

    def close(self) -> None:
        self._device.release()


class RigCamera(Source):
    def __init__(self, path: Path) -> None:
        rig = load_rig(path)
        self._camera, self.direction = ReopeningCamera(open_camera, rig.camera), rig.belt.direction

    def read(self) -> Frame | None:
        frame, self.problem = self._camera.read(0.1), self._camera.problem
        return frame

    def close(self) -> None:
        self._camera.close()


class _Paced(Source):
    """Plays no faster than its frames were taken, and leaves none out."""

    _due_s, _played_ns = 0.0, 0

    def _in_time(self, frame: Frame, period_ns: int) -> Frame:
        self._due_s = max(self._due_s + period_ns / 1e9, time.monotonic() - 0.1)
        time.sleep(max(self._due_s - time.monotonic(), 0))
        return frame


class Loop(_Paced):
    def __init__(self, path: Path, fps: float | None) -> None:
        self._clip = Clip(path, fps)
        self.background = learn_background(self._clip)
        self._frames: Iterator[Frame] = iter(self._clip)

    def rewind(self) -> bool:
        self._frames, self.takes = iter(self._clip), self.takes + 1
        return True

    def read(self) -> Frame | None:
        try:
            frame = next(self._frames, None)
        except (SortbinError, OSError) as error:
            self.problem, frame = str(error), None
            time.sleep(_RETRY_S)
        if frame is None:
            self.rewind()
            return None
        self.problem = ""
        return self._in_time(frame, self._clip.period_ns)


class Virtual(_Paced):
    def __init__(self, scene: Scene, sprites: list[Sprite], rate: float, seed: int) -> None:
        self._rig, self._rate = SteppedRig(Simulation(scene, sprites, frozenset(), rate, seed, Control())), rate
        self.background = from_frames(frame.pixels for frame in islice(frames_of(self._rig), 8))
        self.labels, self.direction, self._fed = tuple(self._rig.world.feeder.labels), scene.belt.direction, ""

    def read(self) -> Frame | None:
        world, label = self._rig.world, self.feeding
        if label != self._fed:  # as a person would, sweep the belt before pouring something else
            world.bodies.clear()
            world.feeder.stop_pouring()
            self._fed, self.takes = label, self.takes + 1
        if not world.feeder.is_pouring:
            world.feeder.pour(500, label or None, self._rate, world.now_ns)
        frame = self._rig.read(1)
        return frame and self._in_time(frame, self._rig.period_ns)
