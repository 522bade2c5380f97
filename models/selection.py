"""Choosing a few features, as the coffee method does."""

from collections import Counter
from itertools import combinations
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.stats import f_oneway
from sklearn.decomposition import PCA

from edge.settings import Settings
from models.learners.bayes import Bayes
from models.learners.lesson import Lesson

_OWN_SHARE = 0.03  # of its deviation that a feature must not share with better ones; rounding leaves a little
_F_TO_ENTER, _F_TO_LEAVE = 3.84, 2.71
_SIGNIFICANT, _CORRELATED = 0.05, 0.4
_LONGEST_CUT = 30


def fisher_ratios(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    stats = [(rows[labels == label].mean(axis=0), rows[labels == label].var(axis=0)) for label in np.unique(labels)]
    return np.sum([(a[0] - b[0]) ** 2 / (a[1] + b[1] + 1e-12) for a, b in combinations(stats, 2)], axis=0)


def independent(rows: np.ndarray, order: list[int]) -> list[int]:
    """Return the columns, in this order, that are no linear mix of earlier ones."""
    left, kept = rows - rows.mean(axis=0), []
    whole = np.linalg.norm(left, axis=0)
    for column in order:
        if (own := np.linalg.norm(left[:, column])) > _OWN_SHARE * whole[column]:
            left = left - np.outer(left[:, column], left[:, column] @ left) / own**2
            kept.append(column)
    return kept


def wilks_search(first: np.ndarray, second: np.ndarray, most: int) -> list[int]:
    """Grow the set that best parts two classes by Wilks' lambda, dropping any member that later ones make idle."""
    rows = np.vstack([first, second])
    total = len(rows) * np.cov(rows.T, bias=True).reshape(rows.shape[1], -1) + 1e-9 * np.eye(rows.shape[1])
    between = first.mean(axis=0) - second.mean(axis=0)
    within = total - np.outer(between, between) * len(first) * len(second) / len(rows)

    def strengths(given: list[int], columns: list[int]) -> np.ndarray:
        """Return each column's F, from the factor by which it would lower the lambda of those given."""
        left = []
        for scatter in (total, within):
            shared = scatter[np.ix_(given, columns)]
            left.append(
                scatter[columns, columns]
                - (shared * np.linalg.solve(scatter[np.ix_(given, given)], shared)).sum(axis=0)
            )
        return (len(rows) - 2 - len(given)) * (left[0] / np.maximum(left[1], 1e-9) - 1)

    chosen: list[int] = []
    for _ in range(3 * most):
        if len(chosen) == most or not (others := [n for n in range(rows.shape[1]) if n not in chosen]):
            break
        if (gains := strengths(chosen, others)).max() < _F_TO_ENTER and chosen:
            break
        chosen.append(others[gains.argmax()])
        worths = [strengths([n for n in chosen if n != member], [member])[0] for member in chosen[:-1]]
        if worths and min(worths) < _F_TO_LEAVE:
            del chosen[int(np.argmin(worths))]
    return chosen


def pruned(first: np.ndarray, second: np.ndarray, columns: list[int]) -> list[int]:
    """Keep the columns that go with some principal component in which the two classes differ."""
    rows = np.vstack([first, second])[:, columns]
    if len(columns) < 2 or len(rows) <= len(columns) + 2:
        return columns
    rows = (rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-12)
    scores = PCA().fit_transform(rows)
    differ = f_oneway(scores[: len(first)], scores[len(first) :]).pvalue < _SIGNIFICANT
    links = np.abs(rows.T @ scores / (len(rows) * scores.std(axis=0) + 1e-12))[:, differ].max(axis=1, initial=0)
    return [column for column, link in zip(columns, links, strict=True) if link >= _CORRELATED] or columns[:1]


def wilks_ranking(rows: np.ndarray, labels: np.ndarray, most: int) -> list[int]:
    """Rank by the sum, over pairs of classes, of one over a column's place in that pair's set."""
    merits: Counter[int] = Counter()
    for first, second in combinations([rows[labels == label] for label in np.unique(labels)], 2):
        for place, column in enumerate(pruned(first, second, wilks_search(first, second, most)), 1):
            merits[column] += 1000 // place
    return [column for column, _ in merits.most_common()]


class Selection(Settings, frozen=True):
    type: Literal["fisher-wilks", "fisher", "wilks", "independent"] = "fisher-wilks"
    most: Annotated[int, Meta(ge=1, le=100)] = 12

    def choose(self, lesson: Lesson, unscaled: np.ndarray) -> list[int]:
        """Return columns. Dependence is linear only before scaling. A set's error is Bayes', in three folds."""
        rows, labels, splits = lesson.rows.astype(float), lesson.labels, lesson.splits(3)
        fisher = independent(unscaled, np.argsort(-fisher_ratios(rows, labels), kind="stable").tolist()) or [0]
        if self.type == "independent":
            return fisher

        def error(columns: list[int]) -> int:
            some = rows[:, columns]
            return sum(np.sum(Bayes.of(some[a], labels[a]).predict(some[b]) != labels[b]) for a, b in splits)

        def cut(ranking: list[int], longest: int) -> list[int]:
            return min((ranking[:count] for count in range(1, min(len(ranking), longest) + 1)), key=error)

        if self.type == "fisher":
            return cut(fisher, self.most)
        wilks = [fisher[place] for place in wilks_ranking(rows[:, fisher], labels, self.most)]
        if self.type == "wilks":
            return cut(wilks, self.most)
        by_fisher, by_wilks = cut(fisher, _LONGEST_CUT), cut(wilks, _LONGEST_CUT)
        chosen = [column for column in by_wilks if column in by_fisher][: self.most] or by_wilks[:1]
        near = [column for column in dict.fromkeys(by_wilks + by_fisher) if column not in chosen]
        while near and len(chosen) < self.most:
            best = min(near, key=lambda column: error([*chosen, column]))
            if error([*chosen, best]) >= error(chosen):
                break
            chosen.append(near.pop(near.index(best)))
        return chosen
