"""Every reason to stop, and what to do about it."""

from dataclasses import dataclass

ADVICE = {
    "camera-silent": "The camera sends no pictures. Check its cable.",
    "lamp-dark": "The picture has gone dark. Check the lamp, and that nothing covers the lens.",
    "lens-blocked": "Something hides the belt. Wipe the lens, and clear away whatever lies in view.",
    "nothing-seen": "The feeder ran, and the camera saw nothing go by. Check the hopper, the belt and the lens.",
    "valves-dead": "The program that times the valves ended. If it happens again, check the power supply.",
    "stalled": "The sorter was held up for half a second. Check the board's temperature and power supply.",
    "late-shots": "Rejects pass before their valves can open. Slow the belt, or move the nozzles further away.",
    "not-aimed": "Rejects pass that no valve can blow at. Check direction, nozzles and valve limits in the rig file.",
    "not-followed": "Objects pass without being judged. Check direction in the rig file, and the side guides.",
    "no-air": "The air pressure is low. Check the compressor, the hoses and the dump valve.",
    "no-model": "There is no model. Put one on the card with 'sortbin push'.",
    "bad-model": "The model cannot be used. Push it again, or type rollback.",
    "stopped-early": "Sorting was ended before the belt was clear.",
}


@dataclass(frozen=True)
class Fault:
    name: str
    detail: str = ""

    @property
    def advice(self) -> str:
        return f"{ADVICE[self.name]} {self.detail}".strip()
