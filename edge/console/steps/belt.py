"""Learning the empty belt."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.background import Background
from calibration.flat_field import gains_of, with_gains
from edge.console.desk import Desk
from edge.console.looking import look, steady_view
from edge.console.steps.saving import save
from edge.console.talk import Talk, ask, when_ready
from edge.errors import SortbinError
from edge.phrases import _
from edge.service.sight import light_strain
from edge.sorting.contrast import faint_classes, stain_limits
from edge.typed import Words
from edge.vision.finder import Finder, as_frame, whole

_WATCH_S = 1.0
_SPECK_MM = 4.0
_STAIN_LIMITS = 60, 60  # with no model to say


def _finder(desk: Desk, belt: Background) -> Finder:
    finder, model = Finder(belt), desk.now.product
    finder.ignore_stains(*(stain_limits(model, belt) if model else _STAIN_LIMITS))
    return finder


def _without_specks(desk: Desk, blobs: np.ndarray) -> np.ndarray:
    return blobs[np.minimum(blobs["width_px"], blobs["height_px"]) * desk.rig.belt.mm_per_px > _SPECK_MM]


def _lying(desk: Desk, belt: Background) -> np.ndarray:
    """Return blobs for what has been learned as belt, and is unlike all that is round it. Glare is let be."""
    around = cv2.medianBlur(belt.colour.round().astype(np.uint8), min(min(belt.colour.shape[:2]) // 2 | 1, 255))
    shine = (belt.colour > around).all(axis=-1, keepdims=True) & (around.min(axis=-1, keepdims=True) > 100)
    picture = cv2.resize(np.where(shine, around, belt.colour).astype(np.uint8), belt.size_px)
    blobs = _finder(desk, replace(belt, colour=around.astype(np.float32))).find(picture)
    return _without_specks(desk, whole(blobs))


def empty_belt(desk: Desk, instruction: str) -> Talk[Background]:
    yield from when_ready(instruction)
    belt = yield from steady_view(desk, 32)
    if np.quantile(belt.colour.mean(axis=-1), 0.9) < 6:
        raise SortbinError(_("The picture is black. Check the lamp and the lens."))
    if np.mean(belt.colour.max(axis=-1) > 252) > 0.2:
        raise SortbinError(
            _("The belt is too bright for the camera. Type calibrate light, and add grey if the sheet is grey.")
        )
    finder, frames = _finder(desk, belt), round(_WATCH_S * desk.rig.camera.fps)

    def count(pixels: np.ndarray) -> int:
        blobs = finder.find(pixels)
        finder.adapt()
        return len(_without_specks(desk, whole(blobs)))

    if sum(map(bool, (yield from look(desk, frames, count)))) > 1:
        raise SortbinError(_("Objects or heavy stains are going by. Empty and clean the belt, and try again."))
    if len(lying := _lying(desk, belt)):
        place = lying[0]["x_px"] / belt.size_px[0], lying[0]["y_px"] / belt.size_px[1]
        yield _("Refused: something lies on the belt, {:.0%} across and {:.0%} down the picture.", *place)
        question = _("Take it away and press Enter. If it is a part of the machine, type fixed.")
        if not (yield from ask(question, lambda words: words and words.keyword("fixed", "ok") == "fixed")):
            return (yield from empty_belt(desk, ""))
    return belt


def refuse_if_faint(desk: Desk, belt: Background) -> None:
    if desk.now.product and (faint := faint_classes(desk.now.product, belt)):
        raise SortbinError(
            _(
                "The belt is too like {}, which would be missed and pass. Use a belt of another colour.",
                ", ".join(faint),
            )
        )


def _in_words(belt: Background | None) -> str:
    if belt is None:
        return _("learned anew at each boot.")
    return _("red {2:.0f}, green {1:.0f}, blue {0:.0f}.", *np.median(belt.colour, axis=(0, 1)))


def belt(desk: Desk, words: Words) -> Talk[None]:
    """The sheet's corrections are kept, with the light's drift since then folded in."""
    words.end()
    old, from_sheet = desk.now.belt, desk.now.index.calibration.from_sheet
    new = yield from empty_belt(desk, _("Run the belt, empty and clean."))
    if old and from_sheet:
        finder = Finder(old)
        if (
            not finder.lighting.find(as_frame(cv2.resize(new.colour.round().astype(np.uint8), old.size_px)))
            or light_strain(finder) > 1
        ):
            raise SortbinError(_("This is another belt, or another light. Type calibrate light."))
        new = with_gains(new, gains_of(old) / cv2.resize(finder.lighting.light, new.colour.shape[1::-1]))
    refuse_if_faint(desk, new)
    yield _("Before: {}", _in_words(old))
    yield _("After: {}", _in_words(new))
    yield from save(desk, "belt", {}, new, from_sheet=bool(old and from_sheet))
