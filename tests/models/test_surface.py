import json

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from edge.boxes import read_yolo
from edge.virtual import TIMBER_MODEL
from edge.virtual.timber import blemish, draw_timber
from models import roc
from models.built_in import BUILT_IN
from models.surface.demo import write_drawn_strips


@pytest.fixture(scope="module")
def strips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strips")
    write_drawn_strips(folder / "train", 24, seed=1)
    write_drawn_strips(folder / "test", 30, seed=2)
    return folder


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    """Grey, with no belt in view, and with YOLO boxes."""
    folder, rng = tmp_path_factory.mktemp("frames"), np.random.default_rng(0)
    for index in range(16):
        frame = draw_timber(512, 320, rng)
        x0, y0, x1, y1 = blemish(frame, rng.uniform(60, 260), rng.uniform(60, 450), rng, 50).box
        cv2.imwrite(str(folder / f"{index}.png"), cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
        (folder / f"{index}.txt").write_text(
            f"0 {(x0 + x1) / 640} {(y0 + y1) / 1024} {(x1 - x0) / 320} {(y1 - y0) / 512}\n"
        )
    return folder


@pytest.fixture
def run(sortbin, monkeypatch):
    monkeypatch.setattr("models.surface.tiles._STEPS", 50)
    return lambda *words: json.loads(sortbin(*words, "--json").stdout)


def test_the_curves_figures():
    rng = np.random.default_rng(0)
    true = rng.random(4000) < 0.3
    scores = (rng.normal(size=4000) + 2 * true).round(1)
    assert roc.area_under(true, scores) == pytest.approx(roc_auc_score(true, scores))
    assert roc.equal_error(true, scores) == pytest.approx((0.159, 1), abs=0.06)
    caught, threshold = roc.caught_at(true, scores, 0.05)
    assert (np.mean(scores[~true] > threshold) <= 0.05 < np.mean(scores[~true] > threshold - 0.1)).all()
    assert caught == pytest.approx(np.mean(scores[true] > threshold))


def test_strips_teach_where_the_defect_is_at_a_named_rate(run, strips, frames, tmp_path):
    trained = run("train", strips / "train", "-o", tmp_path / "m", "--recipe", "surface", "--false-alarms", "10%")
    assert (trained["false_alarms"], [each["kind"] for each in trained["warnings"]]) == (2 / 24, ["few-clear"])
    tested = run("evaluate", tmp_path / "m", strips / "test", "--prevalence", "1%", "--strips-per-hour", 1000)
    assert tested["intervals"]["auc"][0] <= tested["auc"] > 0.95
    assert tested["per_hour"]["alarms"] == pytest.approx(10 * tested["sensitivity"] + 990 * tested["false_alarms"])
    boxes = run("evaluate", tmp_path / "m", frames)["boxes"]
    assert (boxes["touched"] > 0.8, boxes["labelled"]) == (True, 16)


@pytest.mark.long
def test_clear_strips_alone_are_enough(run, strips, tmp_path):
    trained = run("train", strips / "train/clear", "-o", tmp_path / "m", "--recipe", "surface")
    assert (trained["sensitivity"], trained["warnings"][0]["kind"]) == (None, "clear-only")
    assert run("evaluate", tmp_path / "m", strips / "test")["auc"] > 0.93


@pytest.mark.long
def test_so_are_boxes_on_grey_frames(run, strips, frames, tmp_path):
    run("train", frames, "-o", tmp_path / "m", "--recipe", "surface")
    assert (len((facts := run("inspect", tmp_path / "m"))["features"]), facts["levels"]["belt"]) == (81, None)
    assert run("evaluate", tmp_path / "m", strips / "test")["auc"] > 0.9


@pytest.mark.long
def test_the_published_recipe_compares_its_classifiers(run, strips, tmp_path):
    text = BUILT_IN["board-surface"].read_text(encoding="utf-8")
    (tmp_path / "r.toml").write_text("[[rival]]".join(text.split("[[rival]]")[:5]), encoding="utf-8")
    words = "--recipe", tmp_path / "r.toml", "--compare", "--test", strips / "test"
    trained = run("train", strips / "train", "-o", tmp_path / "m", *words)
    assert (len(trained["features"]), len(trained["comparison"])) == (83, 4)
    assert min(row["auc"] for row in trained["comparison"]) > 0.75
    found = run("classify", tmp_path / "m", *sorted((strips / "test/defect").iterdir()))["objects"]
    assert sum(each["kind"] == "dark" for each in found) > 15


def test_yolo_boxes_and_outlines(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf1 0,5 0.5 0.25 0.5\r\n\r\n0\t0.1 0.2 0.3 0.2 0.2 0.6\r\n")
    assert read_yolo(tmp_path / "a.txt") == [("1", (0.375, 0.25, 0.625, 0.75)), ("0", (0.1, 0.2, 0.3, 0.6))]


def test_mistakes_are_named(refused, sortbin, strips, frames, model_path, tmp_path):
    train = "train", "-o", tmp_path / "m", "--recipe"
    assert "defects too" in refused(*train, "board-surface", strips / "train/clear")
    assert "are for surfaces" in refused(*train, "mlp", strips / "train", "--false-alarms", "2%")
    assert "2%" in sortbin(*train, "surface", strips / "train", "--false-alarms", "2").stderr
    assert "model of a surface" in refused("demo", "--boards", "--model", model_path)
    (tmp_path / "0.png").write_bytes((frames / "0.png").read_bytes())
    (tmp_path / "0.txt").write_text("0 120 80 30 30")
    assert "Line 1 of" in refused("evaluate", TIMBER_MODEL, tmp_path)
