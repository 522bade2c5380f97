"""Borrowing the camera, for commands."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from calibration.background import Background, cells_of, from_cells
from calibration.picture import bands_of, flicker
from edge.cameras.camera import Frame
from edge.console.desk import Desk
from edge.console.talk import Talk
from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import CameraSettings
from edge.service.faults import Fault
from edge.service.service import Service

Seen = TypeVar("Seen")

_PATIENCE_S = 15  # a camera may be opening
_SETTLE_NS = 100_000_000
_MAX_FLICKER = 0.015


def show_frames_to(desk: Desk, onlooker: Callable[[Frame], None] | None) -> None:
    def attach(service: Service) -> None:
        service.onlooker = onlooker

    desk.ask(attach)


def try_camera(desk: Desk, settings: CameraSettings) -> None:
    """Use other settings while the machine is attended."""
    desk.ask(lambda service: service.camera.adjust(settings))


def no_frames(desk: Desk) -> SortbinError:
    fault = desk.ask(lambda service: service.standing or Fault("camera-silent", service.camera.problem))
    return SortbinError(fault.advice)


def look(desk: Desk, count: int, reduce: Callable[[np.ndarray], Seen]) -> Talk[list[Seen]]:
    """Return what `reduce` makes of some new frames. It runs in the frame loop, and must copy what it keeps."""
    seen: list[Seen] = []
    from_ns, earlier = desk.clock() + _SETTLE_NS, desk.ask(lambda service: service.onlooker)

    def take(frame: Frame) -> None:
        if earlier:
            earlier(frame)
        if frame.exposed_ns > from_ns and len(seen) < count:
            seen.append(reduce(frame.pixels))

    def is_over() -> bool:
        hopeless = desk.clock() > from_ns and desk.ask(lambda service: bool(service.standing or service.camera.problem))
        return len(seen) == count or hopeless

    show_frames_to(desk, take)
    try:
        yield from desk.until(is_over, _PATIENCE_S)
    finally:
        show_frames_to(desk, earlier)
    if len(seen) < count:
        raise no_frames(desk)
    return seen


def picture(desk: Desk) -> Talk[np.ndarray]:
    return (yield from look(desk, 1, np.copy))[0]


def steady_view(desk: Desk, count: int = 24) -> Talk[Background]:
    """Return what stands in view, and refuse a light that flickers."""
    seen = yield from look(desk, count, lambda pixels: (cells_of(pixels), bands_of(pixels), pixels.shape[1::-1]))
    cells, bands, sizes = zip(*seen, strict=True)
    if (amount := flicker(np.array(bands))) > _MAX_FLICKER:
        raise SortbinError(
            _(
                "The light flickers by {:.0%}. Use a lamp on a DC supply with no dimmer, and shut out other light.",
                amount,
            )
        )
    return from_cells(cells, sizes[0])
