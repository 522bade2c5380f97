"""Annotated video, to see what the sorter saw."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from calibration.geometry import View
from edge.errors import SortbinError
from edge.files import replacing
from edge.rig import Outlet
from edge.sorting.in_view import in_view
from edge.sorting.loop import Sorter
from edge.sorting.surface_loop import SurfaceSorter

KEPT, EJECTED, UNJUDGED, AIR, INK = (40, 150, 20), (30, 30, 230), (110, 110, 110), (255, 170, 0), (30, 30, 30)
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class Video:
    def __init__(self, draft: Path, fps: float) -> None:
        self._draft, self._fps, self.writer = draft, fps, cv2.VideoWriter()

    def add(self, picture: np.ndarray) -> None:
        if not self.writer.isOpened():
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._draft.suffix.lower()])
            size = picture.shape[1], picture.shape[0]
            if not self.writer.open(str(self._draft.resolve()), cv2.CAP_FFMPEG, codec, round(self._fps, 2), size):
                raise SortbinError(f"Cannot write a video in {self._draft.parent}. Choose another folder.")
        self.writer.write(picture)


@contextmanager
def recording(path: Path | None, fps: float) -> Iterator[Video | None]:
    if path is None:
        yield None
        return
    if path.suffix.lower() not in _CODECS:
        raise SortbinError(f"Cannot write the video {path}. End its name with one of {', '.join(_CODECS)}.")
    with replacing(path) as draft:
        video = Video(draft, fps)
        try:
            yield video
        finally:
            video.writer.release()


def draw_box(
    picture: np.ndarray,
    view: View,
    centre_mm: tuple[float, float],
    size_mm: tuple[float, float],
    colour: tuple[int, int, int],
    text: str = "",
    thickness: int = 1,
) -> None:
    """Draw a box whose centre and size are (along, across) on the belt."""
    corners = np.array([np.subtract(centre_mm, np.divide(size_mm, 2)), np.add(centre_mm, np.divide(size_mm, 2))])
    (x0, x1), (y0, y1) = (sorted(round(n) for n in pair) for pair in view.to_image(*corners.T))
    cv2.rectangle(picture, (x0, y0), (x1, y1), colour, thickness)
    cv2.putText(picture, text, (x0, y0 - 4), cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)


def draw_tracks(picture: np.ndarray, sorter: Sorter | SurfaceSorter) -> None:
    for each in in_view(sorter):
        colour = EJECTED if each.rejected else KEPT if each.label else UNJUDGED
        text = f"{each.number} {each.label}" if isinstance(sorter, Sorter) else each.label
        draw_box(picture, sorter.view, each.centre_mm, each.size_mm, colour, text)


def draw_nozzles(picture: np.ndarray, view: View, outlet: Outlet, along_mm: float, blowing: set[int]) -> None:
    for index, pin in enumerate(outlet.pins):
        centre_mm, size_mm = (along_mm, outlet.first_nozzle_mm + index * outlet.pitch_mm), (5, outlet.pitch_mm)
        if pin in blowing:
            draw_box(picture, view, centre_mm, size_mm, AIR, thickness=cv2.FILLED)
        draw_box(picture, view, centre_mm, size_mm, INK)
