import hashlib

import cv2
import numpy as np
import pytest

from edge.inference.sights import Discs, Tiles
from edge.surface import disc_features, tile_features
from edge.surface.morphology import top_hat
from edge.surface.strips import Levels, Strip, board_mask, has_stripes, is_too_dark, tops_of
from edge.vision.finder import as_frame
from edge.vision.fixed import ONE

LEVELS = Levels(board=160, belt=16)


def speckled(height=128, width=320):
    """A board on a dark belt, with a knot, in integer arithmetic alone."""
    noise = np.frombuffer(hashlib.shake_128(b"board").digest(height * width * 3), np.uint8).reshape(height, width, 3)
    y, x = np.indices((height, width))
    pixels = np.array([110, 150, 180]) + noise % 16 + (x % 13)[..., None]
    pixels[(x - 150) ** 2 + 3 * (y - 60) ** 2 < 400] //= 3
    pixels[:, :32] = pixels[:, -32:] = 16
    return pixels.astype(np.uint8)


def strip_of(pixels):
    return Strip(as_frame(pixels), board_mask(pixels, LEVELS))


def disc(radius):
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return (x * x + y * y <= radius * radius).astype(np.uint8)


@pytest.mark.parametrize(("radius", "shape"), [(1, (9, 9)), (7, (40, 90)), (24, (30, 200)), (40, (70, 20))])
def test_the_top_hat_is_opencvs(radius, shape):
    image = cv2.blur(np.random.default_rng(radius).integers(0, 256, shape, np.uint8), (2, 2))
    assert np.array_equal(top_hat(image, radius), cv2.morphologyEx(image, cv2.MORPH_TOPHAT, disc(radius)))


def test_the_published_features_match_floating_point():
    strip = strip_of(speckled())
    found = dict(zip(disc_features.NAMES, Discs((8, 16), (12, 40)).look(strip).rows[0] / ONE, strict=True))
    grey = (strip.pixels[np.ix_(*disc_features.board_lines(strip))] @ [1, 2, 1] // 4).astype(np.uint8)
    light, dark = (
        cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, disc(8)),
        cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, disc(16)),
    )
    terms, gaps = cv2.dct(cv2.add(light, dark).astype(float)), (dark - dark.mean()) / dark.std()
    expected = {
        "light_area": 1000 * np.mean(light > 12),
        "dark_area": 1000 * np.mean(dark > 40),
        "grey_mean": grey.mean(),
        "light_variance": light.var() / 256,
        "dark_skewness": np.mean(gaps**3),
        "dark_kurtosis": np.mean(gaps**4) - 3,
        "grey_p90": np.percentile(grey, 90, method="inverted_cdf"),
        "dark_bin_1": np.mean(dark // 8 == 1),
        "cosine_marked_0": np.log1p((255.0 * np.sum((light > 12) | (dark > 40))) ** 2 / grey.size),
    }
    zigzag = [(0, 0), (0, 1), (1, 0), (2, 0), (1, 1), (0, 2)]
    expected |= {f"cosine_sum_{n}": np.log1p(terms[term] ** 2) for n, term in enumerate(zigzag)}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.02)


def test_tile_features_ignore_mirroring_and_nearly_ignore_exposure():
    def knot(pixels):
        rows = tile_features.measure_tiles(strip_of(pixels), colour=True)[0]
        return rows[rows[:, tile_features.NAMES.index("grey_mean")].argmin()]

    pixels, steady = (
        speckled(),
        [n for n, name in enumerate(tile_features.NAMES) if not name.endswith(("lane", "strip"))],
    )
    assert knot(pixels[::-1, ::-1])[steady] == pytest.approx(knot(pixels)[steady], abs=4)
    assert np.abs(knot((pixels * 0.7).astype(np.uint8)) - knot(pixels)).mean() < 0.05 * np.abs(knot(pixels)).mean()


@pytest.mark.parametrize(
    ("sight", "expected"), [(Tiles(True), "1919f3dcfdd72c9c"), (Discs((8, 16), (12, 40)), "99006192c9402a15")]
)
def test_features_are_equal_to_the_bit(sight, expected):
    assert (
        hashlib.sha256(sight.look(strip_of(speckled(125, 317))).rows.astype("<i4").tobytes()).hexdigest()[:16]
        == expected
    )


def test_the_mask_leaves_out_belt_and_rim_and_keeps_a_black_knot_on_the_edge():
    pixels = speckled()
    pixels[40:80, :70] = pixels[100:] = 16
    mask = board_mask(pixels, LEVELS)
    assert (mask[15, 12], mask[15, 8], mask[15, 2], mask[24, 40], mask[0, 40]) == (1, 0, 0, 0, 1)
    assert np.array_equal(board_mask(255 - pixels, Levels(95, 239))[15, 10:20], mask[15, 10:20])


def test_a_stripe_is_told_from_a_gap_between_boards_and_dim_board_from_belt():
    gap, striped = speckled(), speckled()
    gap[50:60], striped[50:52] = 16, 0
    assert (has_stripes(gap, LEVELS), has_stripes(striped, LEVELS)) == (False, True)
    pictures = gap, np.full_like(gap, 16), gap // 4, gap * 0
    assert [is_too_dark(each, LEVELS) for each in pictures] == [False, False, True, True]


def test_strips_cover_a_picture():
    assert [tops_of(n, 128) for n in (60, 128, 130, 256, 300)] == [[0], [0], [0], [0, 128], [0, 128, 172]]
