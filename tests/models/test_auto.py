"""The default recipe, what it warns of, and its report."""

import csv
import json
import shutil

import cv2
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from edge import Grader
from edge.inference.confidence import Calibration
from edge.rig import REFERENCE
from edge.sorting.routing import PASS, routes
from models.demo import write_drawn_photos
from models.transformer import FeatureExtractor
from tests.pictures import RED, belt, noisy, oval


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    write_drawn_photos(folder := tmp_path_factory.mktemp("drawn"), 24, seed=1)
    return folder


@pytest.fixture
def train(sortbin, tmp_path):
    return lambda folder, *words: json.loads(sortbin("train", folder, "-o", tmp_path / "m", "--json", *words).stdout)


def kinds(result):
    return {each["kind"] for each in result["warnings"]} - {"few-photos"}


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), picture)


@pytest.mark.long
def test_a_stone_and_a_twig_are_unknown_and_ejected_by_default(train, drawn, tmp_path):
    result = train(drawn)
    assert (result["patch_px"], result["balanced_accuracy"], kinds(result)) == (24, 1, set())
    grader = Grader(tmp_path / "m")
    strangers = oval(belt(), 90, 90, (110, 85, 70)), oval(belt(), 160, 120, (30, 60, 95), (60, 6), 30)
    cherry = cv2.imread(str(next((drawn / "ripe").iterdir())))
    assert [grader.grade(each)[0].label for each in (*strangers, cherry)] == ["unknown", "unknown", "ripe"]
    assert routes(grader.model.labels, (), REFERENCE.outlet).tolist() == [PASS] * 4 + [0]


def test_good_product_alone_is_enough(train, sortbin, drawn, tmp_path):
    assert kinds(train(drawn / "ripe")) == {"one-class"}
    write_drawn_photos(tmp_path / "others", 10, seed=2)
    confusion = json.loads(sortbin("evaluate", tmp_path / "m", tmp_path / "others", "--json").stdout)["confusion"]
    assert (confusion["ripe"]["ripe"] >= 9, confusion["unknown"]["unknown"] >= 29) == (True, True)


def test_the_search_finds_features_that_the_everyday_ones_lack(train, tmp_path):
    """The classes differ only in where the dark spot is."""
    rng = np.random.default_rng(0)
    for index in range(40):
        turn, reach = rng.uniform(0, 7), (0, 13)[index % 2]
        fruit = oval(
            belt(width=80, height=80), 40, 40, (RED * rng.uniform(0.8, 1.3, 3)).tolist(), rng.uniform(21, 24, 2)
        )
        oval(fruit, 40 + reach * np.cos(turn), 40 + reach * np.sin(turn), (20, 20, 70), (4, 4))
        save(tmp_path / "set" / "ab"[index % 2] / f"{index}.png", noisy(fruit, seed=index))
    (tmp_path / "r.toml").write_text('search = true\ncopies = 1\n[[classifier]]\ntype = "kernel-ridge"')
    result = train(tmp_path / "set", "--recipe", tmp_path / "r.toml")
    assert (result["balanced_accuracy"] > 0.95, len(result["features"]) > 55) == (True, True)


def test_calibration_makes_confidence_the_share_that_is_right():
    rng = np.random.default_rng(0)
    truth = rng.dirichlet([0.5] * 3, 4000)
    labels, cocky = (rng.random((4000, 1)) > truth.cumsum(axis=1)).sum(axis=1), truth**4
    scores = Calibration.fitted(cocky, labels).build(3)[0](cocky.astype(np.float32))
    assert scores.max(axis=1).mean() == pytest.approx(np.mean(scores.argmax(axis=1) == labels), abs=0.02)


@pytest.mark.parametrize(
    ("spoil", "cue"),
    [
        (lambda photo, n: cv2.resize(photo, None, fx=1 + n / 2, fy=1 + n / 2), "image size"),
        (lambda photo, n: (photo * (1 - n / 10)).astype(np.uint8), "brightness"),
        (lambda photo, n: (photo * (1 - n / 20, 1, 1 + n / 20.6)).astype(np.uint8), "background"),
    ],
)
def test_a_leak_is_named(train, drawn, tmp_path, spoil, cue):
    rng = np.random.default_rng(0)
    for index, path in enumerate(sorted((drawn / "ripe").iterdir())):
        photo = cv2.imread(str(path)) * (1 if cue == "brightness" else rng.uniform(0.8, 1))
        save(tmp_path / "set" / "ab"[index % 2] / path.name, spoil(photo.astype(np.uint8), index % 2))
    warnings = train(tmp_path / "set", "--recipe", "svm-linear")["warnings"]
    assert [each["message"][4:].startswith(cue) for each in warnings if each["kind"] == "leak"] == [True]


def test_a_near_copy_across_the_split_is_found(train, drawn, tmp_path):
    shutil.copytree(drawn, tmp_path / "set/train")
    write_drawn_photos(tmp_path / "set/test", 3, seed=2)
    photo = cv2.imread(str(next((drawn / "half-ripe").iterdir())))
    save(tmp_path / "set/test/half-ripe/again.jpg", cv2.resize(photo[:, ::-1], (140, 140)))
    result = train(tmp_path / "set", "--recipe", "svm-linear")
    assert (result["test"]["objects"], kinds(result)) == (13, {"duplicates"})
    assert result["warnings"][-1]["message"].startswith("1 test photos") and "again.jpg" in str(result["warnings"])


def test_the_report_shows_a_mislabelled_and_a_blank_photo_and_keeps_names_text(train, drawn, tmp_path):
    photos = shutil.copytree(drawn, tmp_path / "set")
    (photos / "overripe").rename(photos / "<i>old")
    next((photos / "unripe").iterdir()).rename(photos / "ripe/wrong.png")
    save(photos / "ripe/blank.png", belt())
    result = train(photos, "--recipe", "svm-linear", "--keep", "ripe", "--report", tmp_path / "r.html")
    assert (result["mislabelled"][0]["photo"], result["no_object"]) == (
        str(photos / "ripe/wrong.png"),
        [str(photos / "ripe/blank.png")],
    )
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("wrong.png", "blank.png", "&lt;i&gt;old", "rejects missed", "last doubling"))
    assert ("<i>" in page, page.count("src=") == page.count('src="data:')) == (False, True)


def test_features_for_researchers(sortbin, drawn, tmp_path):
    sortbin("features", drawn, "-o", tmp_path / "f.csv", "--feature", "colour", "--feature", "rings")
    heading, *rows = csv.reader((tmp_path / "f.csv").read_text(encoding="utf-8-sig").splitlines())
    extractor, paths, labels = FeatureExtractor(["colour", "rings"]), [row[0] for row in rows], [row[2] for row in rows]
    assert heading[3:] == list(extractor.get_feature_names_out())
    assert extractor.transform(paths) == pytest.approx(np.array([row[3:] for row in rows], float), abs=1e-4)
    assert (
        cross_val_score(make_pipeline(extractor, StandardScaler(), LogisticRegression()), paths, labels, cv=2).min()
        > 0.9
    )
