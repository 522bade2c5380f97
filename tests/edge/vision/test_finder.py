import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.background import from_frames
from edge import SortbinError
from edge.vision.finder import Finder, whole
from edge.vision.stills import find_in_photo
from tests.pictures import GREEN, PAPER, RED, belt, noisy, oval, patches_of, shade

BELTS = {"light": PAPER, "white": (250,) * 3, "grey": (110,) * 3, "dark": (22, 22, 24), "blue": (190, 90, 30)}


@pytest.mark.parametrize("colour", BELTS.values(), ids=BELTS)
@pytest.mark.parametrize("with_empty_frame", [True, False])
def test_objects_are_outlined_without_their_shadows_on_any_belt(colour, with_empty_frame):
    frame = shade(shade(belt(colour), 88, 108), 228, 158)
    frame = noisy(oval(oval(frame, 80, 100, RED), 220, 150, GREEN, (30, 20)))
    if with_empty_frame:
        boxes = patches_of(frame, noisy(belt(colour), seed=1)).box
    else:
        finder, blobs = find_in_photo(frame)
        boxes = finder.cut(blobs, 32, None).box
    assert np.abs(np.array(sorted(boxes.tolist())) - [[56, 76, 104, 124], [190, 130, 250, 170]]).max() <= 1


@pytest.mark.parametrize("depth", [0.2, 0.4, 0.6])
def test_a_shadow_alone_is_no_object(depth):
    assert not len(patches_of(noisy(shade(belt(), 100, 100, depth=depth)), belt()).box)


@pytest.mark.parametrize("level", [0, 70, 110, 150, 245])
def test_a_grey_stone_is_found_by_its_sharp_edge(level):
    frame = noisy(oval(shade(belt(), 104, 105, depth=0.1), 100, 100, (level,) * 3))
    assert np.abs(patches_of(frame, belt()).box - [[76, 76, 124, 124]]).max() <= 2


@pytest.mark.parametrize("tint", range(8, 34, 3))
def test_an_object_is_found_whatever_its_tint(tint):
    frame = noisy(oval(belt(), 100, 100, (120 - tint, 120, 120)), 3)
    assert np.abs(patches_of(frame, belt()).box - [[76, 76, 124, 124]]).max() <= 3


def test_a_grey_stone_is_found_in_its_own_shadow():
    frame = noisy(oval(shade(belt(), 105, 106, depth=0.3), 100, 100, (90, 90, 90)))
    assert np.abs(patches_of(frame, belt()).box - [[76, 76, 124, 124]]).max() <= 2


@pytest.mark.parametrize("deviation", [0, 3, 8])
def test_an_empty_noisy_belt_has_no_objects(deviation):
    assert not len(patches_of(noisy(belt(), deviation), noisy(belt(), deviation, seed=1)).box)


def test_a_two_tone_belt_with_glare_shows_only_the_object():
    empty = oval(belt(), 250, 60, (255, 255, 255), (12, 30))
    empty[:, :130] = 15
    assert np.abs(patches_of(oval(empty.copy(), 130, 150, RED), empty).box - [[106, 126, 154, 174]]).max() <= 2


def test_a_gleam_is_part_of_its_object():
    plain = oval(belt(), 100, 100, RED)
    gleaming = patches_of(oval(plain.copy(), 100, 100, PAPER, (9, 9)), belt(), rounded=True)
    assert np.mean(gleaming.mask != patches_of(plain, belt()).mask) < 0.02


def test_rounded_objects_that_touch_are_parted_and_a_long_one_is_not():
    pair = oval(oval(belt(), 100, 100, RED), 140, 122, GREEN)
    assert len(patches_of(pair, belt()).box) == 1
    assert np.abs(patches_of(pair, belt(), rounded=True).box - [[76, 76, 124, 124], [116, 98, 164, 146]]).max() <= 4
    assert len(patches_of(oval(belt(), 160, 120, RED, (90, 14), 30), belt(), rounded=True).box) == 1


def test_objects_cut_by_the_edge_are_not_whole():
    blobs = Finder(from_frames([belt()])).find(oval(oval(belt(), 10, 100, RED), 200, 100, RED))
    assert (len(blobs), whole(blobs)["x_px"].round().tolist()) == (2, [200])


def test_background_and_gain_follow_a_fading_lamp():
    finder = Finder(from_frames([belt()]))
    for light in np.linspace(1, 0.7, 1200):
        finder.find(belt(np.multiply(PAPER, light).round()))
        finder.adapt()
    patch = finder.cut(finder.find((oval(belt(), 100, 100, RED) * 0.7).round().astype(np.uint8)), 32, None)
    assert np.abs(patch.colour[:, :, 16, 16].astype(int) - [RED]).max() <= 5


@pytest.mark.parametrize("radius", [16, 50, 110])
def test_a_patch_agrees_with_floating_point_resampling(radius):
    ndimage = pytest.importorskip("scipy.ndimage")
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(0, radius * 4, (240, 320)), (0, 0), radius / 8)
    inside = oval(np.zeros((240, 320), np.uint8), 160, 120, 1, (radius, radius)) > 0
    frame = np.where(inside[..., None], (RED + texture[..., None] * (0, 0, 0.5)).clip(0, 255), PAPER).astype(np.uint8)
    patch = patches_of(frame, belt(), mm_per_px=1)
    steps = ((np.arange(32) + 0.5) / 16 - 1) * patch.radius_um[0] / 1000 - 0.5
    expected = ndimage.map_coordinates(
        frame[..., 2] * 1.0, np.meshgrid(120 + steps, 160 + steps, indexing="ij"), order=1
    )
    assert np.abs(patch.colour[0, 2] - expected)[patch.mask[0] > 0].mean() < 1.5


@given(st.integers(8, 70), st.integers(8, 70), st.integers(0, 2**32 - 1), st.sampled_from([1, 3, 7]))
def test_any_clutter_gives_boxes_inside_the_frame_and_masks_that_are_not_empty(width, height, seed, grain):
    speckle = np.random.default_rng(seed).choice(np.uint8([PAPER, PAPER, RED, (90, 90, 90)]), (height, width))
    frame = speckle.repeat(grain, 0).repeat(grain, 1)[:height, :width]
    patches = patches_of(frame, belt(PAPER, width, height), rounded=True)
    assert (patches.box >= 0).all()
    assert (patches.box <= [width, height] * 2).all()
    assert (patches.box[:, :2] < patches.box[:, 2:]).all()
    assert patches.mask.any(axis=(1, 2)).all()


@pytest.mark.parametrize("frame", [None, belt()[..., 0], belt() * 1.0, belt(width=4), belt(width=324)])
def test_a_frame_of_the_wrong_kind_is_refused(frame):
    with pytest.raises(SortbinError, match="must"):
        Finder(from_frames([belt()])).find(frame)
