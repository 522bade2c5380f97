from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.photo_set import Photo
from models.validation import assign_folds, groups_of, same_files


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 11)), max_size=60), st.integers(0, 99))
def test_no_group_straddles_folds_and_every_fold_leaves_each_class_to_learn(photos, seed):
    labels, groups = np.array(photos + [(label, 20 + 2 * label + extra) for label in range(3) for extra in (0, 1)]).T
    folds = assign_folds("abc", labels, groups, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert all(set(labels[folds != fold]) == {0, 1, 2} for fold in folds)


def test_a_copy_joins_its_originals_group():
    photos = [Photo(Path(name), "ripe") for name in ("a_1.jpg", "a_2.jpg", "b_1.jpg", "c_1.jpg")]
    groups = groups_of(photos, same_files(np.array([1, 2, 2, 3])), "^[^_]+")
    assert groups[0] == groups[1] == groups[2] != groups[3]
