"""The motion that all tracks share."""

import math

import numpy as np

from edge.jit import kernel, step
from edge.sorting.motion import bend, fit, speed_after
from edge.sorting.tracks import NONE

_SIGHTING_ERROR_PX = 0.5


@kernel
def update_motion(tracks: np.ndarray, flow: np.void) -> None:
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
                speeds += speed_after(motion["speed"], flow["acceleration"], -motion["along_mm"])
                count += 1
    if count:
        flow["speed"] = speeds / count if math.isnan(flow["speed"]) else (flow["speed"] + speeds / count) / 2


@step
def measure_pace(tracks: np.ndarray, spots: np.ndarray, flow: np.void) -> None:
    """Set the mean speed, since the last frame alone, of what has truly come along. Stuck fruit is left out."""
    count, travel_mm, farthest_mm = 0, 0.0, 0.0
    for summing in range(2):
        for track in tracks:
            if track["spot"] != NONE and track["motion"]["seen_ns"] == flow["last_frame_ns"]:
                along_mm = spots[track["spot"]]["along_mm"]
                step_mm = along_mm - track["last_along_mm"]
                if along_mm - track["first_along_mm"] > track["motion"]["length_mm"] / 2:
                    farthest_mm = max(farthest_mm, step_mm)
                    if summing and 2 * step_mm > farthest_mm - 4 * flow["mm_per_px"]:
                        count, travel_mm = count + 1, travel_mm + step_mm
    flow["pace"] = 1e9 * travel_mm / (count * (flow["frame_ns"] - flow["last_frame_ns"])) if count else math.nan
    flow["pacers"] = count
