"""Teaching with a webcam, and what can go wrong there."""

import errno
import subprocess
import sys

import cv2
import numpy as np
import pytest

from edge.commands.watch import _models
from edge.errors import SortbinError
from edge.inference.model_file import load
from edge.photo_set import list_photos
from tests.pictures import GREEN, RED, belt, noisy, oval

pytest.importorskip("starlette")

from edge.watching import album, sources
from edge.watching.studio import Studio
from edge.web import window
from edge.web.server import Order


class Device:
    """Stands in for OpenCV's camera."""

    picture = None

    def __init__(self, index):
        pass

    def isOpened(self):
        return Device.picture is not None

    def read(self):
        return True, Device.picture

    def release(self):
        pass


def handful(colour, shift=0):
    frame = belt(width=640, height=480)
    for index in range(12):
        own = np.add(colour, [0, index, 2 * index]).tolist()
        oval(frame, 90 + shift + index % 4 * 130, 90 + index // 4 * 130, own, (25, 20), 30 * index)
    return noisy(frame)


def look(studio, picture, frames=9):
    Device.picture = picture
    for _ in range(frames):
        studio.state()
        studio.turn()
    return studio.state()


def reopened(folder):
    return Studio(sources.Webcam(0), album.Album(folder), None, None)


@pytest.fixture
def studio(tmp_path, monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", Device)
    monkeypatch.setattr(sources, "_RETRY_S", 0)
    monkeypatch.setattr(window, "_PICTURE_S", -1)
    monkeypatch.setattr(window, "_FORGET_S", 1e6)
    return reopened(tmp_path)


def show(studio, name, picture):
    studio.show(Order(name))
    look(studio, picture)
    studio.show(Order())


def photo_counts(folder):
    labels = [photo.label for photo in list_photos(folder / "photos")]
    return {label: labels.count(label) for label in labels}


def test_objects_laid_by_hand_are_taken_once_and_the_model_labels_them(studio, tmp_path):
    show(studio, "Maduro", handful(RED))
    look(studio, belt(width=640, height=480))  # a hand hides them
    show(studio, "verde", handful(RED))  # and they are not yet swept away
    look(studio, belt(width=640, height=480))
    show(studio, "verde", oval(handful(GREEN, 60), 0, 430, (120, 140, 200), (90, 35)))  # with a hand
    assert photo_counts(tmp_path) == {"Maduro": 12, "verde": 12}
    studio.train(Order())
    state = look(studio, handful(GREEN, 60))
    assert [(each["label"], each["rejected"]) for each in state["things"]] == [("verde", True)] * 12
    assert state["counts"] == [{"label": "verde", "count": 12, "rejected": True}]
    studio.correct(Order("maduro", state["things"][0]["number"]))
    studio.correct(Order("", photo=state["studio"]["classes"][0]["photos"][0]["photo"]))
    assert (photo_counts(tmp_path), len(list(tmp_path.glob("removed/*")))) == ({"Maduro": 12, "verde": 11}, 1)
    studio.keep(Order("verde", on=True))
    studio.keep(Order("Maduro", on=False))
    with pytest.raises(SortbinError, match="must pass"):
        studio.keep(Order("verde", on=False))
    assert load(tmp_path / "model.sortbin").model.keep == ("verde",)
    assert [each["count"] for each in reopened(tmp_path).state()["studio"]["classes"]] == [12, 11]


@pytest.mark.parametrize("name", ["../up", "a\\b", ".hidden", "unknown", "CON", "x" * 41, " "])
def test_a_name_that_is_no_plain_folder_is_refused(studio, name):
    with pytest.raises(SortbinError, match="name"):
        studio.show(Order(name))


def test_training_too_soon_says_what_is_missing(studio):
    show(studio, "ripe", handful(RED))
    with pytest.raises(SortbinError, match="two classes"):
        studio.train(Order())
    look(studio, belt(width=640, height=480))
    show(studio, "unripe", noisy(oval(belt(width=640, height=480), 155, 155, GREEN)))
    with pytest.raises(SortbinError, match="more of unripe"):
        studio.train(Order())


def test_a_full_disk_loses_nothing_and_is_told(studio, tmp_path, monkeypatch):
    show(studio, "ripe", handful(RED))

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("edge.files._flush", full)
    studio.show(Order("unripe"))
    state = look(studio, handful(GREEN, 60))
    assert ("No space left" in state["problems"][0], state["studio"]["showing"]) == (True, "")
    assert photo_counts(tmp_path) == {"ripe": 12}


def test_an_unplugged_camera_is_told_and_comes_back(studio):
    assert "Camera 0 sends no pictures" in look(studio, None)["problems"][0]
    state = look(studio, handful(RED))
    assert (state["problems"], len(state["things"])) == ([], 12)


def test_closing_the_page_stops_the_taking_of_photos(studio, tmp_path, monkeypatch):
    studio.show(Order("ripe"))
    look(studio, handful(RED))
    monkeypatch.setattr(window, "_FORGET_S", 0)
    assert "page was closed" in look(studio, handful(GREEN, 60))["notes"][0]
    assert photo_counts(tmp_path) == {"ripe": 12}


def test_a_clip_loops_and_each_object_counts_once_a_round(tmp_path, classifier):
    for index in range(20):
        cv2.imwrite(str(tmp_path / f"{index}.png"), oval(belt(), 20 * index - 40, 100, RED))
    studio = Studio(sources.Loop(tmp_path, 1000), album.Album(tmp_path / "own"), classifier, classifier)
    assert look(studio, None, 63)["counts"] == [{"label": "ripe", "count": 3, "rejected": False}]
    studio.show(Order("ripe"))
    look(studio, None, 63)
    assert photo_counts(tmp_path / "own") == {"ripe": 1}


def test_a_model_that_was_added_to_is_there_next_time(studio, tmp_path, model_path):
    first = Studio(sources.Webcam(0), own := album.Album(tmp_path), *_models(own, model_path))
    show(first, "blue", handful((150, 40, 20)))
    show(first, "stray", noisy(oval(belt(width=640, height=480), 155, 155, GREEN)))
    first.train(Order())
    assert "more of stray" in first.state()["notes"][0]
    for given in (model_path, None):
        classifier, base = _models(album.Album(tmp_path), given)
        assert set(classifier.model.classes) == {"blue", *base.model.classes}


def test_watching_a_webcam_needs_nothing_of_linux():
    check = (
        "import os, sys, uvicorn, click, numba, cv2; del os.sched_getaffinity; vars(os).pop('memfd_create', None)\n"
        "sys.modules.update(dict.fromkeys(['fcntl', 'termios', 'tty', 'pty', 'resource', 'gpiozero', 'serial']))\n"
        "import edge.commands.watch, edge.watching.studio, edge.watching.sources"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
