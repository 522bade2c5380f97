"""Linear classifiers. Each is exported as a net with no hidden layer."""

from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from edge.inference.net import Net
from edge.settings import Settings
from models.learners.lesson import Lesson, Positive


class _Linear(Settings, frozen=True):
    def export(self, fitted: Any, rows: np.ndarray) -> Net:
        linear = getattr(fitted, "estimator_", fitted)
        weights, bias = np.zeros((rows.shape[1], len(linear.coef_))), linear.intercept_
        weights[getattr(fitted, "support_", slice(None))] = linear.coef_.T
        halves = [-0.5, 0.5] if len(bias) == 1 else 1  # two classes share one output
        return Net(((weights * halves).astype(np.float32),), ((bias * halves).astype(np.float32),), "sigmoid")


class LogisticLearner(_Linear, frozen=True, tag="logistic"):
    penalty: Literal["l1", "l2"] = "l2"
    c: Positive = 0.3
    keep: Annotated[int, Meta(ge=1)] | None = None  # features, after recursive elimination

    def fit(self, lesson: Lesson) -> Any:
        is_l1 = self.penalty == "l1"
        # scikit-learn 1.10 has alpha for C, but Python 3.11 gets only 1.9.
        strength = {"alpha": 1 / self.c} if hasattr(LogisticRegression(), "alpha") else {"C": self.c}
        linear = LogisticRegression(
            **strength,
            l1_ratio=float(is_l1),
            solver="saga" if is_l1 else "lbfgs",
            class_weight="balanced",
            max_iter=2000,
            tol=1e-3,
            random_state=lesson.seed,
        )
        thinned = self.keep and self.keep < lesson.rows.shape[1]
        return (RFE(linear, n_features_to_select=self.keep) if thinned else linear).fit(lesson.rows, lesson.labels)


class SparseSvmLearner(_Linear, frozen=True, tag="svm-l1"):
    c: Positive = 0.1

    def fit(self, lesson: Lesson) -> Any:
        svm = LinearSVC("l1", C=self.c, class_weight="balanced", max_iter=10_000, tol=1e-3, random_state=lesson.seed)
        return svm.fit(lesson.rows, lesson.labels)


class LdaLearner(_Linear, frozen=True, tag="lda"):
    def fit(self, lesson: Lesson) -> Any:
        even = np.full(lesson.classes, 1 / lesson.classes)
        return LinearDiscriminantAnalysis("lsqr", shrinkage=0.05, priors=even).fit(lesson.rows, lesson.labels)
