"""The four walk-throughs, each on its own install: `make walkthroughs`."""

import csv
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest

from edge.virtual.drawn import BELT_BGR, SKINS, draw_cherry, photograph
from tests.browsing import browser_at, teach
from tests.walking import Reader, repository_in

pytestmark = pytest.mark.walkthrough


@pytest.fixture
def repository(tmp_path):
    return repository_in(tmp_path / "sortbin")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def write_trayful(path, labels, rng):
    """As a phone takes it: 12 megapixels, with the paper round it."""
    rows = [np.hstack([photograph(draw_cherry(rng.choice(labels), rng)) for _ in range(8)]) for _ in range(5)]
    tray = cv2.copyMakeBorder(np.vstack(rows), 135, 135, 116, 116, cv2.BORDER_CONSTANT, value=BELT_BGR)
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), cv2.resize(tray, (4000, 3000)))


def write_trayfuls(folder, each, rng):
    for label in SKINS:
        for number in range(each):
            write_trayful(folder / label / f"IMG_{number}.JPG", [label], rng)


def share(name, output):
    return float(re.search(rf"{name}:? ([\d.]+)%", output)[1]) / 100


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_maker_with_a_webcam(repository, home):
    reader = Reader("maker.md", home, URL=f"file://localhost{repository}")
    reader.run()
    with reader.running(r"http://\S+") as address, browser_at(address) as page:
        teach(page, "ripe", 30)
        teach(page, "unripe", 30)
        page.click("#train")
        page.get_by_text("right on photos held out").wait_for()
    assert "Classes: ripe, unripe. Kept: ripe." in reader.run()
    reader.save("grade.py")
    assert ") unripe " in reader.run()
    assert not reader.blocks


def test_a_mill_from_phone_photos_to_a_sorting_bin(repository, home):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", repository], cwd=home, check=True)
    reader, rng = Reader("mill.md", home), np.random.default_rng(0)
    reader.run()
    reader.take("text")
    write_trayfuls(home / "photos", 3, rng)
    write_trayfuls(home / "other-day", 1, rng)
    write_trayful(home / "mixed.jpg", list(SKINS), rng)
    output = reader.run()
    assert float(re.search(r"Balanced accuracy ([\d.]+)%.* on 160 objects", output)[1]) > 97
    assert len(re.findall(r"mixed.jpg +\[", output)) == 40
    assert "<img" in (home / "report.html").read_text()
    reader.save("rig.toml")
    assert share("Rejects removed", output := reader.run()) > 0.95
    assert share("Good lost", output) < 0.05
    assert cv2.VideoCapture(str(home / "belt.mp4")).read()[0]
    reader.run()
    with reader.running(r"/dev/pts/\d+", "Ready") as reader.words["PORT"]:
        reader.converse()
    reader.run()
    assert [row["class"] for row in rows_of(home / "lots.csv") if not row["outlet"]] == ["ripe"]
    assert not reader.blocks


def test_a_technician_over_serial_with_the_base_install(repository, home):
    reader = Reader("technician.md", home, URL=f"file://localhost{repository}")
    reader.run()
    with reader.running(r"/dev/pts/\d+", "Ready") as reader.words["PORT"]:
        assert "Stopped. Model: drawn." in reader.run()
        for _ in range(4):
            reader.converse()
        reader.run()
    assert len(list(home.glob("finca/backups/*.sortbin-backup"))) == 1
    assert not reader.blocks
    assert not re.search(r"(?im)^(scikit.learn|scipy|pillow|matplotlib|joblib|starlette)\b", reader.shell("pip list"))
    advice = [reader.shell(f"sortbin {words}", status=1) for words in ("train . -o m", "demo", "classify m p", "sheet")]
    assert all("needs the host tools. Run: pip install" in each for each in advice)
    assert "Wrote sheet.pdf" in reader.shell(advice[0].partition("Run: ")[2] + "sortbin sheet")


def test_a_researcher_adds_a_feature_and_a_recipe(repository, refused):
    reader, table = Reader("researcher.md", repository), repository / "edge/vision/features/__init__.py"
    write_trayfuls(repository / "photos", 2, np.random.default_rng(0))
    reader.run()
    reader.save("edge/vision/features/blush.py")
    table.write_text(table.read_text().replace("_MODULES = {\n", "_MODULES = {\n" + reader.take("python")))
    reader.run()
    rows = rows_of(repository / "features.csv")
    ripe, unripe = ([float(row["blush_share"]) for row in rows if row["class"] == name] for name in ("ripe", "unripe"))
    assert max(unripe) < 0.1 < 0.5 < min(ripe)
    reader.save("models/recipes/blush.toml")
    assert re.search(r"with blush +16 .*without +15 .*blush alone +1 ", reader.run(), re.DOTALL)
    assert share("Rejects removed", reader.run()) > 0.9
    assert not reader.blocks
    assert "needs the feature 'blush_share'" in refused("inspect", repository / "blush.sortbin")
