"""Choosing a patch size and feature families, on some of the photos and by a quick stand-in for training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import delayed
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from edge.inference.model import UsualSize
from edge.photo_set import Photo
from edge.vision.features import DETAIL
from models import validation
from models.cost import features_us, nominal_us
from models.recipe import Recipe
from models.samples import Progress, Samples, Scale, in_parallel, measure_photos
from models.trial import MOST_ROWS, Trial

_SIZES_PX = (24, 40, 96)
_EXTRAS = (*DETAIL, "proportions", "defects")
_OF_GOOD_ALONE = ("rings", "spots")
_EASY, _AS_GOOD = 0.002, 1.2  # an error that leaves nothing to gain; and a factor on the least
_DEFECTS_UP_TO_PX = 48  # on a larger patch they cost as much as all the rest
_ENOUGH_VIEWS = 20_000


@dataclass(frozen=True)
class Tried:
    recipe: Recipe
    accuracy: float
    error: float


def _some(photos: Sequence[Photo], seed: int) -> list[Photo]:
    """Take photos of each class in turn, until there are enough."""
    order, seen = np.random.default_rng(seed).permutation(len(photos)).tolist(), dict[str, int]()
    turns = []
    for index in order:
        seen[photos[index].label] = seen.get(photos[index].label, 0) + 1
        turns.append(seen[photos[index].label])
    chosen = np.array(order)[np.argsort(turns, kind="stable")]
    counts = np.cumsum([len(photos[index].labels) for index in chosen])
    return [photos[index] for index in np.sort(chosen[: max(np.searchsorted(counts, MOST_ROWS), 10 * len(seen))])]


def search(
    recipe: Recipe,
    photos: Sequence[Photo],
    scale: Scale,
    group_by: str | None,
    budget_us: float | None,
    seed: int,
    progress: Progress,
) -> list[Recipe]:
    """Return a few recipes to train in full, the cheapest first."""
    has_scale, some = scale.mm_per_px is not None, _some(photos, seed)
    plain = replace(recipe, search=False, patch_px=_SIZES_PX[0])
    copies = int(np.clip(MOST_ROWS // sum(len(each.labels) for each in some) - 1, 0, 2))
    samples = measure_photos(some, {plain.patch_px: plain.feature_names(has_scale)}, scale, copies, seed, progress)
    objects = len(samples.specimens) * len(photos) // len(some)
    plain = replace(
        plain, copies=int(np.clip(_ENOUGH_VIEWS // objects - 1, 1, 8)) if recipe.copies is None else recipe.copies
    )
    if not len(samples.sizes):
        return [plain]
    usual = UsualSize.of(samples.sizes)
    sizes_px = [px for px in _SIZES_PX if px <= max(usual.length_px, _SIZES_PX[0])]

    def affordable(recipes: list[Recipe]) -> list[Recipe]:
        return [
            each
            for each in recipes
            if ("defects" not in each.features or each.patch_px <= _DEFECTS_UP_TO_PX)
            and (not budget_us or features_us(each, usual, has_scale) < 0.8 * budget_us)
        ]

    if len({each.label for each in samples.specimens}) < 2:
        return affordable([replace(plain, patch_px=sizes_px[:2][-1], features=(*plain.features, *_OF_GOOD_ALONE))]) or [
            plain
        ]

    def try_all(recipes: list[Recipe]) -> list[Tried]:
        trials = _trials(samples, some, group_by, seed)
        jobs = [delayed(trials[each.patch_px].run)(each.feature_names(has_scale)) for each in recipes]
        with threadpool_limits(1):
            return [
                Tried(each, *result)
                for each, result in zip(recipes, in_parallel(jobs, "Searching", progress), strict=True)
            ]

    if (tried := try_all([plain]))[0].error < _EASY:
        return [plain]
    richest = replace(plain, features=(*plain.features, *_EXTRAS))
    samples = measure_photos(
        some, dict.fromkeys(sizes_px, richest.feature_names(has_scale)), scale, copies, seed, progress
    )
    bases = [replace(plain, patch_px=px) for px in sizes_px]
    tried += try_all(
        affordable(
            [*bases[1:], *(replace(base, features=(*base.features, name)) for base in bases for name in _EXTRAS)]
        )
    )
    tried += try_all(affordable([each for base in bases for each in _grown(base, tried)]))
    return _finalists(tried, is_small=objects <= MOST_ROWS)


def _grown(base: Recipe, tried: list[Tried]) -> list[Recipe]:
    """The families join in the order of what each gave alone."""
    alone = [each for each in tried if each.recipe.patch_px == base.patch_px and each.recipe != base]
    ranked = [each.recipe.features[-1] for each in sorted(alone, key=lambda each: each.error)]
    return [replace(base, features=(*base.features, *ranked[:count])) for count in range(2, len(ranked) + 1)]


def _finalists(tried: list[Tried], is_small: bool) -> list[Recipe]:
    best = min(tried, key=lambda each: each.error)
    cheap = min((each.recipe for each in tried if each.error <= _AS_GOOD * best.error), key=nominal_us)
    # The full learner weighs features, which this stand-in does not, so it may do better with all of them.
    rich = {each.recipe.patch_px: each.recipe for each in tried}
    more = rich.values() if is_small else [rich[best.recipe.patch_px]]  # a small set can afford every size
    return sorted({nominal_us(each): each for each in (cheap, best.recipe, *more)}.values(), key=nominal_us)


def _trials(samples: Samples, photos: Sequence[Photo], group_by: str | None, seed: int) -> dict[int, Trial]:
    rows = np.lexsort((np.random.default_rng(seed).random(len(samples.source)), ~samples.original))[:MOST_ROWS]
    specimens = [samples.specimens[index] for index in samples.source[rows]]
    labels = np.unique([each.label for each in specimens], return_inverse=True)[1]
    groups = validation.groups_of(photos, np.zeros((0, 2), int), group_by)[[each.photo for each in specimens]]
    folds = validation.deal(labels, groups, seed)
    return {
        px: Trial(table._replace(features=table.features[rows]), labels, folds, samples.original[rows])
        for px, table in samples.tables.items()
    }
