"""Particle swarm optimisation, with inertia falling from 0.9 to 0.4 and both pulls at 2."""

from collections.abc import Callable

import numpy as np


def swarm(
    costs_of: Callable[[np.ndarray], np.ndarray],
    bounds: np.ndarray,
    particles: int,
    steps: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Return the best place found and its cost. `bounds` is [(low, high), dimensions]; `costs_of` takes all places."""
    low, high = bounds
    places = rng.uniform(low, high, (particles, len(low)))
    speeds, fastest = np.zeros_like(places), 0.2 * (high - low)
    own_best, own_costs = places.copy(), costs_of(places)
    for inertia in np.linspace(0.9, 0.4, steps):
        pulls = 2 * rng.random((2, *places.shape))
        speeds = inertia * speeds + pulls[0] * (own_best - places) + pulls[1] * (own_best[own_costs.argmin()] - places)
        speeds = speeds.clip(-fastest, fastest)
        places = (places + speeds).clip(low, high)
        better = (costs := costs_of(places)) < own_costs
        own_best[better], own_costs[better] = places[better], costs[better]
    return own_best[own_costs.argmin()], float(own_costs.min())
