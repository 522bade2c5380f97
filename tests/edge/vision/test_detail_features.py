"""The families that `auto` may add, against floating point and under turning."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import binary_erosion, uniform_filter

from edge.vision.features import DETAIL, FAMILIES, NOISE_OF, Measurer
from edge.vision.fixed import ONE
from tests.pictures import belt, oval, patches_of


def bean(crease=(50, 2)):
    frame = oval(belt(), 160, 120, (70, 110, 140), (70, 44))
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 25, frame.shape[:2]), (0, 0), 1.5)
    frame = oval(oval(frame, 160, 120, (30, 50, 70), crease), 185, 100, (20, 30, 60), (6, 6))
    return (frame + grain[..., None] * (frame[..., :1] < 100)).astype(np.uint8)


def measured(frame, *families):
    names, patches = [name for each in families for name in FAMILIES[each].NAMES], patches_of(frame, belt(), 48)
    return dict(zip(names, Measurer(names)(patches)[0] / ONE, strict=True)), patches


def root(value):
    return np.sign(value) * (np.sqrt(abs(value) + 0.0025) - 0.05)


def test_against_floating_point():
    found, patches = measured(bean(), *DETAIL)
    mask, (blue, green, red) = patches.mask[0] > 0, np.log(patches.colour[0] / 16 + 1)
    grey = (blue + 2 * green + red) / 4

    def mean(plane, side):
        return uniform_filter(plane * mask, side, mode="constant") / uniform_filter(
            1.0 * mask, side, mode="constant"
        ).clip(1e-9)

    spots, tints = ((mean(plane, 3) - mean(plane, 7))[mask] for plane in (grey, red - green))
    logs = np.rint(1024 * np.log(patches.colour[0] / 16 + 1)).astype(int)
    level, ring = (
        (logs[0] + 2 * logs[1] + logs[2]) // 4,
        [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)],
    )
    brighter = np.array([np.roll(level, way, (0, 1)) > level for way in ring])[:, binary_erosion(mask, iterations=3)]
    kinds = np.where((brighter != np.roll(brighter, 1, 0)).sum(axis=0) > 2, 9, brighter.sum(axis=0))
    expected = {
        "log_rg": (red - green)[mask].mean(),
        "spot_grey_least_2": root(spots.min()),
        "spot_grey_high_2": root(np.sqrt(np.mean(spots.clip(0) ** 2))),
        "spot_rg_darkest_2": root(tints[spots.argmin()]),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.01)
    assert [found[f"pattern_1_{n}"] ** 2 for n in range(10)] == pytest.approx(np.bincount(kinds) / len(kinds), abs=0.01)
    assert found["bend_16_size"] == pytest.approx(2 * np.pi / 16, abs=0.01)  # of any convex outline
    assert (found["breadth_4"], found["breadth_0"]) == pytest.approx((1, 0.6), abs=0.05)


@pytest.mark.parametrize("family", DETAIL)
def test_turning_and_mirroring_change_less_than_a_camera_might(family):
    turned = cv2.warpAffine(bean()[::-1], cv2.getRotationMatrix2D((160, 120), 35, 1), (320, 240), borderMode=1)
    before, after = (measured(frame, family)[0] for frame in (bean(), turned))
    assert np.median([abs(before[name] - after[name]) / NOISE_OF[name] for name in before]) < 1


def test_ridges_know_a_crease_along_from_one_across():
    along, across = (measured(bean(crease), "ridges")[0] for crease in ((50, 2), (2, 38)))
    assert along["ridge_spine_across_2"] > 1.5 * across["ridge_spine_across_2"]
    assert across["ridge_flanks_along_2"] > 1.2 * along["ridge_flanks_along_2"]
