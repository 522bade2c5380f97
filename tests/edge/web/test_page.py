"""The page in a browser."""

import json
import socket

import pytest

from edge.inference.model_file import load
from edge.records.inbox import push
from edge.virtual import DRAWN_MODEL
from tests.browsing import browser_at, fetch, press, teach, watching
from tests.pictures import DATA, needs_photos
from tests.running import Running

pytest.importorskip("starlette")


def teach_and_train(page, *labels):
    for label in labels:
        teach(page, label, 40)
    page.click("#train")
    for label in labels:
        page.locator("#things text").get_by_text(label, exact=True).first.wait_for(state="attached")
    assert "right on photos held out" in page.inner_text("#notes")


@needs_photos
@pytest.mark.long
def test_two_classes_of_real_cherries_are_taught(tmp_path, sortbin):
    words = "sim", "--photos", DATA / "cherries/train", "--rate", 14, "--folder", tmp_path
    with watching(*words) as address, browser_at(address) as page:
        teach_and_train(page, "ripe", "half-ripe")
    (test := tmp_path / "test").mkdir()
    for label in ("ripe", "half-ripe"):
        (test / label).symlink_to(DATA / "cherries/test" / label)
    score = json.loads(sortbin("evaluate", tmp_path / "model.sortbin", test, "--json").stdout)["balanced_accuracy"]
    print(f"balanced accuracy {score:.4f}")
    assert score >= 0.93


@pytest.mark.long
def test_from_nothing_to_a_model_and_a_correction(tmp_path):
    with watching("sim", "--rate", 14, "--folder", tmp_path) as address, browser_at(address) as page:
        teach_and_train(page, "ripe", "unripe")
        model = load(tmp_path / "model.sortbin").model
        assert (model.classes, model.keep) == (("ripe", "unripe"), ("ripe",))
        before = len(list(tmp_path.glob("photos/ripe/*.png")))
        while not page.is_visible("#correction"):
            press(page, page.locator("#rejects figure").first)
        with page.expect_response("**/do/correct*"):
            page.locator("#choices").get_by_text("ripe", exact=True).click()
        assert len(list(tmp_path.glob("photos/ripe/*.png"))) == before + 1
        assert len(load(tmp_path / "model.sortbin").model.trained_on) == len(model.trained_on) + 1


@pytest.mark.long
def test_it_fits_a_phone_in_spanish_and_a_class_name_stays_text(tmp_path):
    name = "<img src=x onerror=alert(1)>&amp;"
    (folder := tmp_path / "photos" / name).mkdir(parents=True)
    (folder / "broken.png").write_bytes(b"")
    with watching("sim", "--folder", tmp_path) as address, browser_at(address, 360, 740, locale="es-EC") as page:
        assert page.inner_text("#classes b") == name
        page.locator("#gauges").get_by_text("Nitidez").wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.fill("#name", "a/b")
        page.press("#name", "Enter")
        assert "40" in page.inner_text("#problems p")


@pytest.mark.real_time
def test_a_running_bin_shows_its_lot_and_cannot_be_driven(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"http://127.0.0.1:{free.getsockname()[1]}/"
    push(tmp_path, "drawn", DRAWN_MODEL.read_bytes(), None)
    (tmp_path / "slow.toml").write_text("[camera]\nfps = 30\nlatency_ms = 1\n[feed]\nspeed_mm_s = 200\n")
    running = Running(tmp_path, "--web", address[7:-1], "--scene", tmp_path / "slow.toml", "--rate", 15)
    try:
        running.ready().wait_for(lambda status: status["model"])
        with browser_at(address, 360, 740) as page:
            page.locator("#state.stopped").wait_for()
            running.ask("start --json")
            for shown in ("#state.sorting", "#things g.passed", "#rejects figure", ".lane.firing", "#counts .rejected"):
                page.locator(shown).first.wait_for(state="attached")
            assert (page.locator(".lane").count(), page.is_visible("#teach")) == (16, False)
            running.ask("sim set light 0.1 --json")
            assert "Fault" in page.inner_text("#problems p")
        assert fetch(f"{address}do/train", {})[0] == 405
    finally:
        running.close()
