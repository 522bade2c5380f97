"""The published recipes, rules and reports, on drawn objects."""

import json

import cv2
import numpy as np
import pytest

from edge import SortbinError
from edge.inference.model_file import load
from models.built_in import BUILT_IN
from models.demo import write_drawn_photos
from models.recipe import load_recipe
from models.report import Report
from models.sizes import read_sizes
from tests.bins import Bin
from tests.pictures import GREEN, RED, belt, noisy, oval

SMALL = '[[rule]]\nwhen = "diameter_mm < 60"\nlabel = "small"\n'
BAYES = 'features = ["colour"]\ncopies = 0\n[[classifier]]\ntype = "bayes"\npooling = 0.5\n'


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    write_drawn_photos(folder := tmp_path_factory.mktemp("drawn"), 15, 0)
    return folder


@pytest.fixture(scope="module")
def apples(tmp_path_factory):
    """Three views of each. A diameter is 20 mm and a quarter of the pixels."""
    folder, rows = tmp_path_factory.mktemp("apples"), ["fruit;diámetro"]
    for number in range(16):
        label, radius = ("sound", "bad")[number % 2], 60 + 3 * number
        (folder / label).mkdir(exist_ok=True)
        rows.append(f"Apple{number};{20 + radius / 2:.1f}".replace(".", ","))
        for view in range(3):
            picture = oval(belt(), 160, 120, GREEN if label == "bad" else RED, (radius, radius))
            cv2.imwrite(str(folder / label / f"apple{number}_{view}.png"), noisy(picture, seed=number * 3 + view))
    (folder / "sizes.csv").write_text("\r\n".join(rows), "utf-8-sig")
    return folder


def train(sortbin, folder, tmp_path, recipe, *words):
    if recipe not in BUILT_IN:
        (tmp_path / "own.toml").write_text(recipe)
    name = recipe if recipe in BUILT_IN else tmp_path / "own.toml"
    result = sortbin("train", folder, "-o", tmp_path / "m.sortbin", "--recipe", name, "--json", *words)
    return json.loads(result.stdout or "null") or result.stderr


def test_recipes_are_listed_and_each_prints_as_a_file_that_loads(sortbin, refused, tmp_path):
    assert [line.split()[0] for line in sortbin("recipes").stdout.splitlines()] == list(BUILT_IN)
    for name in BUILT_IN:
        (tmp_path / "copy.toml").write_text(sortbin("recipes", name).stdout)
        assert load_recipe(str(tmp_path / "copy.toml")) == load_recipe(name)
        assert len((recipe := load_recipe(name)).rivals(bool(recipe.rival))) == len(recipe.rival)
    assert "leaf-species" in refused("recipes", "leaf-specis")
    assert "exists already" in refused("recipes", "auto", "-o", tmp_path / "copy.toml")
    assert len(load_recipe("coffee-ripeness").feature_names(scale_known=True)) == 208


@pytest.mark.parametrize("recipe", ["coffee-ripeness", "apple-colour", "apple-grade"])
@pytest.mark.long
def test_a_published_recipe_trains_and_sorts_on_the_board(sortbin, drawn, tmp_path, recipe):
    recipe = BUILT_IN[recipe].read_text().replace("lenience = 1.5", "lenience = 0")  # no rule knows these classes
    trained = train(sortbin, drawn, tmp_path, recipe, "--keep", "ripe")
    assert (trained["balanced_accuracy"] > 0.7, len(trained["features"]) <= 12) == (True, True)
    sorter = Bin(tmp_path, model=tmp_path / "m.sortbin", rate=40)
    sorter.ask("usual 100")
    sorter.sort(2)
    bins = sorter.machine.truth().bins
    assert (sorter.last["fault"], bins["unripe", None]) == (None, 0)
    assert bins["unripe", "reject"] > 0


def test_the_leaf_recipe_tells_shapes_apart_and_compares_its_rivals(sortbin, tmp_path):
    rng, turns = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 200)
    for lobes in (2, 3, 5):
        (tmp_path / "leaves" / str(lobes)).mkdir(parents=True)
        for number in range(15):
            z = (
                rng.uniform(50, 80)
                * (1 + rng.uniform(0.2, 0.3) * np.cos(lobes * turns))
                * np.exp(1j * (turns + number))
            )
            picture = cv2.fillPoly(belt(), [np.column_stack([z.real + 160, z.imag + 120]).astype(np.int32)], GREEN)
            cv2.imwrite(str(tmp_path / "leaves" / str(lobes) / f"{number}.png"), picture)
    leaves = tmp_path / "leaves"
    trained = train(
        sortbin, leaves, tmp_path, "leaf-species", "--compare", "--test", leaves, "--roc", tmp_path / "roc.png"
    )
    assert [(row["held_out"] > 0.9, row["test"]) for row in trained["comparison"]] == [(True, 1)] * 3
    assert cv2.imread(str(tmp_path / "roc.png")).std() > 0


def test_sizes_give_a_scale_and_an_offset_and_a_rule_adds_a_class(sortbin, apples, tmp_path):
    words = "--sizes", apples / "sizes.csv", "--keep", "sound", "--group-by", "^[^_]+"
    trained = train(sortbin, apples, tmp_path, BAYES + SMALL, *words)
    assert (trained["balanced_accuracy"], "small" in trained["per_class"]) == (1, False)
    assert "take 12 sound of the 48" in trained["warnings"][0]["message"]
    model = load(tmp_path / "m.sortbin").model
    assert (model.mm_per_px, model.size_offset_mm) == (pytest.approx(0.25, abs=0.005), pytest.approx(20, abs=1))
    photos = [apples / name for name in ("sound/apple6_0.png", "sound/apple8_0.png", "bad/apple1_0.png")]
    found = json.loads(sortbin("classify", tmp_path / "m.sortbin", *photos, "--json").stdout)["objects"]
    assert [each["label"] for each in found] == ["small", "sound", "bad"]
    scores = json.loads(
        sortbin("evaluate", tmp_path / "m.sortbin", apples, *words[:2], "--views", 3, *words[4:], "--json").stdout
    )
    assert (scores["objects"], scores["accuracy"], scores["diameter_error_mm"] < 0.3) == (16, 1, True)
    assert model.badness("worst", np.array([True, False, True])).argsort().tolist() == [1, 2, 0]


def test_the_lower_grade_stands_and_teaching_keeps_the_rules(sortbin, drawn, tmp_path):
    grades = 'grades = ["ripe", "half-ripe", "overripe", "unripe"]\n'
    rules = "".join(f'[[rule]]\nwhen = "mean_b > -1"\nlabel = "{label}"\n' for label in ("half-ripe", "(middle)"))
    confusion = train(sortbin, drawn, tmp_path, grades + BAYES + rules, "--keep", "ripe")["confusion"]
    assert [max(row, key=row.get) for row in confusion.values()] == ["overripe", "overripe", "overripe", "unripe"]
    sorter = Bin(tmp_path, model=tmp_path / "m.sortbin")
    assert sorter.teach("ripe", 12)["confusion"]["ripe"]["overripe"] == 12


@pytest.mark.parametrize(
    ("recipe", "words", "cause"),
    [
        (BAYES + SMALL, [], "needs the photos' scale"),
        (BAYES + SMALL.replace("diameter_mm", "diametre_mm"), [], "Did you mean 'diameter_mm'"),
        (BAYES + SMALL.replace("diameter_mm < 60", "red_share < 60"), [], "write 0.6 for 60%"),
        (BAYES + SMALL.replace("< 60", "under 60"), [], "write a rule like"),
        (BAYES + SMALL.replace("small", "(worst)"), [], "needs grades"),
        (BAYES + SMALL + 'of = ["rip"]', ["--mm-per-px", 1], "no class 'rip'"),
        ('grades = ["ripe"]\n' + BAYES, [], "leave out half-ripe"),
        (BAYES + SMALL.replace("small", "Worst"), [], "small letters and brackets"),
        (BAYES + SMALL.replace("< 60", "< 60 and diameter_mm > 70"), [], "nothing can fit"),
        (BAYES + "views = 3", [], "must go above"),
        (BAYES.replace("colour", "diameter_mm"), [], "needs the photos' scale"),
        (BAYES, ["--compare"], "no [[rival]]"),
        (BAYES + "[[rival]]\npatch_px = 64", [], "cannot change patch_px"),
    ],
)
def test_a_wrong_recipe_is_one_message(sortbin, drawn, tmp_path, recipe, words, cause):
    assert cause in train(sortbin, drawn, tmp_path, recipe, *words)
    assert not (tmp_path / "m.sortbin").exists()


@pytest.mark.parametrize("text", ['name,mm\n"a 1",78.5\n', "Sizes\n\nname;mm\nA 1;78,5\n;\n", "a 1\t78.5 mm\r\n"])
def test_sizes_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "s.csv").write_text(text)
    assert read_sizes(tmp_path / "s.csv").diameters_mm == {"a 1": 78.5}


@pytest.mark.parametrize("text", ["a,70\na,71", "a,70\nb,78,5", "a,70\nb,big", "name,mm", "name,mm\na,n/a\nb,70"])
def test_sizes_that_are_unclear_are_refused(tmp_path, text):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(SortbinError):
        read_sizes(tmp_path / "s.csv")


def test_the_figures_of_a_class():
    sure = np.array([0.9, 0.8, 0.4, 0.6, 0.1, 0.2, 0.3])
    scores = np.vstack([np.column_stack([sure, 1 - sure]), [0, 0]])  # the last was not found
    first = Report(("a", "b"), np.array([0, 0, 0, 1, 1, 1, 1, 0]), scores).per_class["a"]
    assert (first.sensitivity, first.specificity, first.auc) == (2 / 4, 3 / 4, 11 / 16)
    assert (first.positive_predictive_value, first.negative_predictive_value) == (2 / 3, 3 / 5)
