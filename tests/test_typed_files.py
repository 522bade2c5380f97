"""Files as people save and type them give what a clean one does, or a message that says why not."""

import json

import cv2
import pytest

from edge import SortbinError
from edge.rig import load_rig
from models.built_in import BUILT_IN
from models.recipe import load_recipe
from models.sets import read_set
from models.sizes import read_sizes
from tests.pictures import RIG_FILE, belt


def written(path, text):
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r"),
        (" = ", "\xa0=\xa0"),
        ('"down"', '"Down "'),
        ("0.3125", '"0.3125"'),
        ("0.3125", '",3125"'),
        ("= 27", "= 27.0"),
        ("[9, ", '["9", '),
        ("= 27", '= "27"'),
    ],
)
def test_a_rig_file(tmp_path, clean, typed):
    assert clean in RIG_FILE.read_text()
    assert load_rig(written(tmp_path / "rig.toml", RIG_FILE.read_text().replace(clean, typed))) == load_rig(RIG_FILE)


def test_a_name_that_looks_like_a_number_stays_a_name(tmp_path):
    assert load_rig(written(tmp_path / "rig.toml", RIG_FILE.read_text().replace("reject", "01"))).outlet[0].name == "01"


def test_a_recipe(tmp_path):
    text = BUILT_IN["mlp"].read_text().replace('"mlp"', '"MLP"')
    assert load_recipe(str(written(tmp_path / "r.toml", f'mode = "Objects"\npatch_px = "24"\n{text}'))) == load_recipe(
        "mlp"
    )


@pytest.mark.parametrize(
    "text",
    [
        "a1,7.85E+01\na2,81\n",
        "mm,apple\n78.5,a1\n81,a2\n",
        "apple;weight;Diámetro\na1;200;78,5\na2;220;81\n",
        "a1,78.5,red\na2,81,\n",
    ],
)
def test_a_table_of_sizes(tmp_path, text):
    assert read_sizes(written(tmp_path / "s.csv", text)).diameters_mm == {"a1": 78.5, "a2": 81}


def test_two_columns_of_numbers_with_no_heading_are_refused(tmp_path):
    with pytest.raises(SortbinError, match="headed diameter_mm"):
        read_sizes(written(tmp_path / "s.csv", "a1,200,78\na2,220,81\n"))


def labels_in(folder, files):
    cv2.imwrite(str(folder / "a.jpg"), belt())
    for name, text in files.items():
        written(folder / name, text)
    return read_set(folder)[0].labels


def coco(name, **more):
    box = {"image_id": 1, "category_id": 1, "bbox": [9, 9, 50, 50], **more}
    images = [{"id": 1, "file_name": "a.jpg"}]
    return json.dumps({"images": images, "categories": [{"id": 1, "name": name}], "annotations": [box]})


YOLO = {"a.txt": "0 .2 .2 .1 .1\n1 .6 .6 .1 .1\n"}


@pytest.mark.parametrize(
    ("files", "labels"),
    [(YOLO | {"data.yaml": "names:\xa0[no, 1.10]"}, ["no", "1.10"]), ({"c.json": coco("ripe", iscrowd="0")}, ["ripe"])],
)
def test_label_files(tmp_path, files, labels):
    assert labels_in(tmp_path, files) == labels


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": ""}, "hold no boxes"),
        ({"c.json": ""}, "c.json is empty"),
        ({"c.json": coco(None)}, "has no name"),
        (YOLO | {"data.yaml": ""}, "data.yaml is empty"),
        (YOLO | {"data.yaml": "names:\n\t0: ripe"}, "not valid YAML at line 2"),
        (YOLO | {"data.yaml": "a: &a [x, x]\nb: &b [*a, *a]\nnames: [*b, *b]"}, "no list of names"),
    ],
)
def test_label_files_that_cannot_be_meant(tmp_path, files, message):
    with pytest.raises(SortbinError, match=message):
        labels_in(tmp_path, files)
