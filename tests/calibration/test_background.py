import numpy as np
import pytest

from calibration.background import WHITE, cells_of, from_frames
from edge.vision.backdrop import from_photo
from tests.pictures import PAPER, RED, belt, noisy, oval


def test_a_lane_that_is_busy_most_of_the_time_is_still_belt():
    frames = [belt() if index % 3 == 0 else oval(belt(), 100, 100, RED) for index in range(12)]
    assert np.abs(from_frames(frames).colour - PAPER).max() < 1


def test_what_stands_still_is_background_even_under_passing_objects():
    empty = belt()
    empty[:, :100] = 20
    frames = [oval(empty.copy(), 50, 100, RED) if index % 3 == 0 else empty for index in range(12)]
    assert np.abs(from_frames(frames).colour - cells_of(empty)).max() < 1


def test_a_photo_gives_its_unevenly_lit_paper_without_the_object():
    paper = (belt() * np.linspace(0.85, 1.1, 320)[None, :, None]).astype(np.uint8)
    background = from_photo(oval(paper.copy(), 160, 120, RED, (70, 60)))
    assert np.abs(background.colour - cells_of(paper)).max() < 5


def test_light_grey_paper_is_corrected_to_white_and_a_coloured_belt_is_not():
    assert np.abs(from_frames([belt((150, 160, 172))]).corrected - WHITE).max() < 1
    assert np.abs(from_frames([belt((190, 90, 30))]).corrected - (190, 90, 30)).max() < 1


def test_noise_is_measured():
    assert from_frames([noisy(belt(), 6)]).noise == pytest.approx(6, rel=0.15)
