"""Exposure, white balance and flat field, from a plain sheet."""

import numpy as np
from msgspec.structs import replace

from calibration.flat_field import PAPER_PERCENT, Sheet, describe_sheet, sheet_level, with_gains
from edge.console.desk import Desk
from edge.console.looking import steady_view, try_camera
from edge.console.steps.belt import empty_belt, refuse_if_faint
from edge.console.steps.saving import save
from edge.console.talk import Talk, when_ready
from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import CameraSettings
from edge.typed import Words

_GREY_CARD_PERCENT = 18
_HEADROOM = 1.04  # the sheet's brightest part over its corrected level
_TRIES = 8
_MAX_GAIN = 10.0  # every Pi sensor holds this much
_RESPONSE = 1.2  # between a linear camera's 1 and a gamma curve's 2.2, so that the search settles on both


def _exposed(camera: CameraSettings, peak: np.ndarray, level: float) -> CameraSettings:
    """Return settings that bring a sheet nearer to a neutral level. Gain goes first, since exposure blurs."""
    is_clipped = peak.max() > 250
    blue, green, red = np.full(3, 0.6) if is_clipped else ((level / peak) ** _RESPONSE).clip(0.25, 4)
    if camera.kind == "picamera2":
        gain = round(float(np.clip(camera.gain * green, 1, _MAX_GAIN)), 2)
        reds, blues = (
            round(float(np.clip(g * f / green, 0.1, 8)), 2)
            for g, f in ((camera.red_gain, red), (camera.blue_gain, blue))
        )
        camera, green = replace(camera, gain=gain, red_gain=reds, blue_gain=blues), green * camera.gain / gain
    if camera.kind == "gstreamer" or abs(green - 1) < 0.03:
        return camera
    return replace(camera, exposure_us=int(np.clip(camera.exposure_us * green, 10, min(1e6 / camera.fps, 100_000))))


def _in_words(peak: np.ndarray, evenness: float) -> str:
    blue, green, red = peak
    return _(
        "level {:.0f}, red {:+.0%}, blue {:+.0%}, dimmest part {:.0%}.",
        green,
        red / green - 1,
        blue / green - 1,
        evenness,
    )


def _refuse_if_unfit(sheet: Sheet) -> None:
    if sheet.peak.max() < 8:
        raise SortbinError(_("The picture is black. Check the lamp and the lens."))
    if sheet.blemished > 0.03:
        raise SortbinError(_("The sheet is not plain. It must fill the view, with no print, crease, glare or shadow."))
    if sheet.evenness < 0.4:
        raise SortbinError(_("The dimmest part has {:.0%} of the light. Add or move lamps.", sheet.evenness))
    if sheet.peak.max() > 2 * sheet.peak.min():
        raise SortbinError(_("The sheet is far from white or grey. Check it, and the lamp."))


def light(desk: Desk, words: Words) -> Talk[None]:
    is_grey = words.keyword("white", "grey", "gray") != "white" if words else False
    level = sheet_level(words.number(5, 100) if words else _GREY_CARD_PERCENT if is_grey else PAPER_PERCENT)
    words.end()
    kind = _("grey") if is_grey else _("white")
    yield from when_ready(_("Stop the belt. Cover all of the view with a plain {} sheet.", kind))
    camera, first = desk.rig.camera, describe_sheet((yield from steady_view(desk)).colour)
    sheet = first
    for _try in range(_TRIES):
        _refuse_if_unfit(sheet)
        better = _exposed(camera, sheet.peak, _HEADROOM * level)
        if better == camera or np.abs(sheet.peak / (_HEADROOM * level) - 1).max() < 0.05:
            break
        try_camera(desk, camera := better)
        sheet = describe_sheet((yield from steady_view(desk)).colour)
    if not 0.5 * level < sheet.peak.mean() < 1.25 * level or sheet.peak.max() > 250:
        raise SortbinError(
            _(
                "The camera cannot bring the sheet's level from {:.0f} to {:.0f}. Change the lamp.",
                sheet.peak.mean(),
                level,
            )
        )
    gains = level / sheet.smooth
    after = describe_sheet((yield from steady_view(desk)).colour * gains)
    if np.abs(after.peak / level - 1).max() > 0.04:
        raise SortbinError(_("The light changed while it was measured. Let the lamp warm up, and shut out daylight."))
    yield _("Before: {}", _in_words(first.peak, first.evenness))
    yield _("After: {}", _in_words(after.peak, after.evenness))
    if camera.exposure_us > 1.2 * desk.rig.camera.exposure_us:
        yield _("The exposure is longer now, which blurs fast objects. A brighter lamp would be better.")
    belt = with_gains((yield from empty_belt(desk, _("Take the sheet away. Run the belt, empty and clean."))), gains)
    if np.abs(np.median(belt.colour / sheet.smooth, axis=(0, 1)) - 1).max() < 0.006:
        raise SortbinError(
            _("The sheet and the belt were the same picture. Lay the sheet first, and then take it away.")
        )
    refuse_if_faint(desk, belt)
    keys = ("exposure_us", "gain", "red_gain", "blue_gain")[: 4 if camera.kind == "picamera2" else 1]
    yield from save(desk, "light", {f"camera.{key}": getattr(camera, key) for key in keys}, belt, from_sheet=True)
