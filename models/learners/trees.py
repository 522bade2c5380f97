"""A decision tree, a random forest, and AdaBoost over small trees."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from edge.inference.forest import Forest
from edge.settings import Settings
from models.learners.lesson import Lesson

Depth = Annotated[int, Meta(ge=1, le=32)]
Count = Annotated[int, Meta(ge=1, le=1000)]


def _forest(estimators: Sequence[Any], weights: np.ndarray, hard: bool) -> Forest:
    """With `hard`, a leaf gives its whole vote to its commonest class."""
    trees = [each.tree_ for each in estimators]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    nodes = [
        np.column_stack([tree.feature, tree.children_left + root, tree.children_right + root])
        for tree, root in zip(trees, roots, strict=True)
    ]
    votes = np.concatenate([tree.value[:, 0] for tree in trees])
    votes = np.eye(votes.shape[1])[votes.argmax(axis=1)] if hard else votes
    votes *= np.repeat(weights / weights.sum(), [tree.node_count for tree in trees])[:, None]
    limits = np.concatenate([tree.threshold for tree in trees]).astype(np.float32)
    return Forest(roots.astype(np.int32), np.concatenate(nodes).astype(np.int32), limits, votes.astype(np.float32))


class TreeLearner(Settings, frozen=True, tag="tree"):
    depth: Depth = 6

    def fit(self, lesson: Lesson) -> Any:
        tree = DecisionTreeClassifier(max_depth=self.depth, class_weight="balanced", random_state=lesson.seed)
        return tree.set_params(min_weight_fraction_leaf=0.01).fit(lesson.rows, lesson.labels)

    def export(self, tree: Any, rows: np.ndarray) -> Forest:
        return _forest([tree], np.ones(1), hard=False)


class ForestLearner(Settings, frozen=True, tag="forest"):
    trees: Count = 100
    depth: Depth = 12

    def fit(self, lesson: Lesson) -> Any:
        forest = RandomForestClassifier(
            self.trees, max_depth=self.depth, class_weight="balanced", random_state=lesson.seed
        )
        return forest.fit(lesson.rows, lesson.labels)

    def export(self, forest: Any, rows: np.ndarray) -> Forest:
        return _forest(forest.estimators_, np.ones(self.trees), hard=False)


class AdaBoostLearner(Settings, frozen=True, tag="adaboost"):
    trees: Count = 100
    depth: Depth = 2

    def fit(self, lesson: Lesson) -> Any:
        boost = AdaBoostClassifier(DecisionTreeClassifier(max_depth=self.depth), n_estimators=self.trees)
        weights = compute_sample_weight("balanced", lesson.labels)
        return boost.set_params(random_state=lesson.seed).fit(lesson.rows, lesson.labels, weights)

    def export(self, boost: Any, rows: np.ndarray) -> Forest:
        return _forest(boost.estimators_, boost.estimator_weights_[: len(boost.estimators_)], hard=True)
