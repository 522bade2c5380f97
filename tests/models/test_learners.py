import numpy as np
import pytest
from sklearn.datasets import make_classification

from edge.inference.model import chain
from edge.vision.fixed import ONE
from models.fitting import fit
from models.learners import LinearSvmLearner, MlpLearner, RbfSvmLearner


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("learner", [MlpLearner(), MlpLearner(hidden=(16, 8)), LinearSvmLearner(), RbfSvmLearner()])
def test_an_exported_classifier_gives_its_originals_labels(learner, classes):
    rows, labels = make_classification(
        3000, 20, n_informative=8, n_classes=classes, n_clusters_per_class=1, class_sep=2.5, random_state=0
    )
    features = (rows * ONE).astype(np.int32)
    fitted = fit(learner, features[:1000], labels[:1000], np.ones(20), seed=0)
    predicted = fitted.predict(features[1000:])
    assert np.mean(predicted == fitted.predict_original(features[1000:])) >= 0.995
    assert np.mean(predicted == labels[1000:]) > 0.9
    assert chain(fitted.stages, 20)[0](features).sum(axis=1) == pytest.approx(1, abs=1e-5)
