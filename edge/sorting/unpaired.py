"""What has become of a track that has no spot in this frame."""

import math

import numpy as np

from edge.jit import kernel, step
from edge.sorting.matching import AREA_RATIO, expected
from edge.sorting.tracks import NONE

_SCRAP_RATIO = 4
TRUSTED = 5  # sightings, after which a track is surely one real object
_MAX_MISSED = 6  # frames


@step
def _holder(track: np.void, spots: np.ndarray, flow: np.void) -> int:
    """Return the larger spot that lies where a track should be."""
    along, across, _ = expected(track, flow, math.nan)
    for index, spot in enumerate(spots):
        holds = 2 * abs(spot["along_mm"] - along) < spot["length_mm"]
        holds &= 2 * abs(spot["across_mm"] - across) < spot["width_mm"]
        if holds and (spot["cells"] > track["cells"] or spot["at_end"]):
            return index
    return NONE


@step
def _hand_to_parts(track: np.void, spots: np.ndarray, flow: np.void) -> bool:
    """Say whether a track has come apart into spots that will have tracks of their own."""
    along, across, _ = expected(track, flow, math.nan)
    parted = False
    for spot in spots:
        within = 2 * abs(spot["along_mm"] - along) < track["motion"]["length_mm"]
        within &= 2 * abs(spot["across_mm"] - across) < track["motion"]["width_mm"]
        if within and spot["track"] == NONE and not spot["at_end"] and spot["cells"] <= track["cells"]:
            if track["seen"] >= TRUSTED and track["missed"] < _MAX_MISSED // 2:
                spot["held_cells"] = spot["cells"]  # a flaw in a few frames is likelier, so wait
            else:
                parted, spot["settled"] = True, track["settled"]
    return parted


@kernel
def account_for_unpaired(tracks: np.ndarray, spots: np.ndarray, flow: np.void) -> None:
    """Let tracks coast while together they make up a spot. End one that was a scrap, came apart or vanished."""
    for track in tracks:
        holder = _holder(track, spots, flow) if track["spot"] == NONE else NONE
        if holder != NONE:
            spots[holder]["held_cells"] += track["cells"]
    for track in tracks:
        if track["spot"] != NONE:
            continue
        holder = _holder(track, spots, flow)
        if holder == NONE:
            replaced = _hand_to_parts(track, spots, flow)
            track["missed"] += 1
        elif spots[holder]["at_end"]:
            replaced = False
        else:
            spot = spots[holder]
            scrap = _SCRAP_RATIO * track["cells"] < spot["cells"]
            replaced = (scrap or is_new(spot)) and track["seen"] < TRUSTED
            spot["settled"] |= track["settled"] and not scrap
        outside = abs(expected(track, flow, math.nan)[0]) > flow["half_view_mm"]
        track["settled"] |= replaced
        track["gone"] = replaced or outside or track["missed"] > _MAX_MISSED


@step
def is_new(spot: np.void) -> bool:
    return spot["track"] == NONE and not spot["at_end"] and AREA_RATIO * spot["held_cells"] < spot["cells"]
