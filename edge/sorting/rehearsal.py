"""Loading every kernel before the first object comes, since a first call takes far longer than a frame."""

import numpy as np

from calibration.background import WHITE, from_frames
from edge.cameras.camera import Frame
from edge.clock import VirtualClock
from edge.inference.model import Classifier
from edge.rig import Rig
from edge.sorting.loop import Sorter
from edge.valves.ideal import IdealValves


def rehearse(classifier: Classifier, rig: Rig) -> None:
    """Sort one dark square, with valves that are wired to nothing."""
    pixels, clock = np.full((64, 64, 3), WHITE, np.uint8), VirtualClock()
    valves = IdealValves(rig.limits, clock, lambda pin, level, due_ns: None)
    belt, sides = from_frames([pixels]), len(rig.side_camera)
    sorter = Sorter(classifier, (), rig, belt, 1, valves, clock, [belt] * sides)
    pixels[24:40, 24:40] = 0
    sorter.step(Frame(pixels, 1, (Frame(pixels, 1),) * sides))
    sorter.finish()
    sorter.finder.absorb(sorter.finder.find(pixels))
    sorter.finder.correction_at(0, 0)
