"""What a model of a continuous surface holds, and running it."""

import math
from typing import Annotated, NamedTuple

import cv2
import numpy as np
from msgspec import Meta

from edge.inference.alarm import log_odds, two_scores
from edge.inference.model import Record, Trained
from edge.inference.sights import Discs, Tiles
from edge.inference.stage import expect
from edge.inference.stages import AnyStage, chain, check_replay
from edge.surface.defects import JOIN_PX, Defect, join_all
from edge.surface.strips import MAX_STRIP_PX, MIN_STRIP_PX, Levels, Strip, board_mask, sampled, tops_of
from edge.vision.finder import MAX_FRAME_PX, as_frame

CLEAR, DEFECT = range(2)  # the classes' places

_MAX_ZOOM = 4


class StripExample(Record, frozen=True):
    """Part of a strip, and what the model's maker computed from it."""

    pixels: np.ndarray
    mask: np.ndarray
    features: np.ndarray
    scores: np.ndarray

    def strip(self) -> Strip:
        pixels = expect(self.pixels, np.uint8, *self.pixels.shape[:2], 3)
        if len(pixels) > MAX_STRIP_PX or not 8 <= min(pixels.shape[:2]) <= max(pixels.shape[:2]) <= MAX_FRAME_PX:
            raise ValueError("its example strips are impossible")
        return Strip(as_frame(pixels), expect(self.mask, np.uint8, *sampled(pixels).shape).clip(0, 1))


class SurfaceModel(Trained, frozen=True, kw_only=True, tag="surface"):
    strip_px: Annotated[int, Meta(ge=MIN_STRIP_PX, le=MAX_STRIP_PX)]  # along the belt; each is judged once
    levels: Levels
    false_alarms: Annotated[float, Meta(ge=0, le=1)] | None  # as asked for; None for the equal error rate
    stages: Annotated[tuple[Tiles | Discs | AnyStage, ...], Meta(min_length=2, max_length=16)]
    examples: Annotated[tuple[StripExample, ...], Meta(min_length=1, max_length=8)]


class Finding(NamedTuple):
    score: float  # the strip's, for a defect; over a half, there is one
    defects: list[Defect]


class Inspector:
    """A surface model ready to run. Like a Classifier, it replays its examples when it is made."""

    def __init__(self, model: SurfaceModel) -> None:
        self.model = model
        first, *rest = model.stages
        later = [stage for stage in rest if not isinstance(stage, Tiles | Discs)]
        if not isinstance(first, Tiles | Discs) or len(later) < len(rest):
            raise ValueError("tiles or discs must be its first stage, and no other")
        self.look, self.feature_names = first.look, first.names
        self.classify, outputs = chain(later, len(first.names))
        if outputs != 2 or len(set(model.classes)) != 2 or model.keep != model.classes[:1]:
            raise ValueError("its classes do not match its classifier")
        for example in model.examples:
            check_replay(self.look(example.strip()).rows, self.classify, example.features, example.scores)

    def zoom_at(self, mm_per_px: float | None) -> float:
        """Return by how much pictures of some scale are enlarged, to be like those that it learned from."""
        zoom = mm_per_px / self.model.mm_per_px if mm_per_px and self.model.mm_per_px else 1
        return 1 if abs(zoom - 1) < 0.05 else min(max(zoom, 1 / _MAX_ZOOM), _MAX_ZOOM)

    def judge(
        self, pixels: np.ndarray, zoom: float = 1, keenness: float = 1, blind: np.ndarray | None = None
    ) -> Finding | None:
        """Judge one strip, or return None if it shows no board. `keenness` multiplies the odds of a defect."""
        height, width = pixels.shape[:2]
        if zoom != 1:
            size = min(max(round(width * zoom), 8), MAX_FRAME_PX), max(round(height * zoom), 8)
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        pixels = as_frame(pixels)
        mask = board_mask(pixels, self.model.levels)
        if blind is not None:
            mask[cv2.resize(blind, mask.shape[::-1], interpolation=cv2.INTER_AREA) > 0] = 0
        look = self.look(Strip(pixels, mask))
        if not len(look.rows):
            return None
        odds = log_odds(self.classify(look.rows)) + math.log(keenness)
        score = float(two_scores(np.exp(np.sort(odds)[None, -look.jury :].mean(axis=1)))[0, DEFECT])
        defects = look.locate(two_scores(np.exp(odds))[:, DEFECT]) if score > 0.5 else []
        return Finding(score, [each.moved(0, 0, width / pixels.shape[1], height / len(pixels)) for each in defects])

    def strips_of(self, picture: np.ndarray, mm_per_px: float | None) -> list[tuple[int, int, Finding]]:
        """Judge a whole picture. Return the top and the bottom of each strip that shows board, with its finding."""
        zoom = self.zoom_at(mm_per_px)
        height = min(round(self.model.strip_px / zoom), len(picture))
        found = ((top, self.judge(picture[top : top + height], zoom)) for top in tops_of(len(picture), height))
        return [(top, top + height, finding) for top, finding in found if finding]


def defects_of(strips: list[tuple[int, int, Finding]]) -> list[Defect]:
    return join_all((each.moved(0, top) for top, _, finding in strips for each in finding.defects), JOIN_PX)
