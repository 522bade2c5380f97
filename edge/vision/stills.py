"""Finding the objects of a picture that comes with no empty frame."""

import math

import numpy as np

from calibration.background import CELL_PX
from edge.vision.backdrop import from_photo
from edge.vision.belt import SOLID
from edge.vision.finder import Finder, as_frame
from edge.vision.sizing import ANYTHING, Product
from edge.vision.tray import tray_in

_DUST_SHARE = 0.05  # of the usual object in a photo: the median by area
_CRUMB, _MOSTLY_IN_VIEW = 0.25, 0.42  # likewise, on a tray
_LEAST_TRAY_PX = 160
_FEW, _MANY = 3, 8  # make a trayful; and one so full that some must run over the photo's edge
MOST_OF_ALL = 0.62  # one object with this share of all their area is what was photographed


def find_in_photo(photo: np.ndarray, product: Product = ANYTHING) -> tuple[Finder, np.ndarray]:
    """Return the objects, largest first, and their finder.

    People crop tightly, so an object may touch the edge if it is central or the largest. Dust is left out.
    """
    finder = Finder(from_photo(as_frame(photo)), product)
    blobs = finder.find(photo)
    is_cut = blobs["cut_x"] | blobs["cut_y"]
    box_width, box_height = blobs["x1"] - blobs["x0"], blobs["y1"] - blobs["y0"]
    height, width, _ = photo.shape
    if len(blobs) == 1 and not is_cut[0] and _is_no_tray(blobs[0], photo):
        return finder, blobs
    central = (abs(blobs["x_px"] / width - 0.5) < 0.2) & (abs(blobs["y_px"] / height - 0.5) < 0.2)
    largest = (blobs["cells"] == blobs["cells"].max(initial=0)) & (box_width < width) & (box_height < height)
    compact = blobs["width_px"] * blobs["height_px"] < 1.5 * box_width * box_height  # unlike the rim of a tray
    found = _largest_first(blobs[~is_cut | ((central | largest) & compact)])
    is_portrait = len(found) and found[0]["cells"] > MOST_OF_ALL * blobs["cells"].sum() and _is_no_tray(found[0], photo)
    if not is_portrait and min(height, width) >= _LEAST_TRAY_PX and (trayful := _on_tray(photo, product)):
        return trayful
    usual = found["cells"][2 * np.cumsum(found["cells"]) >= found["cells"].sum()].max(initial=0)
    return finder, found[found["cells"] >= _DUST_SHARE * usual]


def _is_no_tray(blob: np.void, photo: np.ndarray) -> bool:
    """Against a dark rim or table, the floor of a tray is itself one large blob."""
    return blob["fill"] > 0.98 or blob["cells"] * CELL_PX**2 < 0.35 * photo.shape[0] * photo.shape[1]


def _largest_first(blobs: np.ndarray) -> np.ndarray:
    return blobs[np.argsort(-blobs["cells"], kind="stable")]


def _on_tray(photo: np.ndarray, product: Product) -> tuple[Finder, np.ndarray] | None:
    if not (tray := tray_in(as_frame(photo))):
        return None
    finder = Finder(tray.background, product)
    finder.find_all_under(tray.dark_percent)
    finder.find(tray.pixels)  # to learn their size
    if product.rounded:
        tray.uncover(photo, finder.find(tray.pixels), CELL_PX * math.sqrt(finder.usual_cells / math.pi))
    blobs, usual = finder.find(tray.pixels), finder.usual_cells
    of_cut = _MOSTLY_IN_VIEW if len(blobs) >= _MANY else math.inf
    blobs = blobs[blobs["cells"] > np.where(blobs["cut_x"] | blobs["cut_y"], of_cut, _CRUMB) * max(usual, 1)]
    is_round = (blobs["cells"] > 0.7 * usual) & (blobs["aspect"] < 1.6)
    is_rims_shadow = (blobs["level"] < SOLID) & (tray.depths_px(blobs) < 1.2 * CELL_PX * math.sqrt(usual)) & ~is_round
    blobs = blobs[~is_rims_shadow]
    is_trayful = usual and len(blobs) >= _FEW and blobs["cells"].max() < MOST_OF_ALL * blobs["cells"].sum()
    return (finder, _largest_first(blobs)) if is_trayful else None
