import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from edge.inference.model_file import save
from models.demo import prepare, write_drawn_photos
from models.samples import no_progress
from tests.pictures import GREEN, RED, belt, oval


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    write_drawn_photos(folder / "train", 30, seed=1)
    write_drawn_photos(folder / "test", 15, seed=2)
    return folder


@pytest.fixture
def photos(drawn, tmp_path):
    return shutil.copytree(drawn / "test", tmp_path / "photos")


@pytest.mark.parametrize(("recipe", "stage"), [("mlp", "mlp"), ("svm-linear", "linear-svm"), ("svm-rbf", "rbf-svm")])
def test_train_inspect_and_evaluate(sortbin, drawn, tmp_path, recipe, stage):
    said = sortbin("train", drawn / "train", "-o", tmp_path / "m", "--recipe", recipe, "--keep", "Ripe").stdout
    assert all(words in said for words in ("Balanced accuracy", "confused", "us to outline"))
    facts = json.loads(sortbin("inspect", tmp_path / "m", "--json").stdout)
    assert (facts["keep"], facts["stages"][-2]) == (["ripe"], stage)
    scores = json.loads(sortbin("evaluate", tmp_path / "m", drawn / "test", "--json").stdout)
    assert scores["objects"] == sum(sum(row.values()) for row in scores["confusion"].values()) == 60
    assert scores["balanced_accuracy"] > 0.95


@pytest.mark.long
def test_the_same_seed_gives_the_same_file_despite_litter(sortbin, photos, tmp_path):
    sortbin("train", photos, "-o", tmp_path / "a")
    for name in (".DS_Store", "Thumbs.db", "._1.png"):
        (photos / "ripe" / name).write_text("litter")
    sortbin("train", photos, "-o", tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_groups_keep_the_score_honest(sortbin, tmp_path):
    """Each fruit has a colour of its own and a class at random, so only a leak can score."""
    rng = np.random.default_rng(0)
    for fruit in range(40):
        colour, folder = (0, *rng.integers(30, 256, 2).tolist()), tmp_path / "set" / "ab"[fruit % 2]
        folder.mkdir(parents=True, exist_ok=True)
        for view in range(4):
            cv2.imwrite(str(folder / f"{fruit}_{view}.png"), oval(belt(width=80, height=80), 36 + view, 40, colour))
    (tmp_path / "r.toml").write_text('copies = 0\n[[classifier]]\ntype = "svm-rbf"\ngamma = 5\n')
    words = ["train", tmp_path / "set", "-o", tmp_path / "m", "--recipe", tmp_path / "r.toml", "--json"]
    leaky, grouped = (json.loads(sortbin(*words, *more).stdout) for more in ([], ["--group-by", "^[^_]+"]))
    assert leaky["accuracy"] - grouped["accuracy"] > 0.2


def test_size_counts_only_with_a_scale(sortbin, tmp_path):
    for index in range(24):
        (folder := tmp_path / "set" / ("small", "large")[index % 2]).mkdir(parents=True, exist_ok=True)
        radius = (40, 60)[index % 2] + index / 4
        cv2.imwrite(str(folder / f"{index}.png"), oval(belt(), 160, 120, RED, (radius, radius)))
    for scale, expected in (([], False), (["--mm-per-px", 0.5], True)):
        sortbin("train", tmp_path / "set", "-o", tmp_path / "m", "--recipe", "svm-linear", *scale)
        assert ("length_mm" in json.loads(sortbin("inspect", tmp_path / "m", "--json").stdout)["features"]) == expected
    for scale, label in (([], "small"), (["--mm-per-px", 0.8], "large")):
        found = json.loads(sortbin("classify", tmp_path / "m", tmp_path / "set/small/0.png", "--json", *scale).stdout)
        assert found["objects"][0]["label"] == label


def test_an_object_that_is_not_found_counts_as_wrong(sortbin, model_path, photos):
    cv2.imwrite(str(photos / "ripe" / "blank.png"), belt())
    scores = json.loads(sortbin("evaluate", model_path, photos, "--json").stdout)
    assert (scores["objects"], scores["confusion"]["ripe"]["not found"]) == (61, 1)
    assert scores["accuracy"] <= 60 / 61


def test_duplicates_and_blank_photos_are_warned_of(sortbin, photos, tmp_path):
    shutil.copy(next((photos / "ripe").iterdir()), photos / "unripe" / "copy.png")
    cv2.imwrite(str(photos / "ripe" / "blank.png"), belt())
    result = json.loads(sortbin("train", photos, "-o", tmp_path / "m", "--recipe", "svm-linear", "--json").stdout)
    assert [warning["kind"] for warning in result["warnings"]][:2] == ["duplicates", "no-object"]


def test_boxes_are_in_pixels_of_the_upright_original(sortbin, model_path, tmp_path):
    upright = oval(belt(width=3000, height=2000), 700, 1200, GREEN, (200, 160))
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright[..., ::-1])).save(tmp_path / "[b]phone.jpg", exif=exif)
    given = f"{tmp_path}/./[b]phone.jpg"
    (found,) = json.loads(sortbin("classify", model_path, given, "--json").stdout)["objects"]
    assert (found["photo"], found["label"]) == (given, "unripe")
    assert found["box"] == pytest.approx([500, 1040, 900, 1360], abs=4)
    assert given in sortbin("classify", model_path, given).stdout


@pytest.mark.parametrize(
    ("spoil", "words", "cause"),
    [
        (lambda photos: (photos / "stones").mkdir(), [], "stones has no photos"),
        (lambda photos: (photos / "ripe" / "bad.jpg").write_text("x"), [], "bad.jpg: it is broken"),
        (lambda photos: (p := photos / "ripe/30.png").write_bytes(p.read_bytes()[:900]), [], "30.png: it is broken"),
        (lambda photos: (photos / "ripe").rename(photos / "Unknown"), [], "reserved"),
        (lambda photos: (photos / "ripe").rename(photos / "caf\udce9"), [], "Rename it"),
        (shutil.rmtree, [], "no folder"),
        (id, ["--keep", "rype"], "Did you mean 'ripe'"),
        (id, ["--group-by", "("], "not a regular expression"),
        (id, ["--group-by", "tray"], "does not match"),
        (id, ["--group-by", "png"], "two groups"),
        (id, ["--recipe", "mpl"], "no recipe"),
        (id, ["--budget-us", 0.001, "--recipe", "svm-linear"], "over the budget"),
    ],
)
def test_a_mistake_is_one_message_and_the_old_model_is_kept(refused, photos, tmp_path, spoil, words, cause):
    spoil(photos)
    (tmp_path / "m").write_text("old")
    assert cause in refused("train", photos, "-o", tmp_path / "m", *words)
    assert (tmp_path / "m").read_text() == "old"


@pytest.mark.long
def test_demo_needs_nothing_and_writes_a_video(sortbin, tmp_path):
    result = json.loads(sortbin("demo", "--seconds", 1, "--json", "--video", tmp_path / "belt.mp4").stdout)
    assert result["fed"] > 70
    assert (result["late_shots"], result["dropped_frames"]) == (0, 0)
    assert result["rejects_removed"] > 0.9 > 0.1 > result["good_lost"]
    assert cv2.VideoCapture(str(tmp_path / "belt.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > 120


@pytest.mark.real_time
def test_demo_in_real_time_ejects_through_the_valve_process(sortbin, model_path):
    result = json.loads(sortbin("demo", "--model", model_path, "--seconds", 1, "--real-time", "--json").stdout)
    assert result["fed"] > 50
    assert result["rejects_removed"] > 0


@pytest.mark.long
def test_demo_never_feeds_what_the_model_learned_from(refused, drawn, tmp_path):
    classifier, sprites = prepare(None, drawn / "train", 0, None, no_progress)
    assert (len(classifier.model.trained_on), len(sprites)) == (4 * 23, 4 * 7)
    save(prepare(None, drawn, 0, None, no_progress)[0].model, tmp_path / "m")
    assert "not trained on" in refused("demo", "--model", tmp_path / "m", "--photos", drawn / "train")


def test_demo_refuses_a_feed_with_nothing_to_keep(refused, model_path, photos):
    shutil.rmtree(photos / "ripe")
    assert "none of those is kept" in refused("demo", "--model", model_path, "--photos", photos)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('type = "mpl"', "'mpl' is not allowed"),
        ('type = "svm-rbf"\ngama = 1', "Did you mean 'gamma'"),
        ('type = "svm-rbf"\nc = -1', "a number > 0"),
        ('type = "svm-rbf"\ngamma = "auto"', "expected a number"),
        ("c = 1", "'type' is missing"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(refused, photos, tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(f"[[classifier]]\n{text}")
    assert cause in refused("train", photos, "-o", tmp_path / "m", "--recipe", tmp_path / "r.toml")
