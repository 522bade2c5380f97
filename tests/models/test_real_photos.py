"""The main job on other people's photos and footage. `make figures` runs the full-length versions."""

import json
from collections import defaultdict

import pytest

from edge.cameras.clip import Clip
from edge.inference.model_file import save
from edge.photo_set import list_photos
from edge.replay import learn_background
from edge.rig import REFERENCE
from edge.sorting.loop import Sorter
from edge.valves.ideal import IdealValves
from models.training import Options, train
from tests.pictures import DATA, needs_photos

pytestmark = [needs_photos, pytest.mark.long]


@pytest.fixture(scope="module")
def cherries(tmp_path_factory):
    training = train(list_photos(DATA / "cherries/train"), Options("mlp", keep=["ripe"], group_by="^[^_]+"))
    save(training.chosen.classifier.model, path := tmp_path_factory.mktemp("real") / "cherries.sortbin")
    return path


def test_cherries_are_graded(sortbin, cherries):
    assert (
        json.loads(sortbin("evaluate", cherries, DATA / "cherries/test", "--json").stdout)["balanced_accuracy"] > 0.97
    )


def test_cherries_are_sorted(sortbin, cherries):
    words = ["demo", "--model", cherries, "--photos", DATA / "cherries", "--seconds", 30, "--json"]
    result = json.loads(sortbin(*words).stdout)
    assert result["rejects_removed"] >= 0.97
    assert result["good_lost"] <= 0.05
    assert result["marked_hit"] >= 0.995


def test_each_rice_grain_keeps_one_track(classifier):
    clip, seen = Clip(DATA / "clips/rice.mp4", None), defaultdict(list)
    valves = IdealValves(REFERENCE.limits, clip.clock, lambda *_: None)
    sorter = Sorter(classifier, (), REFERENCE, learn_background(clip), clip.period_ns, valves, clip.clock)
    for index, frame in enumerate(clip):
        sorter.step(frame)
        tracks = sorter.tracker.tracks
        for number in tracks["number"][
            (tracks["spot"] >= 0) & (tracks["views"] > 0) & (tracks["cells"] > 10) & (120 <= index < 320)
        ]:
            seen[number].append(index)
    assert len(seen) == 10
    assert all(frames[-1] >= 315 and len(frames) > 0.95 * (320 - frames[0]) for frames in seen.values())
