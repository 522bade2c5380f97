"""From handfuls of each class to a model."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from edge.inference.classifier import Classifier
from edge.inference.confusion import Confusion
from edge.inference.features import Features
from edge.inference.model import Examples, HeldOut, Model, UsualSize
from edge.inference.novelty import Novelty
from edge.inference.rules import Rules
from edge.inference.stages import chain, only_rules_for
from edge.teaching.learner import fit
from edge.teaching.variations import jitter, relight
from edge.vision.features import EVERYDAY, FAMILY_OF, NOISE_OF, Measurer, needs_scale
from edge.vision.fixed import ONE
from edge.vision.patches import Patches, join_patches

PATCH_PX = 24
MIN_OBJECTS = 10  # of a class that is taught
MAX_OBJECTS = 800  # in all: the cost of judging an object rises with it

_FOLDS, _COPIES = 5, 4
_UNKNOWN_SHARE = 0.002
_FINE_PX = 32  # on a larger patch, texture depends on the camera
_ALL_BUT_SIZE = tuple(name for name, family in FAMILY_OF.items() if family in EVERYDAY and not needs_scale(name))


def novelty_of(
    names: Sequence[str],
    patch_px: int,
    features: np.ndarray,
    labels: np.ndarray,
    folds: np.ndarray,
    is_original: np.ndarray,
    share: float,
) -> tuple[Novelty, float]:
    """Return a stage that calls about this share of held-out objects unknown, and the share that it did.

    Between classes it goes by colour and shape. With one class it has no other judge, and looks at everything.
    """
    usual = set(EVERYDAY) - {"size", "texture" if patch_px > _FINE_PX else ""}
    columns = [n for n, name in enumerate(names) if FAMILY_OF[name] in usual or not labels.any()] or [
        *range(len(names))
    ]
    noise, distances = np.array([NOISE_OF[names[n]] * ONE for n in columns]), np.zeros(len(labels))
    for own in (folds == fold for fold in np.unique(folds)):
        distances[own] = Novelty.fitted(features[~own], columns, labels[~own], noise).distances(features[own])
    novelty = Novelty.fitted(features, columns, labels, noise).limited(distances, is_original, share)
    return novelty, float(np.mean(distances[is_original] > novelty.limit))


def learn(handfuls: Mapping[str, Patches], base: Model | None, mm_per_px: float) -> Classifier:
    """Make a model. Classes of `base` that have no handful are learned from its example patches; its rules stay."""
    lessons = {name: base.examples_of(name) for name in base.learned} if base else {}
    lessons |= handfuls
    learned, rng = tuple(sorted(lessons)), np.random.default_rng(0)
    classes = (*learned, *(name for name in (base.classes if base else ()) if name not in learned))
    parts = [
        lessons[name].take(rng.permutation(len(lessons[name].box))[: MAX_OBJECTS // len(learned)]) for name in learned
    ]
    patches, labels = join_patches(parts), np.repeat(np.arange(len(parts), dtype=np.int32), [len(p.box) for p in parts])
    old_names = cast(Features, base.stages[0]).names if base else ()
    names = tuple(dict.fromkeys([*old_names, *_ALL_BUT_SIZE]))  # the old ones first, where its rules look for them
    rules = (
        [
            each.renumbered([*map(classes.index, base.classes)], len(classes))
            for each in base.stages
            if isinstance(each, Rules)
        ]
        if base
        else []
    )
    measure, noise = Measurer(names), np.array([NOISE_OF[name] * ONE for name in names])
    features = measure(patches)
    relit = [measure(patches._replace(colour=relight(patches.colour, rng))) for _ in range(_COPIES)]
    copies = np.stack([jitter(each, noise, rng) for each in relit])

    scores, folds = np.empty((len(labels), len(classes)), np.float32), np.arange(len(labels)) % _FOLDS
    for fold in range(_FOLDS):
        rest = (folds != fold) | (np.bincount(labels)[labels] == 1)
        fitted = fit(features[rest], copies[:, rest], labels[rest], noise)
        scores[folds == fold] = chain(only_rules_for(range(len(learned)), [*fitted, *rules]), len(noise))[0](
            features[folds == fold]
        )

    every, owners = np.concatenate([features, *relit]), np.tile(np.arange(len(labels)), 1 + _COPIES)
    is_original, patch_px = np.arange(len(every)) < len(labels), patches.mask.shape[1]
    novelty, unknown_share = novelty_of(
        names, patch_px, every, labels[owners], folds[owners], is_original, _UNKNOWN_SHARE
    )
    stages = (Features(names), *fit(features, copies, labels, noise), *rules, novelty)
    model = Model(
        recipe="taught",
        classes=classes,
        keep=(),
        grades=base.grades if base else (),
        fuse=base.fuse if base else "mean",
        patch_px=patch_px,
        views=base.views if base else 1,
        mm_per_px=mm_per_px if base and base.mm_per_px else None,
        usual_size=UsualSize.of(UsualSize.measure(join_patches(list(handfuls.values())), mm_per_px)),
        stages=stages,
        held_out=HeldOut.of(
            _FOLDS, Confusion.of(classes, labels, scores.argmax(axis=1)), labels, scores, unknown_share
        ),
        examples=Examples.of(labels, patches, stages),
        trained_on=base.trained_on if base else np.zeros(0, np.uint64),
    )
    return Classifier(model)
