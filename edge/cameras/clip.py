"""A video file or a folder of frames, played as a camera with no latency."""

import os
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge.cameras.camera import Frame
from edge.clock import VirtualClock
from edge.errors import SortbinError
from edge.files import read_bytes
from edge.photo_set import MAX_PHOTO_BYTES, pictures_in, too_large
from edge.vision.finder import MAX_FRAME_PX, as_frame

# FFmpeg and OpenCV would print their own complaints beside ours.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 4.11 has it at the top


def read_frame(path: Path) -> np.ndarray:
    content = np.frombuffer(read_bytes(path, "picture", MAX_PHOTO_BYTES), np.uint8)
    try:
        pixels = cv2.imdecode(content, cv2.IMREAD_COLOR) if content.size else None
    except cv2.error:
        raise too_large(path) from None
    if pixels is None:
        raise SortbinError(f"Cannot read {path}: it is broken, cut off or not a picture. Replace it, or remove it.")
    return pixels


class Clip:
    """Frame k has its mid-exposure at k / fps. Taking a frame moves `clock` there. It can be played again."""

    def __init__(self, path: Path, fps: float | None) -> None:
        self.path, self.clock = path, VirtualClock()
        if path.is_dir():
            self._stills = pictures_in(path)
            self.length = len(self._stills)
            if not self._stills:
                raise SortbinError(f"The folder {path} has no frames. Give a video, or a folder of pictures.")
        else:
            video = self._open()
            self._stills, self.length = [], max(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
            fps = fps or video.get(cv2.CAP_PROP_FPS)
        if not fps or not fps > 0:
            raise SortbinError(f"{path} does not say how fast its frames were taken. Give --fps.")
        self.fps, self.period_ns = fps, round(1e9 / fps)

    def __iter__(self) -> Iterator[Frame]:
        for index, pixels in enumerate(self._read_stills() if self._stills else self._read_video()):
            self.clock.now_ns = round(index * 1e9 / self.fps)
            yield Frame(as_frame(pixels), self.clock.now_ns)

    def _open(self) -> cv2.VideoCapture:
        if not self.path.is_file():
            raise SortbinError(f"There is no clip {self.path}. Give a video, or a folder of pictures.")
        video = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)
        if not video.isOpened():
            raise SortbinError(
                f"Cannot read the clip {self.path}: it is broken, cut off or not a video. Copy it again."
            )
        if max(video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT)) > MAX_FRAME_PX:
            raise SortbinError(f"The clip {self.path} is over {MAX_FRAME_PX} pixels a side. Make it smaller.")
        return video

    def _read_video(self) -> Iterator[np.ndarray]:
        video, count = self._open(), 0
        while (result := video.read())[0]:
            count += 1
            yield result[1]
        if not count or count < 0.9 * self.length - 2:  # some formats only estimate their length
            raise SortbinError(f"The clip {self.path} is cut off or damaged after {count} frames. Copy it again.")

    def _read_stills(self) -> Iterator[np.ndarray]:
        shape = None
        for path in self._stills:
            pixels = read_frame(path)
            shape = shape or pixels.shape
            if pixels.shape != shape:
                raise SortbinError(f"{path} is not {shape[1]}x{shape[0]} like the frames before it. Remove it.")
            yield pixels
