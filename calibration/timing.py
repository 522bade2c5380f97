"""Finding when air really meets an object, from counts of test objects that were blown off.

A lead is how much sooner than the rig file says a shot is fired. Objects are hit for leads within some window,
and the right lead is its middle.
"""

from collections.abc import Generator

import numpy as np

PROBE_OBJECTS, EDGE_OBJECTS = 5, 20
_PROBES = 13

Search = Generator[list[float], int, float | None]


def search(window_ms: float) -> Search:
    """Yield a lead for each object of a round, and take how many were hit. Return the right lead, or None.

    `window_ms` is about how wide the window is. Once a lead inside it is known, leads spread evenly from there to
    well outside are hit in proportion to how far off that edge is, so one count places each edge.
    """
    for probe in range(_PROBES):
        inside = 0.7 * window_ms * ((probe + 1) // 2) * (1 if probe % 2 else -1)
        if 2 * (yield [inside] * PROBE_OBJECTS) > PROBE_OBJECTS:
            break
    else:
        return None
    edges = []
    for span in (1.2 * window_ms, -1.2 * window_ms):
        edge = inside
        for _ in range(3):
            hits = yield (edge + span * (np.arange(EDGE_OBJECTS) + 0.5) / EDGE_OBJECTS).tolist()
            edge += span * hits / EDGE_OBJECTS
            if hits < EDGE_OBJECTS:
                break
        else:
            return None
        edges.append(edge)
    return sum(edges) / 2 if edges[0] - edges[1] > 0.3 * window_ms else None


def split(leads_ms: tuple[float, float], speeds_mm_s: tuple[float, float]) -> tuple[float, float]:
    """Return what to add to the valves' delay and to their distance, from the right leads at two speeds."""
    slowness = 1000 / speeds_mm_s[0], 1000 / speeds_mm_s[1]
    distance_mm = (leads_ms[1] - leads_ms[0]) / (slowness[0] - slowness[1])
    return leads_ms[0] + distance_mm * slowness[0], distance_mm
