"""Feature families.

Each has NAMES; NOISE, which is how far another camera might move each; and `measure`, which writes them for
every patch in fixed point.

A name fixes its arithmetic, since stored models depend on it: a new formula needs a new name.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edge.vision.features import (
    colour,
    cooccurrence,
    curvature,
    defects,
    fourier,
    hue,
    hue_shares,
    levels,
    outline_moments,
    patterns,
    proportions,
    ridges,
    rings,
    shape,
    size,
    spots,
    texture,
    variances,
    window_colour,
)
from edge.vision.patches import Patches

FAMILIES: dict[str, Any] = {
    "colour": colour,
    "hue": hue,
    "levels": levels,
    "texture": texture,
    "shape": shape,
    "size": size,
    "rings": rings,
    "spots": spots,
    "ridges": ridges,
    "patterns": patterns,
    "curvature": curvature,
    "window-colour": window_colour,
    "cooccurrence-r": cooccurrence.RED,
    "cooccurrence-g": cooccurrence.GREEN,
    "cooccurrence-b": cooccurrence.BLUE,
    "cooccurrence-whole": cooccurrence.WHOLE,
    "signature": fourier.SIGNATURE,
    "contour": fourier.CONTOUR,
    "proportions": proportions,
    "reach": proportions.REACH,
    "outline-moments": outline_moments,
    "hue-shares": hue_shares,
    "variances": variances,
    "defects": defects,
}
EVERYDAY = ("colour", "hue", "levels", "texture", "shape", "size")  # cheap, and useful on most crops
DETAIL = ("rings", "spots", "ridges", "patterns", "curvature")  # dearer, and worth it on some

FAMILY_OF = {name: family for family, module in FAMILIES.items() for name in module.NAMES}
NOISE_OF = {name: noise for each in FAMILIES.values() for name, noise in zip(each.NAMES, each.NOISE, strict=True)}


def needs_scale(name: str) -> bool:
    return name.endswith(("_mm", "_mm2"))


class Measurer:
    """Computes the named features, and runs no family that has none of them."""

    def __init__(self, names: Sequence[str]) -> None:
        modules = [FAMILIES[family] for family in dict.fromkeys(FAMILY_OF[name] for name in names)]
        computed = [name for module in modules for name in module.NAMES]
        self._kernels = [(module.measure, computed.index(module.NAMES[0])) for module in modules]
        self._width = len(computed)
        self._picked = None if computed == list(names) else np.array([computed.index(name) for name in names])

    def __call__(self, patches: Patches) -> np.ndarray:
        """Return int32 [objects, features]."""
        rows = np.empty((len(patches.mask), self._width), np.int32)
        for measure, first in self._kernels:
            measure(patches, rows, first)
        return rows if self._picked is None else rows.take(self._picked, axis=1)
