"""The first stage of a surface model: rows of features from a strip, and from their scores the defects' places."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, NamedTuple

import cv2
import numpy as np
from msgspec import Meta

from edge.inference.stage import Stage
from edge.surface import disc_features, tile_features
from edge.surface.defects import DARK, LIGHT, Defect
from edge.surface.morphology import top_hat
from edge.surface.strips import Strip
from edge.surface.tile_features import TILE_PX

JURY = 4  # tiles: a defect spreads over several, and a speck of dirt does not

_FRINGE = 0.15  # a tile with this score belongs to a defect beside it
_TONES = [tile_features.NAMES.index(name) for name in ("grey_least", "grey_most", "grey_strip")]

Radius = Annotated[int, Meta(ge=1, le=128)]
Threshold = Annotated[int, Meta(ge=0, le=254)]


class Look(NamedTuple):
    rows: np.ndarray  # int32 [places, features]; none if the strip shows no board
    locate: Callable[[np.ndarray], list[Defect]]  # from a score for each row, of which some are over a half
    jury: int = 1  # the strip is judged by the mean log odds of so many rows, the worst


class Tiles(Stage, frozen=True, tag="tiles"):
    colour: bool

    @property
    def names(self) -> tuple[str, ...]:
        return tile_features.NAMES if self.colour else tile_features.GREY_NAMES

    def look(self, strip: Strip) -> Look:
        rows, places = tile_features.measure_tiles(strip, self.colour)
        return Look(rows, partial(_tiles_together, rows, places, strip.pixels.shape), JURY)


def _tiles_together(rows: np.ndarray, places: np.ndarray, shape: tuple[int, ...], scores: np.ndarray) -> list[Defect]:
    grid, found = np.zeros(places.max(axis=0) + 1, np.uint8), []
    grid[*places.T] = scores > _FRINGE
    _, regions, boxes, _ = cv2.connectedComponentsWithStats(grid)
    owners = regions[*places.T]
    for region in np.unique(owners[scores > 0.5]):
        own, (left, top, width, height) = owners == region, (TILE_PX * boxes[region, :4]).tolist()
        tones, margin = rows[own][:, _TONES], TILE_PX // 2
        is_light = tones.max() > -1.25 * tones.min()  # a knot often has a bright halo
        box = max(left - margin, 0), max(top - margin, 0), left + width + margin, top + height + margin
        box = *box[:2], min(box[2], shape[1]), min(box[3], shape[0])
        found.append(Defect(box, float(scores[own].max()), LIGHT if is_light else DARK))
    return found


class Discs(Stage, frozen=True, tag="discs"):
    radii_px: tuple[Radius, Radius]  # for light defects, and for dark ones
    thresholds: tuple[Threshold, Threshold]
    names: tuple[str, ...] = disc_features.NAMES

    def __post_init__(self) -> None:
        if unknown := set(self.names) - set(disc_features.NAMES):
            raise ValueError(f"it needs the feature '{min(unknown)}', which this version of sortbin lacks")
        if len(self.names) > len(set(self.names)):
            raise ValueError("it names a feature twice")

    def look(self, strip: Strip) -> Look:
        rows, columns = disc_features.board_lines(strip)
        if not len(columns):
            return Look(np.empty((0, len(self.names)), np.int32), lambda scores: [])
        grey = disc_features.grey_of(strip, rows, columns)
        hats = top_hat(grey, self.radii_px[0]), top_hat(~grey, self.radii_px[1])
        row = disc_features.measure_pictures((grey, *hats), self.thresholds)
        return Look(row[None, [_PLACES[name] for name in self.names]].copy(), partial(self._worst, hats, rows, columns))

    def _worst(
        self, hats: tuple[np.ndarray, ...], rows: np.ndarray, columns: np.ndarray, scores: np.ndarray
    ) -> list[Defect]:
        """The method judges a strip whole. Its defect is taken to be the spot that is furthest over a threshold."""
        blurred = [cv2.blur(hat, (9, 9)) for hat in hats]
        light, dark = (int(each.max()) - over for each, over in zip(blurred, self.thresholds, strict=True))
        picture = blurred[light <= dark]
        _, peak, _, seed = cv2.minMaxLoc(picture)
        left, top, width, height = cv2.floodFill((picture >= 0.6 * peak).view(np.uint8), None, seed, (2,))[3]
        box = columns[left], rows[top], columns[left + width - 1] + 1, rows[top + height - 1] + 1
        return [Defect(tuple(map(int, box)), float(scores[0]), LIGHT if light > dark else DARK)]  # type: ignore[arg-type]


_PLACES = {name: place for place, name in enumerate(disc_features.NAMES)}
