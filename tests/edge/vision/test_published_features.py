"""The published methods' features beside floating-point references. docs/features.md states these tolerances."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, spatial
from skimage import color, feature
from skimage.measure import block_reduce

from calibration.drift import surface_terms
from edge.vision.features import DETAIL, EVERYDAY, FAMILIES, FAMILY_OF, Measurer
from edge.vision.fixed import ONE, angle, logarithm
from edge.vision.patches import RADIUS
from tests.pictures import GREEN, RED, belt, oval, patches_of


def measured(patches, family):
    return Measurer(FAMILIES[family].NAMES)(patches)[0] / ONE


def middle(patches):
    size = patches.mask.shape[1]
    return np.pad(np.ones((size - size // 4 * 2,) * 2, bool), size // 4) & (patches.mask[0] > 0)


def hsi(red, green, blue):
    root = np.sqrt((red - green) ** 2 + (red - blue) * (green - blue))
    hue = np.degrees(np.arccos(np.where(root > 0, (2 * red - green - blue) / 2 / root.clip(1e-9), 1).clip(-1, 1)))
    total = red + green + blue
    return np.where(blue > green, -hue, hue), (total - 3 * np.min([red, green, blue], axis=0)) / total.clip(1)


def window_colour(patches):
    red, green, blue = rgb = patches.colour[0, ::-1][:, middle(patches)] * 1.0
    spaces = [*255 * color.rgb2yiq(rgb.T / 255).T, *color.rgb2ycbcr(rgb.T / 255).T]
    opponent = [red - green, 2 * blue - red - green, red + green + blue]
    ohta = [rgb.mean(axis=0), (red - blue) / 2, (2 * green - red - blue) / 4]
    return np.mean([*hsi(*rgb), *rgb, rgb.mean(axis=0), *spaces, *opponent, *ohta], axis=1)


def cooccurrence(plane, whole=False):
    def reference(patches):
        levels = np.where(middle(patches), patches.colour[0, plane] // 8, 32)
        if whole:
            mask, red = (block_reduce(each * 1, 2, np.sum) for each in (patches.mask[0], patches.colour[0, plane]))
            levels = np.where(mask == 4, red // 32, 32).astype(np.uint8)
        counts = feature.graycomatrix(levels, [1], np.arange(4) * np.pi / 4, 33, symmetric=True)
        c = counts[:32, :32].sum(axis=(2, 3)) / counts[:32, :32].sum()
        known = {
            name: feature.graycoprops(c[..., None, None], name)[0, 0]
            for name in ("ASM", "contrast", "correlation", "dissimilarity", "homogeneity")
        }
        i, j = np.indices(c.shape)
        mean = (i * c).sum()
        first = [
            -(c[c > 0] * np.log(c[c > 0])).sum(),
            *list(known.values())[:4],
            (c / (i - j + (i == j)) ** 2)[i != j].sum(),
        ]
        return [
            *first,
            c.max(),
            known["homogeneity"],
            ((i - mean) ** 2 * c).sum(),
            c.trace(),
            ((i + j - 2 * mean) ** 2 * c).sum(),
        ]

    return reference


def hue_shares(patches):
    hue, saturation = hsi(*patches.colour[0, ::-1][:, patches.mask[0] > 0] * 1.0)
    bins = np.where((hue >= -60 - 1e-9) & (saturation > 0), (hue.clip(0) + 1e-9) // 20, 9)
    return [*(np.mean(bins == n) for n in range(5)), np.mean((bins == 0) & (saturation >= 0.15))]


def variances(patches):
    blue, green, red = patches.colour[0][:, patches.mask[0] > 0] * 1.0
    return [red.var(), green.var(), np.mean(0.299 * red + 0.587 * green + 0.114 * blue)]


def points_of(patches):
    points = patches.outline[0] @ [1, 1j]
    return np.roll(points, -np.abs(points).argmax())


def signature(patches):
    radii = np.abs(points_of(patches))
    radii = (radii - radii.min()) / np.ptp(radii)
    terms = np.fft.fft(radii)[1:37] / len(radii)
    return [*100 * np.abs(terms), *np.angle(terms), *(np.mean((2 * (radii - radii.mean())) ** n) for n in range(2, 12))]


def contour(patches):
    terms = np.fft.fft(points_of(patches))
    terms = terms[[-1, *(sign * n for n in range(2, 20) for sign in (1, -1))][:36]] / terms[1]
    return [*100 * np.abs(terms), *np.angle(terms)]


def spans(patches):
    points = patches.outline[0].astype(np.float32)
    m = cv2.moments(points)
    spreads, axes = np.linalg.eigh([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]])
    return m["m00"], cv2.arcLength(points, True), *np.ptp(points @ axes, axis=0)[::-1], spreads


def proportions(patches):
    (area, perimeter, length, breadth, spreads), hull = spans(patches), spatial.ConvexHull(patches.outline[0])
    radii, boxed = np.abs(points_of(patches)), [area / length / breadth, perimeter**2 / area, breadth / length]
    return [
        *boxed,
        np.sqrt(1 - spreads[0] / spreads[1]),
        area / hull.volume,
        hull.area / perimeter,
        radii.min() / radii.max(),
    ]


def reach(patches):
    return spans(patches)[:4] * (patches.radius_um[0] / 1000 / RADIUS) ** np.array([2, 1, 1, 1])


def outline_moments(patches):
    points = points_of(patches)
    sides, middles = np.abs(points - np.roll(points, 1)), (points + np.roll(points, 1)) / 2
    z, weights = (middles - np.average(middles, weights=sides)) / sides.sum(), sides / sides.sum()
    c11, c20, c30, c21 = (weights @ term for term in (1e3 * abs(z) ** 2, 1e3 * z**2, 1e4 * z**3, 1e4 * z * abs(z) ** 2))
    fifth, sixth = c30 * c21.conjugate() ** 3, (c20 * c21.conjugate() ** 2).real  # Flusser's complex form of Hu's
    return [
        c11,
        abs(c20),
        abs(c30),
        abs(c21),
        np.sign(fifth.real) * abs(fifth.real) ** 0.25,
        np.cbrt(sixth),
        abs(fifth.imag) ** 0.25,
    ]


def defects(patches):
    (_, green, red), mask = patches.colour[0] * 1.0, patches.mask[0] > 0
    terms, shares = surface_terms(*mask.shape).astype(float), [0, 0]

    def surface(values):
        used = mask
        for _ in range(2):
            fitted = terms @ np.linalg.lstsq(terms[used], values[used], rcond=None)[0]
            used = mask & (values > 0.9 * fitted)
        return fitted

    for cue, (values, limit, clean) in enumerate(((red, 0.84, 0.93), (red - green / 2, 0.9, 0.98))):
        ratios = 1 + (values - surface(values)) / surface(red).clip(1)
        labels, count = ndimage.label(ndimage.binary_opening(mask & (ratios < limit), np.ones((2, 2))))
        for spot in (labels == n + 1 for n in range(count)):
            skin = ndimage.binary_dilation(spot, np.ones((5, 5))) & mask & (labels == 0)
            shares[cue] += (
                spot.sum() / mask.sum() * (ratios[skin].mean() >= clean or (10 * spot.sum() >= mask.sum() and not cue))
            )
    return [max(shares), max(shares) * reach(patches)[0]]


REFERENCES = {  # with the absolute tolerance; 0.1% is allowed besides
    "window-colour": (window_colour, 0.02),
    **{f"cooccurrence-{name}": (cooccurrence(plane), 0.001) for plane, name in enumerate("bgr")},
    "cooccurrence-whole": (cooccurrence(2, whole=True), 0.001),
    "hue-shares": (hue_shares, 0.005),
    "variances": (variances, 0.001),
    "signature": (signature, 0.02),
    "contour": (contour, 0.02),
    "proportions": (proportions, 0.001),
    "reach": (reach, 0.01),
    "outline-moments": (outline_moments, 0.002),
    "defects": (defects, 0.001),
}


def lobed(seed, turn=0.0, zoom=1.0, mirrored=False, size=64):
    """Return the patch of a random shape with smoothly mottled skin and a dark spot."""
    rng, (y, x) = np.random.default_rng(seed), np.indices((400, 400)) - 199.5
    z = (x + 1j * y * (-1 if mirrored else 1)) * np.exp(1j * turn) / (100 * zoom)
    rim = 1 + sum(size * np.cos(n * np.angle(z) + rng.uniform(0, 7)) for n, size in ((2, 0.2), (3, 0.12), (5, 0.05)))
    waves = [np.cos((z * rng.normal(0, 4) * np.exp(1j * rng.uniform(0, 7))).real) for _ in range(3)]
    skin = np.dstack(waves) * (20, 25, 12) + (35, 60, 170)
    skin *= np.where(np.abs(z - 0.25) < 0.16, 0.5, 1)[..., None]
    empty = belt(width=400, height=400)
    return patches_of(np.where((np.abs(z) < rim)[..., None], skin, empty).astype(np.uint8), empty, size, 0.3 / zoom)


def test_every_family_has_a_reference_and_the_coffee_method_has_208():
    assert {*REFERENCES, *EVERYDAY, *DETAIL} == set(FAMILIES)
    coffee = ("window-colour", "cooccurrence-r", "cooccurrence-g", "cooccurrence-b", "signature", "contour")
    assert sum(len(FAMILIES[family].NAMES) for family in coffee) + 3 == 208
    assert len(FAMILY_OF) == sum(len(family.NAMES) for family in FAMILIES.values())


@given(seed=st.integers(0, 2**32 - 1), size=st.sampled_from([40, 49, 128]))
def test_features_agree_with_floating_point(seed, size):
    patches = lobed(seed, size=size)
    for family, (reference, tolerance) in REFERENCES.items():
        expected, found = np.array(reference(patches), float), measured(patches, family)
        if family in ("signature", "contour"):  # a phase goes round, and means little where there is no amplitude
            gaps = np.angle(np.exp(1j * (found - expected)[36:72]))
            found[36:72] = expected[36:72] + gaps * (expected[:36] > 0.05)
        assert found == pytest.approx(expected, abs=tolerance, rel=0.001), family


STEADY = {  # how far each may move, when the object is turned, mirrored and resized
    **dict.fromkeys(FAMILIES["window-colour"].NAMES[2:], 30),
    **dict.fromkeys(FAMILIES["hue-shares"].NAMES, 0.03),
    **{f"{kind}_amplitude_{n}": 2 for kind in ("signature", "contour") for n in range(1, 37)},
    **dict.fromkeys(FAMILIES["signature"].NAMES[72:], 0.1),
    **dict.fromkeys(FAMILIES["proportions"].NAMES, 0.025),
    **dict.fromkeys(FAMILIES["outline-moments"].NAMES, 1.2),
    **dict.fromkeys(FAMILIES["cooccurrence-whole"].NAMES, 0.1),
    **dict.fromkeys(["contrast_whole", "variance_whole", "cluster_whole"], 0.5),
    **dict.fromkeys([*FAMILIES["variances"].NAMES, *FAMILIES["reach"].NAMES], 1),
    "defect_share": 0.006,
}


@pytest.mark.parametrize("seed", range(25))
def test_rotation_mirroring_and_scale_are_ignored(seed):
    (turn, zoom), mirrored = np.random.default_rng(seed).uniform((0, 0.7), (7, 1.3)), seed % 2
    measure = Measurer(list(STEADY))
    plain, changed = (measure(patches)[0] / ONE for patches in (lobed(seed), lobed(seed, turn, zoom, mirrored)))
    moved = np.abs(plain - changed) > np.array(list(STEADY.values())) + 0.08 * np.abs(plain)
    assert [name for name, is_moved in zip(STEADY, moved, strict=True) if is_moved] == []


def test_the_middle_of_the_patch_is_the_same_after_a_quarter_turn_or_a_mirror():
    names = [name for name, family in FAMILY_OF.items() if family.startswith(("window", "cooccurrence"))]
    plain, *others = (
        Measurer(names)(lobed(1, turn, 1, mirrored))[0] / ONE
        for turn, mirrored in ((0, False), (np.pi / 2, False), (0, True))
    )
    assert others == [pytest.approx(plain, rel=0.05, abs=0.05)] * 2


@pytest.mark.parametrize(("funnel", "counted"), [(False, True), (True, False)])
def test_a_spot_is_a_defect_but_a_calyx_and_a_stem_are_not(funnel, counted):
    frame, (y, x) = oval(belt(), 160, 120, (60, 70, 200), (90, 90)), np.indices((240, 320))
    gap = np.hypot(x - 170, y - 110)
    frame = (frame * (1 - 0.6 * (np.exp(-gap / 14) if funnel else gap < 15))[..., None]).astype(np.uint8)
    cv2.line(frame, (110, 90), (125, 150), GREEN, 3)
    share = measured(patches_of(frame, belt(), 40), "defects")[0]
    assert share == pytest.approx(counted * (15 / 90) ** 2, rel=0.3, abs=0.008)


def test_reds_just_under_360_degrees_are_not_lost():
    assert measured(patches_of(oval(belt(), 160, 120, (60, 30, 170)), belt()), "hue-shares")[[0, 5]].tolist() == [1, 1]


@pytest.mark.parametrize("radii", [(3, 4), (2, 100), (110, 110)])
@pytest.mark.parametrize("level", [0, 255])
def test_extreme_objects_overflow_nothing(radii, level):
    patches = patches_of(oval(belt(), 160, 120, RED, np.add(radii, 3)), belt(), 128, 2)
    patches.colour[0] = level * patches.mask[0]
    for family in ("window-colour", "cooccurrence-whole", "variances", "reach"):
        assert measured(patches, family) == pytest.approx(REFERENCES[family][0](patches), abs=0.02, rel=0.02), family


@given(y=st.floats(-1e9, 1e9), x=st.floats(1e-6, 1e9), sign=st.sampled_from([-1, 1]))
def test_the_angle_and_the_logarithm(y, x, sign):
    assert np.exp(1j * angle(y, sign * x)) == pytest.approx(np.exp(1j * math.atan2(y, sign * x)), abs=1e-6)
    assert logarithm(x) == pytest.approx(math.log(x), abs=1e-6)
