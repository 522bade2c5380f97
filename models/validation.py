"""Splitting photos so that a held-out score is a fair one."""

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


def same_files(fingerprints: np.ndarray) -> np.ndarray:
    """Return [pairs, 2] of photos with the same bytes."""
    _, firsts, places = np.unique(fingerprints, return_index=True, return_inverse=True)
    pairs = np.column_stack([firsts[places], np.arange(len(places))])
    return pairs[pairs[:, 0] != pairs[:, 1]]


def groups_of(photos: Sequence[Photo], pairs: np.ndarray, pattern: str | None) -> np.ndarray:
    """Number the photos so that those of one group, and each pair, share a number."""
    named = (
        np.arange(len(photos)) if pattern is None else np.unique(group_names(photos, pattern), return_inverse=True)[1]
    )
    links = coo_array((np.ones(len(pairs)), tuple(named[pairs].T)), shape=(len(photos),) * 2)
    return connected_components(links, directed=False)[1][named]


def deal(labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Return each row's fold. No group is in two folds, and each class is spread as evenly as its groups allow."""
    groups = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(members, (groups, labels), 1)
    shares, folds = members / members.sum(axis=0), np.zeros(len(members), int)
    load = np.zeros((min(FOLDS, len(members)), members.shape[1]))
    shuffled = np.random.default_rng(seed).permutation(len(members))
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        takes_all = (load + shares[group] > 1 - 1e-9).any(axis=1)
        folds[group] = np.argmin(load @ shares[group] + 1e-9 * load.sum(axis=1) + 1e3 * takes_all)
        load[folds[group]] += shares[group]
    return np.unique(folds, return_inverse=True)[1][groups]


def assign_folds(classes: Sequence[str], labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Deal so that every class has something to learn from in every fold. StratifiedGroupKFold does not promise it."""
    for label, name in enumerate(classes):
        if len(np.unique(groups[labels == label])) < 2:
            raise SortbinError(
                f"The class '{name}' needs at least two different photos to learn from, in two groups if they are "
                "grouped, so that one can be held out. Add more photos of it."
            )
    folds = deal(labels, groups, seed)
    if any(len(np.unique(folds[labels == label])) < 2 for label in range(len(classes))):
        raise SortbinError("The groups cannot be split so that every class is learned. Loosen --group-by.")
    return folds
