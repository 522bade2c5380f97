"""Which spot of this frame belongs to which track."""

import math

import numpy as np

from edge.jit import kernel, step
from edge.sorting.motion import restart, speed_after
from edge.sorting.tracks import BANDS, NONE

AREA_RATIO = 1.6  # more than this between frames, and objects have joined or parted
_VOTERS = 8  # tracks that propose a speed


@step
def expected(track: np.void, flow: np.void, speed: float) -> tuple[float, float, float]:
    """Return where a track should be now, along and across, and how far it has come.

    It moves as it has so far, unless `speed` is a number.
    """
    motion = track["motion"]
    seconds = (flow["frame_ns"] - motion["seen_ns"]) * 1e-9
    travel = seconds * (motion["speed"] + motion["acceleration"] * seconds / 2 if math.isnan(speed) else speed)
    return track["last_along_mm"] + travel, track["last_across_mm"] + motion["drift"] * seconds, travel


@step
def in_view(along_mm: float, length_mm: float, flow: np.void) -> bool:
    """Say whether an object there is surely clear of both ends of the frame."""
    return abs(along_mm) + 0.75 * length_mm + 4 * flow["mm_per_px"] < flow["half_view_mm"]


@step
def _band(along_mm: float, flow: np.void) -> int:
    return int(min(max(0.0, (along_mm / flow["half_view_mm"] + 1) * BANDS / 2), BANDS - 1))


@step
def _could_be(track: np.void, spot: np.void, across_mm: float, flow: np.void) -> float:
    """Return a cost, under 1 if the spot has the track's size and is in its lane."""
    small, large = min(track["cells"], spot["cells"]), max(track["cells"], spot["cells"])
    if spot["at_end"] or large > AREA_RATIO * small + 4:
        return 1.0
    lane_mm = 0.5 * track["motion"]["width_mm"] + 4 * flow["mm_per_px"]
    return ((spot["across_mm"] - across_mm) / lane_mm) ** 2 + 0.5 * (large - small) / (large + 8)


@kernel
def _pair(tracks: np.ndarray, spots: np.ndarray, flow: np.void, speed: float) -> tuple[int, int, float]:
    """Give each track its cheapest spot. Return the pairs, what is left that should have paired, and the cost."""
    for spot in spots:
        spot["track"], spot["cost"] = NONE, 1.0
    for index, track in enumerate(tracks):
        along, across, travel = expected(track, flow, speed)
        doubt = 0.25 if math.isnan(speed) and track["sightings"]["time"][0] < 2 else 0.08
        reach_mm = 0.5 * track["motion"]["length_mm"] + doubt * abs(travel) + 4 * flow["mm_per_px"]
        track["spot"], best, least = NONE, NONE, 1.0
        for band in range(_band(along - reach_mm, flow), _band(along + reach_mm, flow) + 1):
            other = flow["last_in_band"][band]
            while other != NONE:
                spot = spots[other]
                cost = _could_be(track, spot, across, flow) + ((spot["along_mm"] - along) / reach_mm) ** 2
                if cost < min(least, spot["cost"]):
                    best, least = other, cost
                other = spot["before"]
        if best != NONE:
            if spots[best]["track"] != NONE:
                tracks[spots[best]["track"]]["spot"] = NONE
            track["spot"], spots[best]["track"], spots[best]["cost"] = best, index, least
    pairs = strays = 0
    total = 0.0
    for track in tracks:
        if track["spot"] == NONE and track["motion"]["seen_ns"] == flow["last_frame_ns"]:
            strays += in_view(expected(track, flow, speed)[0], track["motion"]["length_mm"], flow)
    travel = (flow["speed"] if math.isnan(speed) else speed) * (flow["frame_ns"] - flow["last_frame_ns"]) * 1e-9
    for spot in spots:
        if spot["track"] != NONE:
            pairs, total = pairs + 1, total + spot["cost"]
        elif not spot["at_end"]:
            strays += in_view(spot["along_mm"] - travel, spot["length_mm"], flow)
    return pairs, strays, total


@step
def _merit(pairs: int, strays: int, cost: float) -> float:
    return 2 * pairs - strays - cost


@kernel
def _vote(tracks: np.ndarray, spots: np.ndarray, flow: np.void, to_beat: float) -> float:
    """Return the one speed that best explains the frame, or NaN. Of equals, the slowest forward one wins."""
    best, voters = math.nan, 0
    seconds = (flow["frame_ns"] - flow["last_frame_ns"]) * 1e-9
    for index in range(len(tracks) - 1, -1, -1):  # the newest are upstream, and likeliest to be in view still
        track = tracks[index]
        if track["motion"]["seen_ns"] != flow["last_frame_ns"] or voters == _VOTERS:
            continue
        voters += 1
        for spot in spots:
            if _could_be(track, spot, track["last_across_mm"], flow) < 1:
                travel = spot["along_mm"] - track["last_along_mm"]
                merit = _merit(*_pair(tracks, spots, flow, travel / seconds))
                merit -= 0.05 * abs(travel) / flow["half_view_mm"] + 0.9 * (travel < -4 * flow["mm_per_px"])
                if merit > to_beat:
                    best, to_beat = travel / seconds, merit
    return best


@kernel
def _pair_odd_ones(tracks: np.ndarray, spots: np.ndarray, flow: np.void) -> None:
    """Give a new track that is not where the common motion puts it the next free spot of its size in its lane."""
    for index, track in enumerate(tracks):
        new = track["spot"] == NONE and track["seen"] == 1 and track["motion"]["seen_ns"] == flow["last_frame_ns"]
        if not new or not in_view(expected(track, flow, math.nan)[0], track["motion"]["length_mm"], flow):
            continue
        best, least = NONE, math.inf
        for other, spot in enumerate(spots):
            travel = spot["along_mm"] - track["last_along_mm"]
            free = spot["track"] == NONE and -4 * flow["mm_per_px"] < travel < least
            if free and _could_be(track, spot, track["last_across_mm"], flow) < 0.5:
                best, least = other, travel
        if best != NONE:
            track["spot"], spots[best]["track"] = best, index


@kernel
def match(tracks: np.ndarray, spots: np.ndarray, flow: np.void) -> None:
    """Link tracks and spots. Objects may move further than their spacing, so the nearest is not the answer."""
    flow["last_in_band"][:] = NONE
    for index, spot in enumerate(spots):
        band = _band(spot["along_mm"], flow)
        spot["before"], flow["last_in_band"][band] = flow["last_in_band"][band], index
    pairs, strays, cost = _pair(tracks, spots, flow, math.nan)
    unknown = math.isnan(flow["speed"])
    speed = math.nan
    if unknown or strays > pairs:
        speed = _vote(tracks, spots, flow, -math.inf if unknown else _merit(pairs, strays, cost) + 1)
        _pair(tracks, spots, flow, speed)
    if not math.isnan(speed):
        flow["speed"], flow["past_weight"], flow["past_bend"] = speed, 0.0, 0.0
        for track in tracks:
            motion = track["motion"]
            if track["spot"] != NONE:
                restart(track["sightings"], motion["seen_ns"], track["last_along_mm"], track["last_across_mm"])
            elif track["seen"] == 1:
                motion["speed"] = speed
    _pair_odd_ones(tracks, spots, flow)


@step
def usual_speed(flow: np.void, along_mm: float) -> float:
    return 0.0 if math.isnan(flow["speed"]) else speed_after(flow["speed"], flow["acceleration"], along_mm)
