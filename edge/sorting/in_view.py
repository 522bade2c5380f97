"""What a loop has in view, for those who draw it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edge.sorting.loop import Sorter
from edge.sorting.routing import PASS
from edge.sorting.surface_loop import SurfaceSorter
from edge.sorting.tracks import NONE

_MARGIN = 1.13  # so that a line round an object does not hide its edge


class InView(NamedTuple):
    number: int
    centre_mm: tuple[float, float]  # along and across, like the next
    size_mm: tuple[float, float]
    label: str  # empty until it is judged
    rejected: bool


def in_view(sorter: Sorter | SurfaceSorter) -> Iterator[InView]:
    """What it yields is fixed now, so another thread may go through it later."""
    labels = sorter.classifier.model.labels
    if isinstance(sorter, Sorter):
        return _of_tracks(sorter.tracker.tracks.copy(), labels, sorter.route, sorter.weights)
    places = [((sorter.place_mm - e.centre_mm[1], e.centre_mm[0]), e.size_mm[::-1]) for e in sorter.flaws.open]
    return (InView(0, *place, labels[-1], True) for place in places)


def _of_tracks(tracks: np.ndarray, labels: tuple[str, ...], route: np.ndarray, weights: np.ndarray) -> Iterator[InView]:
    for track in tracks[tracks["spot"] != NONE]:
        label, is_judged = int((track["scores"][: len(labels)] * weights).argmax()), bool(track["views"])
        centre_mm = track["last_along_mm"], track["last_across_mm"]
        size_mm = _MARGIN * track["motion"]["length_mm"], _MARGIN * track["motion"]["width_mm"]
        rejected = is_judged and bool(route[label] != PASS)
        yield InView(int(track["number"]), centre_mm, size_mm, labels[label] * is_judged, rejected)
