"""What one object of the product is like, and how large those in view are.

A model's size holds only if the scale is known on both sides, so the size is also followed from the objects themselves.
"""

import math
from typing import NamedTuple

import numpy as np

from calibration.background import CELL_PX
from edge.jit import step

OVAL_FILL = 0.97  # a blob this near to an ellipse has no neck
_STEPS = 8  # of the tally, to a doubling of the area
_LEAST_CELLS = 12  # less may be dust
_ENOUGH, _REMEMBERED = 3, 600  # sightings


class Product(NamedTuple):
    rounded: bool = False  # else it has necks of its own, and is never cut
    aspect: float = 1.0  # length over width
    largest: float = math.inf  # area, over the usual
    area_px: float = 0.0  # 0 if it is not known at this scale


ANYTHING = Product()
ROUNDED = Product(rounded=True, aspect=1.35, largest=1.8)  # such as cherries and beans, where no model says


def tally_for(product: Product) -> np.ndarray:
    """Return the area that was seen in objects of each size, and last the number of sightings."""
    tally = np.zeros(24 * _STEPS + 1)
    if (cells := product.area_px / CELL_PX**2) >= 1:
        tally[min(round(_STEPS * math.log2(cells)), len(tally) - 2)], tally[-1] = _ENOUGH * cells, _ENOUGH
    return tally


@step
def note_size(tally: np.ndarray, blob: np.void, product: Product, usual: float) -> None:
    """Count a blob if it looks like one whole object. A raft may too, so none counts for much over the usual."""
    is_one = blob["is_oval"] and 1 / 1.5 < blob["aspect"] / product.aspect < 1.3 if product.rounded else True
    if is_one and blob["cells"] >= _LEAST_CELLS and not (blob["cut_x"] or blob["cut_y"]):
        tally[round(_STEPS * math.log2(blob["cells"]))] += min(
            blob["cells"], (2 if product.area_px else 8) * usual or math.inf
        )
        tally[-1] += 1
        for index in range(len(tally) if tally[-1] > _REMEMBERED else 0):
            tally[index] /= 2


@step
def usual_cells(tally: np.ndarray) -> float:
    """Return the median by area, or 0 until some have been seen."""
    left = tally[:-1].sum() / 2
    for index in range(len(tally) - 1 if tally[-1] >= _ENOUGH else 0):
        if tally[index] >= left:
            return 2 ** ((index - 0.5 + left / tally[index]) / _STEPS)
        left -= tally[index]
    return 0.0
