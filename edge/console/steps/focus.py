"""Focusing by a live figure."""

import numpy as np
from msgspec.structs import replace

from calibration.picture import sharpness
from edge.cameras.camera import Frame
from edge.console.desk import Desk
from edge.console.looking import picture, show_frames_to, steady_view, try_camera
from edge.console.steps.saving import save
from edge.console.talk import LISTEN, Facts, Live, Prompt, Talk, when_ready
from edge.errors import SortbinError
from edge.phrases import _, reason
from edge.typed import Words

_BLURRED = 0.4  # the edges take five pixels
_NEAR_BEST = 0.9


def focus(desk: Desk, words: Words) -> Talk[None]:
    words.end()
    yield from when_ready(_("Stop the belt. Lay a printed page on it under the camera."))
    yield from steady_view(desk)
    first = best = now = sharpness((yield from picture(desk)))
    if not first:
        raise SortbinError(_("The picture shows no print to focus on. Type view to see it."))
    camera, wanted = desk.rig.camera, [np.empty(0)]

    def keep(frame: Frame) -> None:
        if not wanted[0].size:
            wanted[0] = frame.pixels.copy()

    show_frames_to(desk, keep)
    yield Prompt(_("Turn the lens until the figure is highest, then press Enter. If it has a motor, type a position."))
    while True:
        if (answer := (yield LISTEN)) is None:
            if wanted[0].size:
                now, wanted[0] = sharpness(wanted[0]), np.empty(0)
                best = max(best, now)
                yield Live(_("Sharpness {:3.0f}, best {:3.0f} {}", 100 * now, 100 * best, "#" * round(12 * now)))
            continue
        answer.maybe("ok")
        try:
            if is_position := bool(answer):
                try_camera(desk, camera := replace(camera, focus=answer.number(0, 1023)))
        except SortbinError as error:
            yield Prompt(reason(error))
            continue
        now = sharpness((yield from picture(desk)))
        best = max(best, now)
        yield Facts({"sharpness": now})
        if not is_position and now >= max(_NEAR_BEST * best, _BLURRED):
            break
        advice = _("Go on, or press Enter.") if is_position else _("That is too blurred. Go on, or type cancel.")
        yield Prompt(_("Sharpness {:3.0f}, best {:3.0f}. {}", 100 * now, 100 * best, advice))
    yield _(
        "Sharpness: {:.0f} -> {:.0f}. Tighten the lens's lock screw, and take the page away.", 100 * first, 100 * now
    )
    yield from save(desk, "focus", {} if camera.focus is None else {"camera.focus": camera.focus})
