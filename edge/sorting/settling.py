"""Fixing each track's verdict, once: when it leaves view, or earlier if its nozzles cannot wait."""

import math

import numpy as np

from edge.inference.fusion import add_view, best_label
from edge.jit import kernel, step
from edge.sorting.aim import pulse_for
from edge.sorting.matching import expected, in_view
from edge.sorting.motion import bend
from edge.sorting.routing import PASS
from edge.sorting.tracks import NONE

REMEMBERED = 128  # of the last objects to pass, which a shot at a later one might still hit

_FLECK_CELLS = 16  # something smaller, seen once and then not where it should be, was noise
_MEMORY = 0.98  # how much of earlier tracks' evidence of acceleration is kept, as each new one ends


@kernel
def add_scores(
    slots: np.ndarray, which: np.ndarray, scores: np.ndarray, weights: np.ndarray, badness: np.ndarray
) -> None:
    for row, index in enumerate(which):
        add_view(slots[index]["scores"], slots[index]["views"], scores[row], weights, badness)
        slots[index]["views"] += 1


@step
def _is_left_behind(track: np.void, flow: np.void, objects: int, views: float) -> bool:
    """Say whether a track has been seen to stand while so many objects were judged, and the belt moved so far."""
    travel_mm = flow["speed"] * (track["motion"]["seen_ns"] - track["rest_ns"]) * 1e-9
    return flow["verdicts"] - track["rest_verdicts"] >= objects and travel_mm > 2 * views * flow["half_view_mm"]


@kernel
def find_marks(flows: np.ndarray, slots: np.ndarray, spots: np.ndarray) -> int:
    """Fill in the spots of tracks that are no part of the flow, and return how many."""
    count = 0
    for track in slots[: flows[0]["tracks"]]:
        if track["spot"] != NONE and _is_left_behind(track, flows[0], 3, 1.0):
            track["settled"], spots[count], count = True, track["spot"], count + 1
    return count


@step
def _cannot_wait(track: np.void, outlets: np.ndarray, now_ns: int, period_ns: int) -> bool:
    """Say whether a shot might be late after the next frame, or after a lost one too once the motion is well known."""
    wait_s = (now_ns - track["motion"]["seen_ns"] + (3.5 if track["seen"] > 2 else 1.25) * period_ns) * 1e-9
    for outlet in outlets:  # noqa: SIM110 - numba has no any() over a generator
        if pulse_for(track["motion"], outlet, track["clumped"] > 0)[0] < wait_s:
            return True
    return False


@kernel
def settle(
    flows: np.ndarray,
    slots: np.ndarray,
    route: np.ndarray,
    weights: np.ndarray,
    clump: tuple[int, int],
    outlets: np.ndarray,
    now_ns: int,
    period_ns: int,
    ending: bool,
    passes: np.ndarray,
    verdicts: np.ndarray,
) -> int:
    """Fill `verdicts` and return how many, then forget the tracks that are gone.

    `clump` is the label and the outlet of a clump. Where one is NONE or PASS, its scores decide.
    """
    flow, count, kept = flows[0], 0, 0
    for index, track in enumerate(slots[: flow["tracks"]]):
        motion, gone = track["motion"], track["gone"] or ending
        along, _, travel = expected(track, flow, math.nan)
        leaving = track["spot"] == NONE and along * travel > 0 and not in_view(along, motion["length_mm"], flow)
        still = track["seen"] > 1 and abs(track["last_along_mm"] - track["first_along_mm"]) < 4 * flow["mm_per_px"]
        still |= track["doubtful"] or _is_left_behind(track, flow, 1, 0.1)
        flow_mm = flow["speed"] * (motion["seen_ns"] - track["sightings"]["first_ns"]) * 1e-9
        still |= (
            2 * abs(track["last_along_mm"] - track["first_along_mm"]) < motion["length_mm"] < flow_mm / 3
        )  # jostled
        judged = track["views"] > 0 and not still and (track["seen"] > 1 or track["missed"] < 2)
        if not track["settled"] and judged and (gone or leaving or _cannot_wait(track, outlets, now_ns, period_ns)):
            verdict, label = verdicts[count], best_label(track["scores"], weights)
            verdict["number"], verdict["motion"], verdict["label"] = track["number"], motion, label
            verdict["outlet"], verdict["confidence"] = route[label], track["scores"][label]
            verdict["is_clump"] = 2 * track["clumped"] > track["seen"]
            if verdict["is_clump"]:
                flow["clumps"] += 1
                verdict["label"] = clump[0] if clump[0] != NONE else label
                verdict["outlet"] = clump[1] if clump[1] != PASS else route[label]
            if verdict["outlet"] == PASS:
                passes[flow["passes"] % REMEMBERED], flow["passes"] = motion, flow["passes"] + 1
            verdict["last_along_mm"], verdict["last_across_mm"] = track["last_along_mm"], track["last_across_mm"]
            flow["unjudged"] += (gone or leaving) and track["sides"] != flow["sides"]  # one side went unseen
            track["settled"], count = True, count + 1
            flow["usual_cells"] += (track["cells"] - flow["usual_cells"]) / 8
        if gone:
            fleck = track["seen"] == 1 and track["cells"] < _FLECK_CELLS
            flow["unjudged"] += not (track["settled"] or still or fleck)
            weight, total = bend(track["sightings"])
            flow["past_weight"] = _MEMORY * flow["past_weight"] + weight
            flow["past_bend"] = _MEMORY * flow["past_bend"] + total
        else:
            if kept < index:
                slots[kept] = track
            kept += 1
    flow["tracks"], flow["verdicts"] = kept, flow["verdicts"] + count
    return count


@kernel
def list_bystanders(
    flows: np.ndarray, slots: np.ndarray, route: np.ndarray, weights: np.ndarray, passes: np.ndarray
) -> int:
    """Add to the motions of what has passed those of what is likely to, and return how many there are."""
    count = min(flows[0]["passes"], REMEMBERED)
    for track in slots[: flows[0]["tracks"]]:
        if track["views"] and not track["settled"] and route[best_label(track["scores"], weights)] == PASS:
            passes[count], count = track["motion"], count + 1
    return count
