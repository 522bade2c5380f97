"""From photos of a surface to a model, with a threshold that held-out strips have chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import delayed
from msgspec.structs import replace
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from edge.errors import SortbinError
from edge.inference.alarm import Alarm
from edge.inference.model import HeldOut
from edge.inference.stages import chain
from edge.inference.surface_model import Inspector, StripExample, SurfaceModel
from edge.surface.strips import MASK_PX, MIN_STRIP_PX, Strip, has_stripes
from models import honesty, roc, validation
from models.course import Options
from models.learners import Learner, name_of
from models.photos import read_board
from models.samples import Progress, in_parallel
from models.surface.boards import Board, classes_of, levels_of
from models.surface.detection import Detection
from models.surface.discs import DiscTeacher
from models.surface.pieces import Stock
from models.surface.recipe import SurfaceRecipe
from models.surface.scoring import Scored
from models.surface.tiles import TileTeacher
from models.validation import Caution

_UNLESS_NAMED = 0.02  # false alarms, where there are no defects to find an equal error rate by
_EXAMPLE_PX = 192
_FEW_ALARMS = 3


@dataclass(frozen=True)
class Candidate:
    name: str
    inspector: Inspector
    held_out: Detection


class SurfaceCourse:
    """A folder of boards, dealt into folds, on which any number of recipes with one `strip_px` can be tried."""

    def __init__(self, boards: Sequence[Board], recipe: SurfaceRecipe, options: Options, progress: Progress) -> None:
        self.options, self.classes, self.cautions = options, classes_of(boards), list[Caution]()
        self._survey(boards, recipe, progress)
        self.boards = self._stock.boards
        photos, labels = [each.photo for each in self.boards], np.array([each.has_defect for each in self.boards], int)
        self._fingerprints = np.array([photo.fingerprint() for photo in photos], np.uint64)
        pairs = validation.same_files(self._fingerprints)
        self.cautions += honesty.duplicates(photos, pairs, np.arange(len(photos)))
        groups = validation.groups_of(photos, pairs, options.group_by)
        if any(each.boxes for each in self.boards) or not labels.any():  # one photo may then hold both classes
            labels[:] = 0
        elif labels.all():
            raise SortbinError("Every photo has a defect. Add a folder named 'clear', or boxes.")
        self._folds = validation.assign_folds(self.classes[: labels.max() + 1], labels, groups, options.seed)
        self._teachers: dict[bool, TileTeacher | DiscTeacher] = {}
        if not any(each.has_defect for each in self.boards):
            message = "No photo is labelled as a defect, so all were taken to be clear, and defects were drawn on them."
            self.cautions.append(Caution("clear-only", f"{message} What it catches is not known until you evaluate."))

    def _survey(self, boards: Sequence[Board], recipe: SurfaceRecipe, progress: Progress) -> None:
        stock, usable, heights = Stock(boards, levels_of(boards), recipe.strip_px, progress), [], []
        for board in progress(boards, "Reading"):
            picture = read_board(board.photo.path)
            if not has_stripes(picture.pixels, stock.levels) and stock.strip(picture.pixels).mask.any():
                usable.append(board)
                heights.append(len(picture.pixels))
        if len(usable) < len(boards):
            example = next(each.photo.path for each in boards if each not in usable)
            message = f"{len(boards) - len(usable)} photos, such as {example}, have capture stripes or show no board."
            if not usable:
                raise SortbinError(f"{message} Give photos of the board, on a belt that is much darker or lighter.")
            self.cautions.append(Caution("no-board", f"{message} They were left out."))
        self._stock = Stock(
            usable, stock.levels, max(min(recipe.strip_px, int(np.median(heights))), MIN_STRIP_PX), progress
        )
        self._examples = [self._example(usable[index]) for index in (0, -1)]

    def _example(self, board: Board) -> Strip:
        pixels = read_board(board.photo.path).pixels
        mask = self._stock.strip(pixels).mask
        top, left = np.maximum(np.argwhere(mask)[0] - (0, 4), 0)
        rows, columns = (slice(n, n + px // MASK_PX) for n, px in ((top, self._stock.strip_px), (left, _EXAMPLE_PX)))
        part = pixels[rows.start * MASK_PX : rows.stop * MASK_PX, columns.start * MASK_PX : columns.stop * MASK_PX]
        return Strip(self._stock.strip(part).pixels, np.ones_like(self._stock.strip(part).mask))

    def best_of(self, recipe: SurfaceRecipe, seed: int) -> Candidate:
        tried = [self._try_out(recipe, learner, seed) for learner in recipe.classifier]
        return max(tried, key=lambda each: each.held_out.report.confusion.balanced_accuracy)

    def _try_out(self, recipe: SurfaceRecipe, learner: Learner, seed: int) -> Candidate:
        if recipe.by_tiles not in self._teachers:
            kind = TileTeacher if recipe.by_tiles else DiscTeacher
            self._teachers[recipe.by_tiles] = kind(self._stock, recipe, self.options.seed)
        teacher, folds, scored = self._teachers[recipe.by_tiles], range(self._folds.max() + 2), Scored()
        with threadpool_limits(1):  # the last fold leaves out nothing
            jobs = [delayed(teacher.fit)(recipe, learner, self._folds != fold, seed) for fold in folds]
            *parts, whole = in_parallel(jobs, f"Fitting {name_of(learner)}", self._stock.progress)
        for fold, stages in enumerate(parts):
            scored.add(
                self._inspector(stages, None), (self.boards[n] for n in np.flatnonzero(self._folds == fold).tolist())
            )
        true, odds = np.array(scored.true), logit(np.nan_to_num(scored.scores).clip(1e-15, 1 - 1e-15))
        asked = self.options.false_alarms or recipe.false_alarms or (None if true.any() else _UNLESS_NAMED)
        self._check_enough(int((~true).sum()), asked)
        threshold = (roc.caught_at(true, odds, asked) if asked else roc.equal_error(true, odds))[1]
        scored.scores, scored.kinds, scored.boxes = expit(odds - threshold).tolist(), [""] * len(true), 0
        detection = Detection(self.classes, scored)
        inspector = self._inspector((*whole, Alarm(threshold)), asked)
        report = detection.report
        held_out = HeldOut.of(len(parts), report.confusion, report.true, report.scores)
        return Candidate(name_of(learner), Inspector(replace(inspector.model, held_out=held_out)), detection)

    def _check_enough(self, clear: int, asked: float | None) -> None:
        if not clear:
            raise SortbinError("No strip is free of defects, so false alarms cannot be counted. Add clear boards.")
        if asked and clear * asked < _FEW_ALARMS:
            needed = int(np.ceil(_FEW_ALARMS / asked))
            message = (
                f"{clear} clear strips are too few to set {100 * asked:g}% false alarms: expect more. Give {needed}."
            )
            self.cautions += [caution for caution in [Caution("few-clear", message)] if caution not in self.cautions]

    def _inspector(self, stages: tuple[Any, ...], false_alarms: float | None) -> Inspector:
        classify, examples = chain(stages[1:], len(stages[0].names))[0], []
        for strip in self._examples:
            features = stages[0].look(strip).rows
            examples.append(StripExample(*strip, features, classify(features)))
        model = SurfaceModel(
            recipe=self.options.recipe_name,
            classes=self.classes,
            keep=self.classes[:1],
            mm_per_px=self.options.mm_per_px,
            held_out=HeldOut(0, np.zeros((2, 3), np.int64), np.zeros(0, np.int32), np.zeros((0, 2), np.float32)),
            trained_on=np.unique(self._fingerprints),
            strip_px=self._stock.strip_px,
            levels=self._stock.levels,
            false_alarms=false_alarms,
            stages=stages,
            examples=tuple(examples),
        )
        return Inspector(model)
