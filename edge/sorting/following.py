"""Carrying tracks from one frame to the next."""

import math

import numpy as np

from edge.jit import kernel, step
from edge.sorting.flow import measure_pace, update_motion
from edge.sorting.matching import expected, in_view, match, usual_speed
from edge.sorting.motion import add_sighting, restart
from edge.sorting.tracks import NONE
from edge.sorting.unpaired import (
    TRUSTED,
    account_for_unpaired,
    is_new,
)

_STRAY_PX = 2.5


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
        spot["cells"], spot["held_cells"], spot["settled"] = blob["cells"], 0, False
        spot["is_clump"], spot["is_crowded"] = blob["is_clump"], blob["is_clump"] or blob["oval_xx"] != 0


@step
def _see(track: np.void, spot: np.void, flow: np.void) -> None:
    motion = track["motion"]
    motion["seen_ns"], motion["length_mm"], motion["width_mm"] = flow["frame_ns"], spot["length_mm"], spot["width_mm"]
    motion["along_mm"] = track["last_along_mm"] = spot["along_mm"]
    motion["across_mm"] = track["last_across_mm"] = spot["across_mm"]
    track["cells"], track["missed"] = spot["cells"], 0
    track["doubtful"] &= track["seen"] + 1 < TRUSTED and 2 * spot["cells"] < flow["usual_cells"]
    track["seen"], track["clumped"] = track["seen"] + 1, track["clumped"] + spot["is_clump"]
    moved_mm = abs(spot["along_mm"] - track["rest_along_mm"]) + abs(spot["across_mm"] - track["rest_across_mm"])
    if track["seen"] == 1 or moved_mm > 4 * flow["mm_per_px"]:
        track["rest_along_mm"], track["rest_across_mm"] = spot["along_mm"], spot["across_mm"]
        track["rest_ns"], track["rest_verdicts"] = flow["frame_ns"], flow["verdicts"]


@step
def _extend(track: np.void, spot: np.void, flow: np.void) -> None:
    """One sighting off a track's line is taken for a flaw. Two in a row are a bounce, and begin a new line."""
    motion, sightings = track["motion"], track["sightings"]
    seconds, travel = (flow["frame_ns"] - motion["seen_ns"]) * 1e-9, expected(track, flow, math.nan)[2]
    off_mm = math.hypot(
        spot["along_mm"] - motion["along_mm"] - travel,
        spot["across_mm"] - motion["across_mm"] - motion["drift"] * seconds,
    )
    strays = sightings["time"][0] >= 4 and off_mm > _STRAY_PX * flow["mm_per_px"] + 0.02 * motion["length_mm"]
    if strays and track["strayed"]:
        restart(sightings, motion["seen_ns"], track["last_along_mm"], track["last_across_mm"])
    track["strayed"] = strays and not track["strayed"]
    _see(track, spot, flow)
    if not track["strayed"]:
        add_sighting(sightings, flow["frame_ns"], spot["along_mm"], spot["across_mm"])


@step
def _begin(track: np.void, spot: np.void, index: int, flow: np.void) -> None:
    track["number"], track["spot"], track["settled"], track["gone"] = flow["numbered"], index, spot["settled"], False
    track["seen"] = track["views"] = track["own_views"] = track["sides"] = track["clumped"] = 0
    track["guessed"] = track["strayed"] = False
    before_mm = spot["along_mm"] - flow["speed"] * (flow["frame_ns"] - flow["last_frame_ns"]) * 1e-9
    track["doubtful"] = 2 * spot["cells"] < flow["usual_cells"] and in_view(before_mm, spot["length_mm"], flow)
    track["scores"][:] = 0.0
    track["first_along_mm"], motion = spot["along_mm"], track["motion"]
    _see(track, spot, flow)
    restart(track["sightings"], flow["frame_ns"], spot["along_mm"], spot["across_mm"])
    motion["speed"], motion["acceleration"] = usual_speed(flow, spot["along_mm"]), flow["acceleration"]
    motion["drift"] = 0.0
    flow["numbered"] += 1


@kernel
def pair_side(
    flows: np.ndarray,
    slots: np.ndarray,
    bit: int,
    along_mm: np.ndarray,
    cells: np.ndarray,
    frame_ns: int,
    due: np.ndarray,
) -> int:
    """Fill `due` with the (tracks, blobs) that a side camera has yet to measure, and return how many."""
    flow, count = flows[0], 0
    pace = 0.0 if math.isnan(flow["pace"]) else flow["pace"]
    for index, track in enumerate(slots[: flow["tracks"]]):
        place_mm, best = track["last_along_mm"] + pace * (frame_ns - track["motion"]["seen_ns"]) * 1e-9, NONE
        for blob in range(0 if track["settled"] or track["sides"] & bit or track["seen"] < 2 else len(cells)):
            if 3 * abs(along_mm[blob] - place_mm) < track["motion"]["length_mm"] and (
                best == NONE or cells[blob] > cells[best]
            ):
                best = blob
        if best != NONE:
            due[0, count], due[1, count], track["sides"], count = index, best, track["sides"] | bit, count + 1
    return count


@kernel
def follow(
    blobs: np.ndarray,
    frame_ns: int,
    belt_mm_s: float,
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
    for track in tracks[: 0 if math.isnan(belt_mm_s) else len(tracks)]:  # a track's own fit lags a belt that pauses
        if track["seen"] == 1 or abs(track["last_along_mm"] - track["first_along_mm"]) > 4 * flow["mm_per_px"]:
            track["motion"]["speed"], track["motion"]["acceleration"] = belt_mm_s, 0.0
    match(tracks, spots, flow)
    measure_pace(tracks, spots, flow)
    for track in tracks:
        if track["spot"] != NONE:
            _extend(track, spots[track["spot"]], flow)
    update_motion(tracks, flow)
    account_for_unpaired(tracks, spots, flow)
    for index, spot in enumerate(spots):
        if is_new(spot):
            if flow["tracks"] == len(slots):
                flow["unjudged"] += 1
                continue
            _begin(slots[flow["tracks"]], spot, index, flow)
            flow["tracks"] += 1
    count = 0
    for index, track in enumerate(slots[: flow["tracks"]]):
        # The views of a rolling fruit are spread over its way, so that they show different sides.
        way_mm = 2 * flow["half_view_mm"] - 1.5 * track["motion"]["length_mm"]
        turned = (views - 1) * abs(track["last_along_mm"] - track["viewed_along_mm"]) > 0.8 * way_mm
        if track["guessed"] and track["spot"] != NONE and not track["settled"] and views:
            spot = spots[track["spot"]]
            if not (spot["is_crowded"] or spot["at_side"]):
                track["views"] = track["own_views"] = track["sides"] = 0
        wanted = track["own_views"] < views and (turned or not track["own_views"]) and not track["settled"]
        if wanted and track["spot"] != NONE and not spots[track["spot"]]["at_side"]:
            due[0, count], due[1, count] = index, track["spot"]
            track["own_views"], track["viewed_along_mm"] = track["own_views"] + 1, track["last_along_mm"]
            track["guessed"] = spots[track["spot"]]["is_crowded"] and track["own_views"] == 1
            count += 1
    return count
