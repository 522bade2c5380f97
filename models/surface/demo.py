"""A model and boards for the demo."""

import tempfile
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from edge.errors import SortbinError
from edge.inference.surface_model import Inspector
from edge.photo_set import parts_of
from edge.virtual.timber import BELT_BGR, blemish, draw_timber
from models.course import Options
from models.recipe import load_recipe
from models.samples import Progress
from models.surface.boards import CLEAR_NAME, DEFECT_NAME, list_boards
from models.surface.recipe import SurfaceRecipe
from models.surface.training import SurfaceCourse

_DRAWN_PER_CLASS = 60


def write_drawn_strips(folder: Path, per_class: int, seed: int) -> None:
    rng = np.random.default_rng([seed, 9])
    for label in (CLEAR_NAME, DEFECT_NAME):
        (folder / label).mkdir(parents=True, exist_ok=True)
        for index in range(per_class):
            strip = draw_timber(128, 400, rng)
            if label == DEFECT_NAME:
                blemish(strip, rng.uniform(40, 360), rng.uniform(10, 118), rng)
            strip = cv2.copyMakeBorder(strip, 0, 0, 40, 40, cv2.BORDER_CONSTANT, value=BELT_BGR)
            seen = (strip + rng.normal(0, 2, strip.shape)).clip(0, 255).astype(np.uint8)
            (folder / label / f"{index}.png").write_bytes(cv2.imencode(".png", seen)[1].tobytes())


def train_for_demo(folder: Path | None, options: Options, progress: Progress) -> Inspector:
    """Learn from a folder's train set, or else from drawn timber."""
    if folder and not parts_of(folder)[1:]:
        raise SortbinError(f"{folder} has no train and test folders. Give --model too, and its boards will be fed.")
    recipe = cast(SurfaceRecipe, load_recipe(options.recipe))
    with tempfile.TemporaryDirectory() as drawn:
        if not folder:
            write_drawn_strips(Path(drawn), _DRAWN_PER_CLASS, options.seed)
        boards = list_boards(parts_of(folder)[0] if folder else Path(drawn), options.keep)
        return SurfaceCourse(boards, recipe, options, progress).best_of(recipe, options.seed).inspector
