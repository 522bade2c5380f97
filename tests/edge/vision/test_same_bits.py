"""Frame to features gives the same integers on every processor and library version, and in every release."""

import hashlib

import numpy as np
import pytest

from edge.vision.features import FAMILIES, Measurer
from tests.pictures import patches_of

# Computed on x86-64. A stored model depends on each family's arithmetic.
EXPECTED = {
    "colour": "91f90b5e52b2eaaa",
    "hue": "27decb81f49a9082",
    "levels": "207179997fd224a1",
    "texture": "b8efbf8d976a79b5",
    "shape": "296612f212ec7ee9",
    "size": "c38f638a38c16991",
    "rings": "c05d15a2419dc28b",
    "spots": "01b4927580a9b5b8",
    "ridges": "da450850e4df2081",
    "patterns": "c1d0f5fc962fb299",
    "curvature": "10b2facaffc3260c",
    "window-colour": "41257617a90f8010",
    "cooccurrence-r": "85cb267e53480acb",
    "cooccurrence-g": "b2fde4f20f0fdd09",
    "cooccurrence-b": "81c74dbc58285b29",
    "cooccurrence-whole": "bbdd069e271ccd3c",
    "signature": "072694ba58dffb7d",
    "contour": "3dac6aef7a3c836f",
    "proportions": "59a4354f18c8755f",
    "reach": "7ac4eec046bac0a9",
    "outline-moments": "f821220273d2fa3b",
    "hue-shares": "07d8c221cf4aa399",
    "variances": "dc49e22e9301ad4e",
    "defects": "5d89f056865052bc",
}


def scene():
    """Ovals on an unevenly lit, speckled belt, in integer arithmetic alone."""
    y, x = np.indices((480, 640))
    speckle = np.frombuffer(hashlib.shake_128(b"sortbin").digest(480 * 640 * 3), np.uint8).reshape(480, 640, 3)
    empty = (170 + x // 24 - y // 40)[..., None] + np.array([0, 3, 9])
    frame = empty.copy()
    for index in range(12):
        dx, dy = x - 80 - index % 4 * 160, y - 80 - index // 4 * 160
        inside = (3 + index % 3) * dx * dx + index % 5 * dx * dy + 4 * dy * dy < 1200 * (index + 1)
        skin = np.array([20, 30 + 13 * index, 170 - 9 * index]) + (dx // 3)[..., None] + speckle // 16
        frame[inside] = skin[inside].clip(0, 255)
    return (frame + speckle % 4).astype(np.uint8), (empty + speckle[::-1] % 4).astype(np.uint8)


def digest(family):
    rows = np.concatenate([Measurer(FAMILIES[family].NAMES)(patches_of(*scene(), size, 0.3)) for size in (24, 64)])
    assert len(rows) == 24
    return hashlib.sha256(rows.astype("<i4").tobytes()).hexdigest()[:16]


@pytest.mark.parametrize("family", FAMILIES)
def test_features_are_equal_to_the_bit(family):
    assert digest(family) == EXPECTED[family]
