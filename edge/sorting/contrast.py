"""How well a model's classes stand out on a belt, by laying its example patches there."""

import numpy as np

from calibration.background import CELL_PX, Background, cells_of
from calibration.tables import NO_STAINS
from edge.inference.model import Model
from edge.vision.belt import FAINT, belt_of
from edge.vision.finder import as_frame
from edge.vision.grey import promote_grey
from edge.vision.grid import grid_for, kinds_of, mark

_TILES = 64
_LIGHT_BELT = 100  # levels; on a darker or a coloured one juice hardly shows
_DARKEST_JUICE = 36
_STAIN_PERCENTS = (50, 60, 70, 80)


def _shares_seen(model: Model, background: Background, stain_percent: int, by_edge_too: bool) -> np.ndarray:
    """Return the share of each class's area that is not taken for belt."""
    examples, classes = model.examples, range(len(model.classes))
    chosen = np.concatenate([np.flatnonzero(examples.labels == n)[: max(_TILES // len(classes), 1)] for n in classes])
    seen, corrected = (np.median(each[::8, ::8], axis=(0, 1)) for each in (background.colour, background.corrected))
    zoom, margin = max(48 // model.patch_px, 1), ((0, 0), (4, 4 + -model.patch_px % CELL_PX), (4, 4))
    mask = np.pad(examples.mask[chosen], margin).repeat(zoom, 1).repeat(zoom, 2)
    colour = np.pad(examples.colour[chosen].transpose(0, 2, 3, 1), (*margin, (0, 0))).repeat(zoom, 1).repeat(zoom, 2)
    exposed = (np.arange(256)[:, None] * (seen + 8) / (corrected + 8)).clip(0, 255).astype(np.uint8)
    frame = as_frame(np.concatenate(np.where(mask[..., None], exposed[colour, np.arange(3)], seen.astype(np.uint8))))
    plain = np.broadcast_to(seen, cells_of(frame).shape)
    grid = grid_for(*plain.shape[:2])
    mark(
        frame,
        belt_of(Background(plain, plain, background.noise, frame.shape[1::-1]), stain_percent),
        grid,
        0,
        len(plain),
    )
    if by_edge_too:
        promote_grey(grid, False)
    inside = cells_of(np.concatenate(mask)).reshape(len(chosen), -1)
    found = inside * (kinds_of(grid) > FAINT).reshape(len(chosen), -1)
    found_cells, cells = (np.bincount(examples.labels[chosen], a.sum(axis=1), len(classes)) for a in (found, inside))
    return np.where(cells > 0, found_cells / np.maximum(cells, 1), 1)


def faint_classes(model: Model, background: Background) -> list[str]:
    """Return the classes so like the belt that they would be missed, or seen in pieces."""
    shares = _shares_seen(model, background, NO_STAINS, by_edge_too=True)
    return [name for name, share in zip(model.classes, shares, strict=True) if share < 0.75]


def stain_limits(model: Model, background: Background) -> tuple[int, int]:
    """Return how dark any stain, and red juice, may be and yet be ignored without losing any of the product.

    Both are in percent of the belt's brightness.
    """
    belt = np.median(background.corrected[::8, ::8], axis=(0, 1))
    if belt.min() < max(_LIGHT_BELT, 0.7 * belt.max()):
        return NO_STAINS, NO_STAINS
    whole = _shares_seen(model, background, NO_STAINS, by_edge_too=False)
    harmless = (n for n in _STAIN_PERCENTS if (_shares_seen(model, background, n, False) >= 0.96 * whole).all())
    if (stain_percent := next(harmless, NO_STAINS)) == NO_STAINS:
        return NO_STAINS, NO_STAINS
    examples, juice_percent = model.examples, _DARKEST_JUICE
    for colour, mask in zip(examples.colour[..., ::2, ::2], examples.mask[:, ::2, ::2] > 0, strict=True):
        blue, green, red = 100 * colour[:, mask] / belt[:, None]
        if mask.any() and abs((blue - green).sum()) < 0.7 * (red - green).sum():
            juice_percent = max(juice_percent, round(np.sort(blue + 2 * green + red)[len(red) // 4] / 4) + 3)
    return stain_percent, min(juice_percent, NO_STAINS)
