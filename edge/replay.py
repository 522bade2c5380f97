"""Running the loop on a recorded clip."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from msgspec.structs import replace

from calibration.background import Background, from_frames
from edge.cameras.camera import Frame
from edge.cameras.clip import Clip
from edge.inference.classifier import Classifier
from edge.inference.surface_model import Inspector
from edge.rig import Control, Rig
from edge.sorting.base import Troubles
from edge.sorting.modes import sorter_for
from edge.sorting.routing import PASS
from edge.sorting.surface_loop import SurfaceSorter
from edge.valves.ideal import IdealValves
from edge.video import Video, draw_nozzles, draw_tracks

_LEARN_SPAN, _LEARN_FRAMES = 512, 48  # spread out, so that slow objects move clear of where they were


@dataclass(frozen=True)
class Judged:
    label: str
    outlet: str | None
    confidence: float
    track: int


@dataclass(frozen=True)
class JudgedDefect(Judged):
    kind: str
    along_mm: float  # upstream of the first frame's centre
    across_mm: float
    length_mm: float
    width_mm: float


@dataclass(frozen=True, order=True)
class Pulse:
    on_s: float
    pin: int
    off_s: float


@dataclass(frozen=True)
class Replay:
    frames: int
    objects: list[Judged]
    pulses: list[Pulse]
    troubles: Troubles
    saw_nothing: bool  # of a surface


def learn_background(clip: Clip) -> Background:
    # At random, and not every so many: objects that come at the same rhythm would seem to stand still.
    span = min(clip.length or _LEARN_SPAN, _LEARN_SPAN)
    chosen = {0, *random.Random(0).sample(range(span), min(span, _LEARN_FRAMES))}
    return from_frames(frame.pixels for index, frame in enumerate(islice(clip, span)) if index in chosen)


def replay(
    clip: Clip,
    classifier: Classifier | Inspector,
    rig: Rig,
    video: Video | None = None,
    frames: Iterable[Frame] | None = None,
) -> Replay:
    """Sort a clip. `frames` may be the clip wrapped in a progress bar."""
    opened_ns: dict[int, int] = {}
    pulses: list[Pulse] = []
    objects: list[Judged] = []

    def record_edge(pin: int, level: bool, due_ns: int) -> None:
        if level:
            opened_ns[pin] = due_ns
        else:
            pulses.append(Pulse(opened_ns.pop(pin) / 1e9, pin, due_ns / 1e9))

    def record(verdicts: np.ndarray) -> None:
        rows = verdicts[["number", "label", "outlet", "confidence"]].tolist()
        for row, (number, label, outlet, confidence) in enumerate(rows):
            name = None if outlet == PASS else rig.outlet[outlet].name
            facts = classifier.model.labels[label], name, round(confidence, 4), number
            if not isinstance(sorter, SurfaceSorter):
                objects.append(Judged(*facts))
            elif row < len(sorter.reported):
                (across_mm, run_mm), flaw = sorter.reported[row].centre_mm, sorter.reported[row]
                place_mm = (round(mm, 1) for mm in (run_mm - (sorter.origin_mm or 0), across_mm, *flaw.size_mm[::-1]))
                objects.append(JudgedDefect(*facts, flaw.defect.kind, *place_mm))

    rig = replace(rig, control=Control())  # a clip has no encoder
    valves, count = IdealValves(rig.limits, clip.clock, record_edge), 0
    frame, belts = next(iter(clip)), [] if isinstance(classifier, Inspector) else [learn_background(clip)]
    size_px = frame.pixels.shape[1], len(frame.pixels)
    sorter = sorter_for(classifier, classifier.model.keep, rig, size_px, belts, clip.period_ns, valves, clip.clock)
    for frame in frames or clip:
        count, earlier = count + 1, len(pulses)
        record(sorter.step(frame))
        if video:
            picture, blowing = frame.pixels.copy(), {*opened_ns, *(pulse.pin for pulse in pulses[earlier:])}
            draw_tracks(picture, sorter)
            for row, outlet in enumerate(reversed(rig.outlet)):  # they are out of view, so show them at its end
                draw_nozzles(picture, sorter.view, outlet, sorter.view.length_mm / 2 - 3 - 6 * row, blowing)
            video.add(picture)
    record(sorter.finish(frame))
    valves.finish()
    is_empty = isinstance(sorter, SurfaceSorter) and not sorter.strips
    return Replay(count, sorted(objects, key=lambda judged: judged.track), sorted(pulses), sorter.troubles, is_empty)
