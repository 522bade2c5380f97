"""Loading every kernel before the first object comes, since a first call takes far longer than a frame."""

import numpy as np

from calibration.background import WHITE, from_frames
from edge.cameras.camera import Frame
from edge.clock import VirtualClock
from edge.inference.classifier import Classifier
from edge.inference.surface_model import Inspector
from edge.rig import Rig
from edge.sorting.loop import Sorter
from edge.sorting.surface_loop import SurfaceSorter
from edge.sorting.tracks import VERDICT
from edge.valves.ideal import IdealValves


def rehearse(classifier: Classifier | Inspector, rig: Rig) -> None:
    """Sort one dark square, with valves that are wired to nothing."""
    pixels, clock = np.full((64, 64, 3), WHITE, np.uint8), VirtualClock()
    valves = IdealValves(rig.limits, clock, lambda pin, level, due_ns: None)
    if isinstance(classifier, Inspector):
        pixels[:] = classifier.model.levels.board
        pixels[24:40, 24:40] = 0
        for writeable in (True, False):  # cameras give both, and numba tells them apart
            pixels.flags.writeable = writeable
            surface = SurfaceSorter(classifier, rig, (64, 64), 1, valves, clock)
            for exposed_ns in (1, 2):
                surface.step(Frame(pixels, exposed_ns, (Frame(pixels, exposed_ns),) * len(rig.side_camera)))
            surface.trigger.aimer.shots(np.zeros(1, VERDICT))
        return
    belt, sides = from_frames([pixels]), len(rig.side_camera)
    sorter = Sorter(classifier, (), rig, belt, 1, valves, clock, [belt] * sides)
    pixels[24:40, 24:40] = 0
    sorter.step(Frame(pixels, 1, (Frame(pixels, 1),) * sides))
    sorter.finish()
    sorter.finder.absorb(sorter.finder.find(pixels))
    sorter.finder.correction_at(0, 0)
