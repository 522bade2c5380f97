"""Carrying tracks from one frame to the next."""

import math

import numpy as np

from edge.jit import kernel, step
from edge.sorting.matching import expected, match, usual_speed
from edge.sorting.motion import add_sighting, bend, fit, restart, speed_after
from edge.sorting.tracks import NONE

_MAX_MISSED = 6  # frames
_SIGHTING_ERROR_PX = 0.5


@step
def _place(blobs: np.ndarray, axes: tuple[bool, float, float, float], flow: np.void, spots: np.ndarray) -> None:
    """Turn blobs into spots. `axes` is: travel is vertical, its sign, and the image centre's x and y."""
    vertical, sign, centre_x, centre_y = axes
    for index, blob in enumerate(blobs):
        x = blob["x_px"] - centre_x, blob["width_px"], blob["cut_x"]
        y = blob["y_px"] - centre_y, blob["height_px"], blob["cut_y"]
        along, across = (y, x) if vertical else (x, y)
        spot, scale = spots[index], flow["mm_per_px"]
        spot["along_mm"], spot["length_mm"], spot["at_end"] = sign * along[0] * scale, along[1] * scale, along[2]
        spot["across_mm"], spot["width_mm"], spot["at_side"] = across[0] * scale, across[1] * scale, across[2]
        spot["cells"], spot["settled"] = blob["cells"], False


@step
def _see(track: np.void, spot: np.void, flow: np.void) -> None:
    motion = track["motion"]
    motion["seen_ns"], motion["length_mm"], motion["width_mm"] = flow["frame_ns"], spot["length_mm"], spot["width_mm"]
    motion["along_mm"] = track["last_along_mm"] = spot["along_mm"]
    motion["across_mm"] = track["last_across_mm"] = spot["across_mm"]
    track["cells"], track["missed"] = spot["cells"], 0
    track["seen"] += 1


@step
def _begin(track: np.void, spot: np.void, index: int, flow: np.void) -> None:
    track["number"], track["spot"], track["settled"], track["gone"] = flow["numbered"], index, spot["settled"], False
    track["seen"] = track["views"] = 0
    track["scores"][:] = 0.0
    track["first_along_mm"], motion = spot["along_mm"], track["motion"]
    _see(track, spot, flow)
    restart(track["sightings"], flow["frame_ns"], spot["along_mm"], spot["across_mm"])
    motion["speed"], motion["acceleration"] = usual_speed(flow, spot["along_mm"]), flow["acceleration"]
    motion["drift"] = 0.0
    flow["numbered"] += 1


@kernel
def _update_motion(tracks: np.ndarray, flow: np.void) -> None:
    weight, total = flow["past_weight"], flow["past_bend"]
    for track in tracks:
        own_weight, own_total = bend(track["sightings"])
        weight, total = weight + own_weight, total + own_total
    plain = abs(total) > 3 * _SIGHTING_ERROR_PX * flow["mm_per_px"] * math.sqrt(weight)
    flow["acceleration"] = total / weight if weight > 0 and plain else 0.0
    count, speeds = 0, 0.0
    for track in tracks:
        if track["spot"] != NONE:
            motion = track["motion"]
            fit(track["sightings"], flow["acceleration"], flow["mm_per_px"], motion)
            if abs(track["last_along_mm"] - track["first_along_mm"]) > 4 * flow["mm_per_px"]:  # not a fixed mark
                count, speeds = (
                    count + 1,
                    speeds + speed_after(motion["speed"], flow["acceleration"], -motion["along_mm"]),
                )
    if count:
        flow["speed"] = speeds / count if math.isnan(flow["speed"]) else (flow["speed"] + speeds / count) / 2


@kernel
def _account_for_unpaired(tracks: np.ndarray, spots: np.ndarray, flow: np.void) -> None:
    """Let a track coast while it is part of a larger spot, and end one that has come apart or vanished.

    A spot that holds coasting tracks is marked as theirs, so that it starts none of its own.
    """
    for index, track in enumerate(tracks):
        if track["spot"] != NONE:
            continue
        along, across, _ = expected(track, flow, math.nan)
        motion, joined, parted = track["motion"], False, False
        for spot in spots:
            gap_along, gap_across = 2 * abs(spot["along_mm"] - along), 2 * abs(spot["across_mm"] - across)
            if spot["cells"] > track["cells"] or spot["at_end"]:
                if gap_along < spot["length_mm"] and gap_across < spot["width_mm"]:
                    joined, spot["track"] = True, index
            elif spot["track"] == NONE and gap_along < motion["length_mm"] and gap_across < motion["width_mm"]:
                parted, spot["settled"] = True, track["settled"]
        track["missed"] += not joined
        track["settled"] |= parted
        track["gone"] = parted or track["missed"] > _MAX_MISSED or abs(along) > flow["half_view_mm"]


@kernel
def follow(
    blobs: np.ndarray,
    frame_ns: int,
    axes: tuple[bool, float, float, float],
    views: int,
    flows: np.ndarray,
    slots: np.ndarray,
    spots: np.ndarray,
    due: np.ndarray,
) -> int:
    """Take in a frame's blobs. Fill `due` with the (tracks, blobs) that are to be measured, and return how many."""
    flow, spots = flows[0], spots[: len(blobs)]
    flow["last_frame_ns"], flow["frame_ns"] = flow["frame_ns"], frame_ns
    tracks = slots[: flow["tracks"]]
    _place(blobs, axes, flow, spots)
    match(tracks, spots, flow)
    for track in tracks:
        if track["spot"] != NONE:
            spot = spots[track["spot"]]
            _see(track, spot, flow)
            add_sighting(track["sightings"], frame_ns, spot["along_mm"], spot["across_mm"])
    _update_motion(tracks, flow)
    _account_for_unpaired(tracks, spots, flow)
    for index, spot in enumerate(spots):
        if spot["track"] == NONE and not spot["at_end"]:
            if flow["tracks"] == len(slots):
                flow["unjudged"] += 1
                continue
            _begin(slots[flow["tracks"]], spot, index, flow)
            flow["tracks"] += 1
    count = 0
    for index, track in enumerate(slots[: flow["tracks"]]):
        wanted = track["views"] < views and not track["settled"]
        if wanted and track["spot"] != NONE and not spots[track["spot"]]["at_side"]:
            due[0, count], due[1, count] = index, track["spot"]
            count += 1
    return count
