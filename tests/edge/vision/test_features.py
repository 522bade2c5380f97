"""Every feature beside a floating-point reference. docs/features.md states these tolerances."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import color, measure

from edge.vision.features import EVERYDAY, FAMILIES, FAMILY_OF, Measurer
from edge.vision.finder import MAX_FRAME_PX
from edge.vision.fixed import ONE
from edge.vision.patches import MAX_PATCH_PX, RADIUS
from tests.pictures import RED, belt, oval, patches_of


def measured(patches, family):
    return Measurer(FAMILIES[family].NAMES)(patches)[0] / ONE


def colour_reference(planes, mask):
    blue, green, red = pixels = planes[:, mask]
    shares = np.array([red.sum(), green.sum()]) / max(pixels.sum(), 1)
    return [*pixels.mean(axis=1), *pixels.std(axis=1), np.std(red - green), np.std(green - blue), *shares]


def hue_reference(planes, mask):
    pixels = planes[::-1, mask].T
    coloured = np.ptp(pixels, axis=1) >= 8
    gaps = (color.rgb2hsv(pixels / 255)[coloured, :1] * 24 - np.arange(24) + 12) % 24 - 12
    return np.sqrt([*(1 - np.abs(gaps)).clip(0).sum(axis=0) / len(pixels), 1 - coloured.mean()])


def levels_reference(planes, mask):
    _, green, red = planes[:, mask]
    return np.percentile([green, red, red - green], [10, 50, 90], axis=1, method="inverted_cdf").T.ravel()


def texture_reference(planes, mask):
    inner, values = ndimage.binary_erosion(mask), []
    for plane in planes[1:]:
        slope, curve = 2 * np.hypot(*np.gradient(plane))[inner], ndimage.laplace(plane)[inner]
        values += [np.sqrt(np.mean(slope**2)), np.sqrt(np.mean(curve**2)), np.abs(curve).mean()]
    return values


PIXEL_FAMILIES = {
    "colour": (colour_reference, 0.05),
    "hue": (hue_reference, 0.02),
    "levels": (levels_reference, 0),
    "texture": (texture_reference, 0.001),
}


def test_every_family_has_a_reference():
    assert {*PIXEL_FAMILIES, "shape", "size"} == set(EVERYDAY)  # test_published_features.py has the rest


def painted(size, levels):
    patches = patches_of(oval(belt(), 160, 120, RED, (60, 45)), belt(), size)
    patches.colour[0] = levels * patches.mask[0]
    return patches


@pytest.mark.parametrize("family", PIXEL_FAMILIES)
@given(seed=st.integers(0, 2**32 - 1), size=st.sampled_from([24, 33, 64]), spread=st.integers(20, 120))
def test_pixel_features_agree_with_floating_point(family, seed, size, spread):
    rng = np.random.default_rng(seed)
    patches = painted(size, rng.normal(rng.uniform(40, 215, (3, 1, 1)), spread, (3, size, size)).clip(0, 255))
    reference, tolerance = PIXEL_FAMILIES[family]
    expected, found = np.array(reference(patches.colour[0] * 1.0, patches.mask[0] > 0)), measured(patches, family)
    if family == "hue":  # as shares, since a root magnifies the table's steps in a nearly empty bin
        expected, found = expected**2, found**2
    assert found == pytest.approx(expected, abs=tolerance)
    assert family != "colour" or found[-2:] == pytest.approx(expected[-2:], abs=0.001)


@pytest.mark.parametrize("family", PIXEL_FAMILIES)
@pytest.mark.parametrize("pattern", ["white", "chequered", "opposed"])
def test_the_largest_and_brightest_patch_does_not_overflow(family, pattern):
    squares = np.indices((MAX_PATCH_PX,) * 2).sum(axis=0) % 2 * 255
    patches = painted(MAX_PATCH_PX, 0)
    patches.mask[:] = 1
    patches.colour[0] = {"white": 255, "chequered": squares, "opposed": [squares, 255 - squares, squares]}[pattern]
    if family == "texture":
        patches.mask[0, :, [0, -1]] = 0  # as in any real patch, whose rim is dropped
    reference, tolerance = PIXEL_FAMILIES[family]
    expected, found = np.array(reference(patches.colour[0] * 1.0, patches.mask[0] > 0)), measured(patches, family)
    assert (
        found**2 == pytest.approx(expected**2, abs=0.13)
        if family == "hue"
        else found == pytest.approx(expected, abs=tolerance)
    )


def outline_references(patches, region, mm_per_px):
    """Area and axes come from scikit-image on the true pixels; the rest from the outline in floating point."""
    outline = patches.outline[0] / RADIUS * patches.radius_um[0] / 1000 / mm_per_px
    radii, perimeter = np.hypot(*outline.T), np.hypot(*(outline - np.roll(outline, 1, axis=0)).T).sum()
    major, minor = region.axis_major_length, region.axis_minor_length
    farthest = np.hypot(*(region.coords - region.centroid).T).max() + 0.6
    fills = [region.area / (np.pi * major * minor / 4), region.area / (np.pi * farthest**2)]
    shape = [4 * np.pi * region.area / perimeter**2, minor / major, *fills, radii.std() / radii.mean()]
    return shape, np.multiply([region.equivalent_diameter_area, major, minor], mm_per_px)


def lumpy(long, short, angle, x=160):
    return oval(oval(belt(), x, 120, RED, (long, short), angle), x + 10, 120 + short, RED, (14, 14))


@given(st.integers(30, 90), st.integers(20, 60), st.integers(0, 179))
def test_shape_and_size_agree_with_scikit_image(long, short, angle):
    frame = lumpy(long, short, angle)
    regions = measure.regionprops(measure.label(frame[..., 0] < 100, connectivity=1))
    patches = patches_of(frame, belt(), 64, mm_per_px=0.25)
    shape, size = outline_references(patches, max(regions, key=lambda region: region.area), 0.25)
    assert measured(patches, "shape") == pytest.approx(shape, abs=0.02)
    assert measured(patches, "size") == pytest.approx(size, rel=0.01)


def test_the_largest_and_brightest_object_does_not_overflow():
    side, empty = MAX_FRAME_PX, belt((0, 0, 0), MAX_FRAME_PX, MAX_FRAME_PX)
    frame = np.full_like(empty, 255)
    patches = patches_of(frame, empty, MAX_PATCH_PX, mm_per_px=10)
    assert patches.box.tolist() == [[0, 0, side, side]]
    assert measured(patches, "colour")[:6] == pytest.approx([255, 255, 255, 0, 0, 0], abs=0.01)
    assert measured(patches, "shape")[:4] == pytest.approx([np.pi / 4, 1, 3 / np.pi, 2 / np.pi], abs=0.02)
    assert measured(patches, "size") == pytest.approx(side * 10 * np.sqrt([4 / np.pi, 4 / 3, 4 / 3]), rel=0.01)


@pytest.mark.parametrize("move", [np.fliplr, np.rot90, lambda frame: np.roll(frame, (7, 30), (0, 1))])
def test_features_ignore_position_turning_and_mirroring(move):
    frame = oval(lumpy(60, 40, 25), 150, 110, (30, 90, 150), (20, 12))
    before, after = (patches_of(each, np.full_like(each, 192), mm_per_px=0.3) for each in (frame, move(frame)))
    measure_all = Measurer([name for name, family in FAMILY_OF.items() if family in EVERYDAY])
    assert measure_all(after) / ONE == pytest.approx(measure_all(before) / ONE, rel=0.06, abs=0.03)


def test_only_the_families_asked_for_are_run(monkeypatch):
    patches = painted(24, 100)
    monkeypatch.setattr(FAMILIES["hue"], "measure", lambda *_: pytest.fail("hue was not asked for"))
    assert Measurer(["p50_r", "mean_g"])(patches).tolist() == [[100 * ONE, 100 * ONE]]
