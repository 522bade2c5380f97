import numpy as np
import pytest

from edge.inference import mlp
from edge.inference.stages import chain


def test_the_exported_net_runs_on_tflite_runtime(classifier, monkeypatch):
    old = pytest.importorskip("tflite_runtime.interpreter", reason="it needs numpy 1; `make test-boards` runs this")
    examples, rng = classifier.model.examples.features, np.random.default_rng(0)
    blends = (rng.dirichlet(np.full(len(examples), 0.1), 2000) @ examples).astype(np.int32)
    monkeypatch.setattr(mlp, "Interpreter", old.Interpreter)
    monkeypatch.setattr(mlp, "OpResolverType", old.OpResolverType)
    scores, expected = chain(classifier.model.stages[1:], blends.shape[1])[0](blends), classifier.classify(blends)
    assert np.abs(scores - expected).max() <= 0.05
    assert np.mean(scores.argmax(axis=1) == expected.argmax(axis=1)) >= 0.995
