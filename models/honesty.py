"""Reasons why a score may promise more than the sorter will do."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from edge.photo_set import Photo
from models.clues import THUMBNAIL_PX, Clues
from models.report import Report
from models.validation import Caution

_LEAK, _LEAK_OF_ONE = 0.55, 0.97  # of the way from chance to perfect; and balanced accuracy for one class of several
_LEAK_OF_SIZE = 0.7  # tight crops follow the size of their objects
_ENOUGH_PHOTOS, _MOST_PHOTOS = 5, 4000  # of each class, and in all
_ALIKE, _ALIKE_ANYWHERE = 0.035, 0.22  # the mean and the greatest difference of two thumbnails, over their contrast
_NEIGHBOURS = 4
_UNSURE = 0.03


def leaks(clues: Sequence[Clues], labels: np.ndarray, folds: np.ndarray, classes: Sequence[str]) -> list[Caution]:
    """Try to tell each photo's class without looking at its objects. A label or a fold of -1 leaves a photo out."""
    used = np.flatnonzero((labels >= 0) & (folds >= 0))
    used = used[:: len(used) // _MOST_PHOTOS + 1]
    used = used[np.bincount(labels[used], minlength=1)[labels[used]] >= _ENOUGH_PHOTOS]
    labels, counts = labels[used], Counter(labels[used].tolist())
    if len(counts) < 2 or len(set(folds[used])) < 2:
        return []
    cues = {
        "image size": np.array([(*each.size, each.size[0] / each.size[1]) for each in clues]),
        "brightness of the background": np.array([[each.brightness] for each in clues]),
        "background": np.array([each.background for each in clues]),
    }
    found: dict[str, str] = {}
    for cue, rows in cues.items():
        if not np.ptp(rows[used], axis=0).any() or "brightness of the background" in found:
            continue
        forest = ExtraTreesClassifier(30, min_samples_leaf=2, class_weight="balanced", random_state=0)
        called = cross_val_predict(forest, rows[used], labels, cv=PredefinedSplit(folds[used]))
        recalls = {label: np.mean(called[labels == label] == label) for label in counts}
        score, chance = np.mean(list(recalls.values())), 1 / len(counts)
        sure = [n for n in counts if counts[n] >= 40 and recalls[n] > _LEAK_OF_ONE]
        alone = [n for n in sure if np.mean(labels[called == n] == n) > _LEAK_OF_ONE]
        least = _LEAK_OF_SIZE if cue == "image size" else _LEAK
        if score - chance > max(least * (1 - chance), 3 * (chance * (1 - chance) / len(labels)) ** 0.5):
            found[cue] = f"the class of {score:.0%} of the photos"
        elif alone:
            found[cue] = f"which photos are '{classes[alone[0]]}'"
    advice = "So the classes were photographed apart, and the score may come from that. Take them all alike, mixed."
    return [Caution("leak", f"The {cue} alone tells {what}. {advice}") for cue, what in found.items()]


def near_copies(clues: Sequence[Clues]) -> np.ndarray:
    """Return [pairs, 2] of photos that are one picture: saved again, resized, relit, turned or mirrored."""
    small = np.array([each.thumbnail for each in clues], np.float32)
    gaps = small - small.mean(axis=(1, 2), keepdims=True)
    contrast = np.abs(gaps).mean(axis=(1, 2, 3), keepdims=True)
    shapes, tints = gaps / (contrast + 1), small.mean(axis=(1, 2)) / (small.mean(axis=(1, 2, 3))[:, None] + 8)

    def keys(pictures: np.ndarray) -> np.ndarray:
        return np.hstack(
            [
                pictures.reshape(len(small), 4, THUMBNAIL_PX // 4, 4, -1).mean(axis=(2, 4)).reshape(len(small), -1),
                10 * tints,
            ]
        )

    tree, pairs = KDTree(keys(shapes)), []
    for turned in (np.rot90(each, turns, (1, 2)) for each in (shapes, shapes[:, ::-1]) for turns in range(4)):
        for near in tree.query(keys(turned), range(1, _NEIGHBOURS + 1), distance_upper_bound=6 * _ALIKE)[1].T:
            own = np.flatnonzero((near < len(small)) & (near != np.arange(len(small))) & (contrast.ravel() > 2))
            gaps = np.abs((turned[own] - shapes[near[own]]).mean(axis=3))
            same = (gaps.mean(axis=(1, 2)) < _ALIKE) & (gaps.max(axis=(1, 2), initial=0) < _ALIKE_ANYWHERE)
            pairs.append(np.column_stack([own, near[own]])[same])
    return np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)


def duplicates(photos: Sequence[Photo], pairs: np.ndarray, groups: np.ndarray) -> list[Caution]:
    """`groups` are those that the user named. Near copies within one are no news, unless their classes differ."""
    mixed = [(a, b) for a, b in pairs.tolist() if sorted(photos[a].labels) != sorted(photos[b].labels)]
    if not (found := mixed or [(a, b) for a, b in pairs.tolist() if groups[a] != groups[b]]):
        return []
    count, example = len({b for _, b in found}), " and ".join(str(photos[n].path) for n in found[0])
    what = "with different labels" if mixed else "more than once"
    advice = "Copies were held out together. Keep one of each, in the right class."
    return [Caution("duplicates", f"Some photos ({count}) are there {what}, or nearly so, such as {example}. {advice}")]


def straddling(photos: Sequence[Photo], exam: Sequence[Photo], clues: Sequence[Clues]) -> list[Caution]:
    """`clues` are those of `photos` and then of `exam`."""
    pairs = [(a, b - len(photos)) for a, b in near_copies(clues).tolist() if a < len(photos) <= b]
    if not pairs:
        return []
    example = f"{exam[pairs[0][1]].path} and {photos[pairs[0][0]].path}"
    message = f"{len({b for _, b in pairs})} test photos were trained on, or nearly so, such as {example}."
    return [Caution("duplicates", f"{message} That flatters the test. Keep each on one side.")]


def ungrouped(photos: Sequence[Photo]) -> list[Caution]:
    """Names such as apple07_3 suggest several views of one thing."""
    starts = [match[0] for each in photos if (match := re.match(r"[^_]*\d[^_]*(?=_)", each.path.name))]
    if len(starts) < 0.8 * len(photos) or not 4 <= len(set(starts)) <= 0.6 * len(starts):
        return []
    message = (
        f"Many names begin alike, such as {Counter(starts).most_common(1)[0][0]}_. If they show one object or tray"
    )
    return [Caution("groups", f'{message}, the score is too high. Add --group-by "^[^_]+".')]


def interval(held_out: Report, groups: np.ndarray) -> tuple[float, float]:
    """Return where balanced accuracy lies, 95 times in 100, by drawing whole groups again."""
    groups, classes = np.unique(groups, return_inverse=True)[1], np.unique(held_out.true, return_inverse=True)[1]
    right, counts = np.zeros((2, groups.max() + 1, classes.max() + 1))
    np.add.at(counts, (groups, classes), 1)
    np.add.at(right, (groups, classes), held_out.predicted == held_out.true)
    rng, scores = np.random.default_rng(0), []
    for _ in range(300):
        weights = rng.exponential(size=len(counts))
        scores.append(np.mean(weights @ right / (weights @ counts)))
    low, high = np.quantile(scores, [0.025, 0.975]).tolist()
    return min(low, 1 - 3 / (len(counts) + 3)), high  # no mistake in n proves no more than that


def uncertainty(held_out: Report, groups: np.ndarray) -> list[Caution]:
    (low, high), score = interval(held_out, groups), held_out.confusion.balanced_accuracy
    if max(score - low, high - score) <= _UNSURE:
        return []
    message = f"With only {len(set(groups))} groups or objects, the true score may be {low:.0%} to {high:.0%}."
    return [Caution("few-photos", f"{message} Add more.")]
