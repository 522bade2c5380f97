"""Each form of photo and label gives the result of the clean form."""

import json
import shutil
import unicodedata
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from edge import SortbinError
from edge.photo_set import Box, Photo
from edge.virtual.drawn import draw_cherries, photograph
from models.photos import read_photo
from models.sets import exam_in, read_set, sets_in
from models.sightings import sightings_in
from models.transformer import FeatureExtractor

SPRITES = draw_cherries(3, seed=5)
CLEAN = photograph(SPRITES[6])[:, 8:]  # not square
RGB = Image.fromarray(CLEAN[..., ::-1])
TRAY = np.vstack([np.hstack([photograph(each) for each in SPRITES[row : row + 4]]) for row in (0, 4, 8)])
BOXES = [(each.label, 96 * (n % 4) + 22, 96 * (n // 4) + 22, 52, 52) for n, each in enumerate(SPRITES)]
LABELS = [each.label for each in SPRITES]


def turned(path, image, orientation=6):
    (exif := Image.Exif())[0x0112] = orientation
    image.rotate(90 if orientation == 6 else -90, expand=True).save(path, exif=exif, quality=98)


FORMS = {
    "a.JPG": lambda path: RGB.save(path, quality=98, subsampling=0),
    "a.webp": lambda path: RGB.save(path, lossless=True),
    "a.tiff": RGB.save,
    "a.HEIC": lambda path: RGB.save(path, quality=-1, chroma=444),
    "turned.jpeg": lambda path: turned(path, RGB),
    "cmyk.jpg": lambda path: RGB.convert("CMYK").save(path, quality=98),
    "deep.png": lambda path: cv2.imwrite(str(path), CLEAN.astype(np.uint16) * 257),
    "deep.tif": lambda path: cv2.imwrite(str(path), CLEAN.astype(np.uint16) * 257),
    "alpha.png": RGB.convert("RGBA").save,
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_of_photo(tmp_path, name):
    FORMS[name](tmp_path / name)
    (photo,) = read_set(tmp_path)
    assert np.abs(read_photo(photo.path).pixels.astype(int) - CLEAN).mean() < 1.5


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_grey_photo(tmp_path, depth):
    grey = cv2.cvtColor(CLEAN, cv2.COLOR_BGR2GRAY)
    cv2.imwrite(str(tmp_path / "a.png"), grey.astype(depth) * (257 if depth is np.uint16 else 1))
    rows = FeatureExtractor().transform([tmp_path / "a.png", np.dstack([grey] * 3)])
    assert rows[0].tolist() == rows[1].tolist()


def test_48_megapixels_and_a_transparent_background(sortbin, model_path, tmp_path):
    RGB.resize((6600, 7200), Image.Resampling.NEAREST).save(tmp_path / "big.jpg")
    cv2.imwrite(str(tmp_path / "cut.png"), np.dstack([SPRITES[6].colour, SPRITES[6].cover]))
    found = json.loads(sortbin("classify", model_path, tmp_path / "big.jpg", tmp_path / "cut.png", "--json").stdout)
    assert [each["label"] for each in found["objects"]] == ["ripe", "ripe"]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else cv2.imencode(".png", content)[1].tobytes())


def voc(folder):
    corners = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    objects = (
        f"<object><name>{n}</name><bndbox>{corners.format(x, y, x + w, y + h)}</bndbox></object>"
        for n, x, y, w, h in BOXES
    )
    write(folder / "JPEGImages/t.png", TRAY)
    write(folder / "Annotations/t.xml", f"<annotation>{''.join(objects)}</annotation>")


def coco(folder, stored_turned=False):
    boxes = [[y, 384 - x - w, h, w] if stored_turned else [x, y, w, h] for _, x, y, w, h in BOXES]
    size = {"width": 288, "height": 384} if stored_turned else {"width": 384, "height": 288}
    document = {
        "images": [{"id": 7, "file_name": "C:\\fotos\\T.jpg" if stored_turned else "t.png", **size}],
        "annotations": [{"image_id": 7, "category_id": n // 3, "bbox": box} for n, box in enumerate(boxes)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(LABELS[::3])],
    }
    write(folder / "_annotations.coco.json", json.dumps(document))
    turned(folder / "t.jpg", Image.fromarray(TRAY[..., ::-1])) if stored_turned else write(folder / "t.png", TRAY)


def yolo(folder):
    lines = (
        f"{n // 3} {(x + w / 2) / 384} {(y + h / 2) / 288} {w / 384} {h / 288}\r\n"
        for n, (_, x, y, w, h) in enumerate(BOXES)
    )
    write(folder / "images/train/t.png", TRAY)
    write(folder / "labels/train/t.txt", "".join(lines))
    write(folder / "data.yaml", f"names: {LABELS[::3]}")


@pytest.mark.parametrize("lay_out", [voc, coco, lambda folder: coco(folder, True), yolo])
def test_a_form_of_boxes(tmp_path, lay_out):
    lay_out(tmp_path / "set")
    (photo,) = exam_in(tmp_path / "set")
    found = sightings_in(photo, read_photo(photo.path).pixels)
    assert [each.label for each in found] == LABELS
    centres = [(each.blob["x_px"][0], each.blob["y_px"][0]) for each in found]
    assert np.ravel(centres) == pytest.approx(np.ravel([(x + 26, y + 26) for _, x, y, _, _ in BOXES]), abs=3)


def test_trayfuls_teach_what_single_photos_do(sortbin, tmp_path):
    sprites = draw_cherries(24, seed=6)
    for first in range(0, 96, 12):
        rows = [np.hstack([photograph(each) for each in sprites[n : n + 4]]) for n in range(first, first + 12, 4)]
        write(tmp_path / "trays" / sprites[first].label / f"{first}.png", np.vstack(rows))
    voc(tmp_path / "boxed")
    trained = json.loads(
        sortbin("train", tmp_path / "trays", "-o", tmp_path / "m", "--recipe", "svm-linear", "--json").stdout
    )
    tested = json.loads(sortbin("evaluate", tmp_path / "m", tmp_path / "boxed", "--json").stdout)
    assert (trained["objects"], tested["objects"], tested["accuracy"]) == (96, 12, 1)


@pytest.mark.parametrize(
    "text",
    [
        "file,class\na.png,pintón\nb.png,verde\n",
        "\ufeffMy harvest;;\r\n;;\r\nClase;Foto;peso\r\npintón ;fotos\\A.PNG;1,5\r\n\r\nverde;b;2\r\n",
        f"a.png\t{unicodedata.normalize('NFD', 'pintón')}\nb.png\tverde",
    ],
)
def test_a_table_of_classes(tmp_path, text):
    for name in "ab":
        write(tmp_path / f"fotos/{name}.png", CLEAN)
    write(tmp_path / "labels.csv", text)
    for place in (tmp_path, tmp_path / "labels.csv"):
        assert [(each.path.name, each.label) for each in read_set(place)] == [("a.png", "pintón"), ("b.png", "verde")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("l.csv", "a.png,ripe\nc.png,ripe", "Line 2 .* no photo here"),
        ("l.csv", "a.png,ripe\na.png,green", "second class"),
        ("l.csv", "file,x,y\na.png,1,2", "Which column"),
        ("l.csv", "file,class\nz.png,ripe", "names none"),
        ("a.xml", "<annotation><object><name>x</name></object></annotation>", "Pascal VOC"),
        ("l.json", '{"annotations": [], "images": []}', "lacks 'categories'"),
    ],
)
def test_a_mistake_in_labels_is_named(tmp_path, name, text, cause):
    write(tmp_path / "a.png", CLEAN)
    write(tmp_path / name, text)
    with pytest.raises(SortbinError, match=cause):
        read_set(tmp_path)


def test_a_table_labels_a_split_set_and_stands_over_folders_by_day(tmp_path):
    for name in ("train/day1/a", "train/day2/b", "test/c"):
        write(tmp_path / f"{name}.png", CLEAN)
    write(tmp_path / "labels.csv", "file,class\na.png,x\nb.png,y\nc.png,x")
    for place in (tmp_path, tmp_path / "labels.csv"):
        assert [[each.label for each in part] for part in sets_in(place)] == [["x", "y"], ["x"]]


def test_touching_objects_are_parted_by_their_boxes():
    pixels = np.full((120, 200, 3), 190, np.uint8)
    for left, colour in ((40, (30, 30, 150)), (90, (30, 90, 50))):
        pixels[40:80, left : left + 50] = colour
    boxes = tuple(Box("a", (left / 200, 1 / 3, (left + 50) / 200, 2 / 3)) for left in (40, 90))
    found = sightings_in(Photo(Path(), "a", boxes), pixels)
    assert [each.cut(24, 1).colour[0, 2].max() // 10 for each in found] == [15, 5]


def test_split_folders_with_capitals_accents_and_litter(tmp_path):
    for part, name in (("Train", "Pintón"), ("valid", unicodedata.normalize("NFD", "pintón")), ("TEST", "PINTÓN")):
        write(tmp_path / part / name / "a.png", CLEAN)
        for litter in (".DS_Store", "Thumbs.db", "._a.png"):
            write(tmp_path / part / name / litter, "litter")
    assert [[each.label for each in part] for part in sets_in(tmp_path)] == [["Pintón"] * 2, ["Pintón"]]
    shutil.rmtree(tmp_path / "TEST")
    assert [len(part) for part in sets_in(tmp_path)] == [1, 1]
