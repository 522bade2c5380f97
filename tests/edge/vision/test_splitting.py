import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.background import from_frames
from edge import Grader
from edge.vision.finder import Finder
from edge.vision.sizing import Product
from edge.vision.stills import find_in_photo
from tests.pictures import GREEN, RED, belt, noisy, oval, shade


def centres(frame, radii, rounded=True, knows_size=True):
    product = Product(rounded, max(radii) / min(radii), 1.5, np.pi * radii[0] * radii[1] * knows_size)
    finder = Finder(from_frames([belt(width=frame.shape[1], height=len(frame))]), product)
    blobs = finder.find(noisy(frame))
    boxes = finder.cut(blobs, 24, None).box
    return (boxes[:, :2] + boxes[:, 2:]) / 2, blobs


def assert_found(found, places, within):
    assert len(found) == len(places)
    assert np.linalg.norm(found[:, None] - places, axis=-1).min(axis=0).max() <= within


@given(st.floats(0, 6.3), st.integers(9, 36), st.booleans())
def test_a_pair_of_one_colour_is_split_at_any_angle_and_size(angle, radius, knows_size):
    places = np.array([160, 120]) + 0.96 * radius * np.outer([-1, 1], [np.cos(angle), np.sin(angle)])
    frame = belt()
    for x, y in places:
        oval(frame, x, y, RED, (radius, radius))
    assert_found(centres(frame, (radius, radius), knows_size=knows_size or radius < 14)[0], places, 1.5 + radius / 12)


def test_a_raft_of_a_hundred_is_split():
    places = np.array([(40 + 39 * x + 19.5 * (y % 2), 40 + 34 * y) for x in range(10) for y in range(10)])
    frame = belt(width=480, height=400)
    for index, (x, y) in enumerate(places):
        oval(frame, x, y, GREEN if index % 7 else RED, (20, 20))
    assert_found(centres(frame, (20, 20))[0], places, 3)


@pytest.mark.parametrize("angle", [0, 25, 60])
def test_long_grains_are_parted_side_by_side_and_never_cut_across(angle):
    aside = 8.6 * np.array([-np.sin(np.radians(angle)), np.cos(np.radians(angle))])
    places, frame = np.array([(90, 120), (90, 120), (240, 120)]) + np.outer([-1, 1, 0], aside), belt()
    for x, y in places:
        oval(frame, x, y, RED, (34, 9), angle)
    assert_found(centres(frame, (34, 9))[0], places, 3)


def test_a_large_fruit_and_one_with_a_stem_stay_whole():
    frame = oval(oval(belt(), 80, 120, RED, (40, 33)), 220, 120, GREEN, (28, 24))
    cv2.line(frame, (220, 120), (275, 100), GREEN, 7)
    _, blobs = centres(frame, (24, 22))
    assert (len(blobs), blobs["is_clump"].any()) == (2, False)


def test_a_lobed_product_is_never_cut_and_too_much_of_it_is_a_clump():
    frame = belt(width=480)
    for x, y in ((70, 120), (260, 120), (335, 125), (300, 70)):
        for angle in (0, 60, 120):
            oval(frame, x, y, GREEN, (44, 11), angle)
    _, blobs = centres(frame, (32, 32), rounded=False)
    assert blobs["is_clump"][np.argsort(blobs["x_px"])].tolist() == [False, True]


def test_a_heap_is_one_unknown(model_path):
    frame = belt(width=480)
    for x in (40, 100, 160):
        oval(frame, x, 40, RED)
    cv2.rectangle(frame, (260, 60), (420, 200), RED, cv2.FILLED)
    labels = [each.label for each in Grader(model_path, belt(width=480)).grade(frame)]
    assert (labels[:3], set(labels[3:])) == (["ripe"] * 3, {"unknown"})


def test_a_tray_gives_its_fruit_and_not_its_rim_or_the_table():
    photo = belt((40, 60, 90), 640, 560)
    cv2.fillConvexPoly(photo, np.array([(70, 50), (580, 70), (560, 500), (50, 490)]), (190, 190, 190))
    places = np.array([*((130 + 90 * x, 150 + 110 * y) for x in range(5) for y in range(3)), (168, 160), (300, 488)])
    for x, y in places[:-1]:
        photo = shade(photo, x + 5, y + 5, 20, 0.3)
    for x, y in places:
        oval(photo, x, y, RED, (20, 20))
    finder, blobs = find_in_photo(noisy(photo), Product(True, 1.1, 1.8))
    boxes = finder.cut(blobs, 24, None).box
    assert_found((boxes[:, :2] + boxes[:, 2:]) / 2, places, 5)


def test_several_cores_give_what_one_does(monkeypatch):
    frame = belt(width=1456, height=1088)
    for index in range(300):
        oval(frame, 40 + index % 20 * 70, 40 + index // 20 * 70, GREEN if index % 3 else RED, (26, 20), index)
    results = []
    for cores in (1, 3):
        monkeypatch.setattr("edge.cores.CORES", cores)
        monkeypatch.setattr("edge.vision.finder.CORES", cores)
        finder = Finder(from_frames([belt(width=1456, height=1088)]))
        results.append(finder.cut(finder.find(frame), 24, 1.0))
    assert len(results[0].box) == 300
    assert all(map(np.array_equal, *results))


@pytest.mark.parametrize("angle", [0, 0.6, 1.2])
def test_a_fruit_of_half_the_width_is_not_taken_for_a_stem(angle):
    places = np.array([160, 120]) + 34.5 * np.outer([0, 1], [np.cos(angle), np.sin(angle)])
    frame = oval(oval(belt(), *places[0], RED), *places[1], GREEN, (12, 12))
    assert_found(centres(frame, (24, 24))[0], places, 3)


def test_a_raft_with_no_gaps_is_a_clump_though_it_is_an_oval():
    assert centres(oval(belt(), 160, 120, RED, (80, 70)), (24, 24))[1]["is_clump"].all()


def test_with_no_time_to_split_a_pair_is_a_clump():
    finder = Finder(from_frames([belt()]), Product(True, 1, 1.8, np.pi * 24**2))
    frame = oval(oval(oval(belt(), 60, 60, RED), 180, 150, RED), 226, 150, RED)
    assert finder.find(frame, splitting=False)["is_clump"].tolist() == [False, True]
