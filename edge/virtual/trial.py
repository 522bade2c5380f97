"""Sorting one batch on the virtual rig."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import TYPE_CHECKING, cast

from calibration.background import from_frames
from edge.cameras.camera import Frame, frames_of
from edge.errors import SortbinError
from edge.garbage import collected_by_hand
from edge.inference.classifier import Classifier
from edge.inference.surface_model import Inspector
from edge.rig import Rig
from edge.sorting.base import Troubles
from edge.sorting.loop import Sorter
from edge.sorting.modes import sorter_for
from edge.sorting.rehearsal import rehearse
from edge.sorting.routing import PASS
from edge.sorting.surface_loop import SurfaceSorter
from edge.virtual.stepped import SteppedRig
from edge.virtual.world import Truth

if TYPE_CHECKING:
    from edge.virtual.live import LiveRig

_LEARN_FRAMES = 16


@dataclass(frozen=True)
class Trial:
    truth: Truth
    troubles: Troubles
    fault: str  # that the service would have stopped for


def run_trial(
    machine: "SteppedRig | LiveRig",
    classifier: Classifier | Inspector,
    keep: Sequence[str],
    rig: Rig,
    seconds: float,
    watch: Callable[[Sorter | SurfaceSorter, Frame], None] = lambda sorter, frame: None,
) -> Trial:
    """Learn the empty belt, feed for some seconds, and sort on until the belt is clear. The rig must have a feeder."""
    rehearse(classifier, rig)
    empty = [
        [each.pixels.copy() for each in (frame, *frame.sides) if each]
        for frame in islice(frames_of(machine), _LEARN_FRAMES)
    ]
    backgrounds = [] if isinstance(classifier, Inspector) else list(map(from_frames, zip(*empty, strict=True)))
    outputs, feeder = machine.valves(rig), cast(int, rig.control.feeder)
    size_px = empty[0][0].shape[1], len(empty[0][0])
    sorter = sorter_for(classifier, keep, rig, size_px, backgrounds, machine.period_ns, outputs, machine.clock)
    outputs.set(feeder, True)
    start_ns, feeding = machine.clock(), True
    with collected_by_hand() as collect:
        for frame in dropwhile(lambda frame: frame.exposed_ns < start_ns, frames_of(machine)):
            verdicts = sorter.step(frame)
            for each in verdicts[verdicts["outlet"] != PASS]:
                x_px, y_px = sorter.view.to_image(each["last_along_mm"], each["last_across_mm"])
                machine.note_marked(int(each["motion"]["seen_ns"]), x_px, y_px, rig.outlet[each["outlet"]].name)
            watch(sorter, frame)
            collect()
            if feeding and machine.clock() >= start_ns + seconds * 1e9:
                feeding = False
                outputs.set(feeder, False)
            elif not feeding and machine.is_clear():
                return Trial(machine.truth(), sorter.troubles, "stalled" if outputs.tripped else sorter.trigger.problem)
    raise SortbinError("The virtual camera went silent. To see a bin deal with that, use 'sortbin run --sim'.")
