"""Feature families.

Each has NAMES; NOISE, which is how far another camera might move each; and `measure`, which writes them for
every patch in fixed point.

A name fixes its arithmetic, since stored models depend on it: a new formula needs a new name.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edge.cores import share
from edge.jit import kernel
from edge.listing import listed
from edge.vision.patches import SHARED_PATCH_PX, Patches

_MODULES = {
    "colour": "colour",
    "hue": "hue",
    "levels": "levels",
    "texture": "texture",
    "shape": "shape",
    "size": "size",
    "rings": "rings",
    "spots": "spots",
    "ridges": "ridges",
    "patterns": "patterns",
    "curvature": "curvature",
    "window-colour": "window_colour",
    "cooccurrence-r": "cooccurrence:RED",
    "cooccurrence-g": "cooccurrence:GREEN",
    "cooccurrence-b": "cooccurrence:BLUE",
    "cooccurrence-whole": "cooccurrence:WHOLE",
    "signature": "fourier:SIGNATURE",
    "contour": "fourier:CONTOUR",
    "proportions": "proportions",
    "reach": "proportions:REACH",
    "outline-moments": "outline_moments",
    "hue-shares": "hue_shares",
    "variances": "variances",
    "defects": "defects",
}
FAMILIES = {family: listed(__name__, place) for family, place in _MODULES.items()}
EVERYDAY = ("colour", "hue", "levels", "texture", "shape", "size")  # cheap, and useful on most crops
DETAIL = ("rings", "spots", "ridges", "patterns", "curvature")  # dearer, and worth it on some

FAMILY_OF = {name: family for family, module in FAMILIES.items() for name in module.NAMES}
NOISE_OF = {name: noise for each in FAMILIES.values() for name, noise in zip(each.NAMES, each.NOISE, strict=True)}


def needs_scale(name: str) -> bool:
    return name.endswith(("_mm", "_mm2"))


_colour, _hue, _levels, _texture, _shape = (FAMILIES[name].measure for name in EVERYDAY[:5])


@kernel
def _first_five(patches: Patches, rows: np.ndarray, firsts: tuple[int, ...]) -> None:
    """Nearly every model has these. For a few objects, five calls from Python would cost more than the work."""
    _colour(patches, rows, firsts[0])
    _hue(patches, rows, firsts[1])
    _levels(patches, rows, firsts[2])
    _texture(patches, rows, firsts[3])
    _shape(patches, rows, firsts[4])


class Measurer:
    """Computes the named features, and runs no family that has none of them."""

    def __init__(self, names: Sequence[str]) -> None:
        modules = [FAMILIES[family] for family in dict.fromkeys(FAMILY_OF[name] for name in names)]
        computed = [name for module in modules for name in module.NAMES]
        firsts: dict[Any, Any] = {module.measure: computed.index(module.NAMES[0]) for module in modules}
        five = _colour, _hue, _levels, _texture, _shape
        if all(each in firsts for each in five):
            firsts[_first_five] = tuple(map(firsts.pop, five))
        self._kernels = list(firsts.items())
        self._width = len(computed)
        self._picked = None if computed == list(names) else np.array([computed.index(name) for name in names])

    def __call__(self, patches: Patches) -> np.ndarray:
        """Return int32 [objects, features]."""
        rows = np.empty((len(patches.mask), self._width), np.int32)

        def work(_worker: int, first: int, end: int) -> None:
            some, own = (
                (patches, rows) if end - first == len(rows) else (patches.take(slice(first, end)), rows[first:end])
            )
            for measure, column in self._kernels:
                measure(some, own, column)

        share(work, len(rows), SHARED_PATCH_PX // patches.mask.shape[1] ** 2 + 1)
        return rows if self._picked is None else rows.take(self._picked, axis=1)
