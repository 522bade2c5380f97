"""The loop for a model of either mode."""

from collections.abc import Sequence

from calibration.background import Background
from edge.clock import Clock
from edge.inference.classifier import Classifier
from edge.inference.surface_model import Inspector
from edge.rig import Rig
from edge.sorting.loop import Sorter
from edge.sorting.surface_loop import SurfaceSorter
from edge.valves.timetable import Valves


def sorter_for(
    classifier: Classifier | Inspector,
    keep: Sequence[str],
    rig: Rig,
    size_px: tuple[int, int],
    backgrounds: Sequence[Background],
    period_ns: int,
    valves: Valves,
    clock: Clock,
) -> Sorter | SurfaceSorter:
    """Objects need a background for each camera, and a surface none."""
    if isinstance(classifier, Inspector):
        return SurfaceSorter(classifier, rig, size_px, period_ns, valves, clock)
    first, *sides = backgrounds
    return Sorter(classifier, keep, rig, first, period_ns, valves, clock, sides)
