"""Splitting photos so that a held-out score is a fair one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edge.errors import SortbinError
from edge.photo_set import Photo, group_names

FOLDS = 5


@dataclass(frozen=True)
class Caution:
    kind: str
    message: str


def groups_of(photos: Sequence[Photo], fingerprints: np.ndarray, pattern: str | None) -> np.ndarray:
    """Number the photos so that those of one group, and copies of one file, share a number."""
    names = [str(photo.path) for photo in photos] if pattern is None else group_names(photos, pattern)
    by_name, by_content = (np.unique(keys, return_inverse=True)[1] for keys in (np.array(names), fingerprints))
    links = coo_array((np.ones(len(photos)), (by_name, len(photos) + by_content)), shape=(2 * len(photos),) * 2)
    return connected_components(links, directed=False)[1][by_name]


def duplicates(photos: Sequence[Photo], fingerprints: np.ndarray) -> list[Caution]:
    copies = defaultdict(list)
    for photo, fingerprint in zip(photos, fingerprints.tolist(), strict=True):
        copies[fingerprint].append(photo)
    repeated = [same for same in copies.values() if len(same) > 1]
    if not repeated:
        return []
    example = max(repeated, key=lambda same: len({photo.label for photo in same}))
    message = (
        f"Some photos ({len(repeated)}) are there more than once, such as {example[0].path} and {example[-1].path}. "
        "Copies were held out together. Keep one of each, in the right class."
    )
    return [Caution("duplicates", message)]


def assign_folds(classes: Sequence[str], labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Return each photo's fold. No group is in two folds, and each class is spread as evenly as its groups allow.

    Every class must be left something to learn from in every fold, which StratifiedGroupKFold does not promise.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((groups.max() + 1, len(classes)))
    np.add.at(members, (groups, labels), 1)
    for name, count in zip(classes, np.count_nonzero(members, axis=0), strict=True):
        if count < 2:
            raise SortbinError(
                f"The class '{name}' needs at least two different photos to learn from, in two groups if they are "
                "grouped, so that one can be held out. Add more photos of it."
            )
    shares, folds = members / members.sum(axis=0), np.zeros(len(members), int)
    load = np.zeros((min(FOLDS, len(members)), len(classes)))
    shuffled = np.random.default_rng(seed).permutation(len(members))
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        takes_all = (load + shares[group] > 1 - 1e-9).any(axis=1)
        folds[group] = np.argmin(load @ shares[group] + 1e-9 * load.sum(axis=1) + 1e3 * takes_all)
        load[folds[group]] += shares[group]
    if (load > 1 - 1e-9).any():
        raise SortbinError("The groups cannot be split so that every class is learned. Loosen --group-by.")
    return np.unique(folds, return_inverse=True)[1][groups]
