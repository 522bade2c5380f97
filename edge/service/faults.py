"""Every reason to stop, and what to do about it."""

from dataclasses import dataclass

from edge.phrases import _, joined

ADVICE = {
    "camera-silent": _("The camera sends no pictures. Check its cable."),
    "camera-gaps": _(
        "The camera keeps losing pictures, and objects pass unseen. Check its cable and the power supply."
    ),
    "lamp-dark": _(
        "The picture has gone dark. Check the lamp and the lens. If the lamp has aged, type calibrate light."
    ),
    "lens-blocked": _(
        "Something hides the belt. Wipe the lens and clear the view. If it belongs, type calibrate belt."
    ),
    "light-changed": _("The light has changed too much to be corrected. Check the lamps, then type calibrate light."),
    "belt-changed": _("The belt does not look as it did. Clean it, check the lamps, then type calibrate light."),
    "belt-too-alike": _("Rejects of this colour cannot be told from the belt, and would pass. Use another belt."),
    "dirty": _("The belt or the lens is too dirty to sort on. Clean them."),
    "too-many-rejects": _(
        "Far more is ejected than usual. If the crop has changed, type teach; if the lamp has, calibrate light. "
        "If the lot really is so poor, type usual."
    ),
    "nothing-seen": _("The feeder ran, and the camera saw nothing go by. Check the hopper, the belt and the lens."),
    "valves-dead": _("The program that times the valves ended. If it happens again, check the power supply."),
    "stalled": _("The sorter was held up. Check the board's temperature and power supply."),
    "overloaded": _("The board cannot keep up. Feed less, lower fps, or train with --budget-us. Check its cooling."),
    "late-shots": _("Rejects pass before their valves can open. Slow the belt, or move the nozzles further away."),
    "not-aimed": _("Rejects pass that no valve can blow at. Check the valves' limits, or type calibrate sheet."),
    "not-followed": _("Objects pass without being judged. Check the side guides, or type calibrate sheet."),
    "board-not-followed": _(
        "A board is in view, and is not seen to move. Check the belt, the lens and direction, or fit an encoder."
    ),
    "camera-stripes": _("Every picture has black stripes, and is discarded. Check the camera's cable."),
    "board-hidden": _("Something hides part of the board. Wipe the lens. If it belongs there, add it to blind_px."),
    "speed-changed": _(
        "The belt changed speed with rejects on their way to a gate. Keep it steady, or fit an encoder."
    ),
    "encoder-wrong": _("The encoder and the camera disagree on how far the belt moves. Check it, and mm_per_pulse."),
    "no-air": _("The air pressure is low. Check the compressor, the hoses and the dump valve."),
    "no-model": _("There is no model. Put one on the card with 'sortbin push', or type teach."),
    "bad-model": _("The model cannot be used. Push it again, or type rollback."),
    "bad-rig": _("The rig file cannot be used. Push another, or type rig and mend it with set."),
    "no-pins": _("The pins cannot be used."),
    "stopped-early": _("Sorting was ended before the belt was clear."),
}


@dataclass(frozen=True)
class Fault:
    name: str
    detail: str = ""

    @property
    def advice(self) -> str:
        return joined([ADVICE[self.name], self.detail])
