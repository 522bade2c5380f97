"""Frame to features gives the same integers on every processor and library version, and in every release."""

import hashlib

import numpy as np
import pytest

from edge.vision.features import FAMILIES, Measurer
from tests.pictures import patches_of

# Computed on x86-64. A stored model depends on each family's arithmetic.
EXPECTED = {
    "colour": "bee8a87c7b9ed8e4",
    "hue": "085183c7d118d0e2",
    "levels": "a319d6ab643dc705",
    "texture": "1c11b1fee7e3f658",
    "shape": "1cfde76fff345192",
    "size": "296f61804e65269a",
    "rings": "332e01c6e3f53752",
    "spots": "2f9f772fc56c2ffc",
    "ridges": "52dfc9c5225f08bb",
    "patterns": "72b39d59e23963b5",
    "curvature": "d2e3532f2867c111",
    "window-colour": "68c75a0c2104f11e",
    "cooccurrence-r": "33f373ed914b53d6",
    "cooccurrence-g": "55ea7c1295eea193",
    "cooccurrence-b": "40d4e943a704272c",
    "cooccurrence-whole": "8988b6af55bbc8fb",
    "signature": "65aaa144924709b6",
    "contour": "c553fc8426922c4b",
    "proportions": "6cc86320e86d5a52",
    "reach": "a9c880ad4cb2f38e",
    "outline-moments": "96883fda4f3ea743",
    "hue-shares": "7361a53179f931fb",
    "variances": "232288ecf03af31e",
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
