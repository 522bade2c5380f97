"""Scale, direction and the nozzles' places, from the printed sheet or from a coin."""

from typing import Any

import numpy as np

from calibration.geometry import View, direction_of
from calibration.sheet import RULER_MM, find_sheet
from edge.console.commands.machine import puff
from edge.console.desk import Desk
from edge.console.looking import picture, steady_view
from edge.console.steps.saving import of_outlet, save, take_outlet
from edge.console.talk import Talk, ask, when_ready
from edge.errors import SortbinError
from edge.phrases import _, joined
from edge.rig import Outlet
from edge.typed import Words
from edge.vision.features import Measurer
from edge.vision.finder import Finder, whole
from edge.vision.fixed import ONE

_MAX_TURN_DEGREES, _MAX_TILT = 5, 0.04
_SAME_PITCH = 0.05  # a pitch this near the rig file's is the hand's error, not the manifold's


def _optional_mm(question: str, lowest: float, highest: float) -> Talk[float | None]:
    def read(words: Words) -> float | None:
        value = None if not words or words.maybe("ok") else words.number(lowest, highest)
        words.maybe("mm")
        return value

    return (yield from ask(question, read))


def _store(
    desk: Desk, step: str, view: View, outlet: Outlet, middle_mm: float, pitch_mm: float, **more: Any
) -> Talk[None]:
    """`pitch_mm` is from each of the outlet's pins to the next, and may be negative."""
    pins, half_mm = outlet.pins[:: 1 if pitch_mm > 0 else -1], abs(pitch_mm) * (len(outlet.pins) - 1) / 2
    row = {"first_nozzle_mm": round(middle_mm - half_mm, 2), "pitch_mm": round(abs(pitch_mm), 3), "pins": list(pins)}
    changes = {"belt.direction": view.direction, "belt.mm_per_px": float(f"{view.mm_per_px:.4g}")}
    yield from save(desk, step, changes | of_outlet(outlet, **(row if len(pins) > 1 else {}), **more))
    if len(pins) > 1 and (out_mm := abs(middle_mm) + half_mm + abs(pitch_mm) / 2 - view.width_mm / 2) > 3:
        yield _(
            "{:.0f} mm of the nozzle row is out of view. Guide the objects clear of it, or move the camera.", out_mm
        )
    if len(desk.rig.outlet) > 1:
        yield _("If the camera has moved, do the same for the other outlets.")


def by_sheet(desk: Desk, words: Words) -> Talk[None]:
    outlet = take_outlet(desk, words)
    yield _("Stop the belt. Lay the printed sheet on it, with the arrows pointing the way it runs.")
    question = _(
        "Put the cross under the middle of the nozzles, and press Enter. If the sheet is then out of view, "
        "slide it straight upstream, and type how many millimetres."
    )
    gap_mm = (yield from _optional_mm(question, 0, 20_000)) or 0
    frame = yield from picture(desk)
    if not (seen := find_sheet(frame)):
        raise SortbinError(_("Too little of the sheet can be read. Type view, calibrate focus, or calibrate coin."))
    if seen.tilt > _MAX_TILT:
        raise SortbinError(_("The sheet is not flat, or the camera does not look straight down at it."))
    if seen.turn_degrees > _MAX_TURN_DEGREES:
        raise SortbinError(
            _("The sheet is turned {:.0f} degrees in the picture. Straighten it, or the camera.", seen.turn_degrees)
        )
    question = _("Measure the sheet's {} mm line. Type its length, or press Enter if it is right.", RULER_MM)
    shrink = ((yield from _optional_mm(question, RULER_MM / 4, 3 * RULER_MM)) or RULER_MM) / RULER_MM
    view = View(seen.direction, seen.mm_per_px * shrink, *frame.shape[1::-1])
    (along_mm, middle_mm), rises_to_b = (
        view.to_belt(*seen.cross_px.tolist()),
        seen.towards_b_px[int(not view.vertical)] > 0,
    )
    first_at_a = True
    if len(outlet.pins) > 1:
        yield from puff(desk, outlet.pins[0])
        question = _("One end nozzle has just blown. On which side of the sheet? Type A or B, or again.")
        while (side := (yield from ask(question, lambda words: words.keyword("a", "b", "again")))) == "again":
            yield from puff(desk, outlet.pins[0])
        first_at_a = side == "a"
    pitch_mm = outlet.pitch_mm if first_at_a == rises_to_b else -outlet.pitch_mm
    yield from _store(desk, "sheet", view, outlet, middle_mm, pitch_mm, distance_mm=round(along_mm + gap_mm, 1))
    yield _("Take the sheet away.")


def _coin(desk: Desk, finder: Finder, instruction: str) -> Talk[tuple[np.ndarray, float]]:
    """Return its centre and its diameter, in pixels."""
    for _try in range(3):
        yield from when_ready(instruction)
        blobs = finder.find((yield from picture(desk)))
        blobs = whole(blobs[blobs["cells"] > 0.2 * blobs["cells"].max(initial=0)])
        patches = finder.cut(blobs, 64, 1.0)
        figures = Measurer(["diameter_mm", "aspect", "ellipse_fill"])(patches) / ONE
        if len(blobs) == 1 and figures[0, 1:].min() > 0.93:
            return (patches.box[0, :2] + patches.box[0, 2:]) / 2, float(figures[0, 0])
        problem = _("Refused: the camera does not see one whole, round coin. It must be unlike the belt, and alone.")
        instruction = joined([problem, _("Lay it again.")])
    raise SortbinError(problem)


def by_coin(desk: Desk, words: Words) -> Talk[None]:
    outlet = take_outlet(desk, words)
    question = _("Stop and clear the belt, and take a coin. Type its diameter in millimetres.")
    diameter_mm = yield from ask(question, lambda words: words.number(5, 200))
    finder, count = Finder((yield from steady_view(desk))), len(outlet.pins)
    nozzles, coins = sorted({count // 4, count - 1 - count // 4}), []  # the end ones may be at the edge of the view
    for nozzle in nozzles:
        yield from puff(desk, outlet.pins[nozzle])
        instruction = _(
            "Lay the coin in the upstream half of the view, in line with the nozzle that just blew (pin {}).",
            outlet.pins[nozzle],
        )
        coins.append((yield from _coin(desk, finder, instruction)))
    coins.append((yield from _coin(desk, finder, _("Slide it the way the belt runs, but keep it in view."))))
    centres, diameters = np.array([centre for centre, _size in coins]), [size for _centre, size in coins]
    slid = centres[-1] - centres[-2]
    if np.abs(slid).max() < max(diameters[0] / 2, 3 * np.abs(slid).min()):
        raise SortbinError(_("The coin was not slid far or straight enough. Try again."))
    if np.ptp(diameters) > 0.05 * np.mean(diameters):
        raise SortbinError(_("The coin's size varies over the view. The camera must look straight down at the belt."))
    view = View(direction_of(*slid), diameter_mm / float(np.mean(diameters)), *finder.background.size_px)
    along_mm, across_mm = view.to_belt(*centres.T)
    pitch_mm = float(across_mm[-2] - across_mm[0]) / (nozzles[-1] - nozzles[0]) if count > 1 else outlet.pitch_mm
    if abs(pitch_mm) < 1:
        raise SortbinError(_("The coin lay twice in the same lane. Try again."))
    if abs(abs(pitch_mm) / outlet.pitch_mm - 1) < _SAME_PITCH:
        pitch_mm = float(np.copysign(outlet.pitch_mm, pitch_mm))
    question = _("Measure from the coin's middle to the nozzles. Type the millimetres, or press Enter to skip.")
    gap_mm = yield from _optional_mm(question, 0, 20_000)
    distance = {} if gap_mm is None else {"distance_mm": round(float(along_mm[-1]) + gap_mm, 1)}
    yield from _store(desk, "coin", view, outlet, float(across_mm[: len(nozzles)].mean()), pitch_mm, **distance)
    yield _("Take the coin away.")
