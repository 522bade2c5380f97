"""From handfuls of each class to a model."""

from collections.abc import Mapping, Sequence

import numpy as np

from edge.inference.confusion import Confusion
from edge.inference.features import Features
from edge.inference.model import Classifier, Examples, HeldOut, Model, UsualSize, chain
from edge.teaching.learner import fit
from edge.teaching.variations import jitter, relight
from edge.vision.features import FAMILY_OF, NOISE_OF
from edge.vision.fixed import ONE
from edge.vision.patches import Patches, join_patches

PATCH_PX = 24
MIN_OBJECTS = 10  # of a class that is taught
MAX_OBJECTS = 800  # in all: the cost of judging an object rises with it

_FOLDS, _COPIES = 5, 4
_ALL_BUT_SIZE = tuple(name for name, family in FAMILY_OF.items() if family != "size")


def learn(handfuls: Mapping[str, Patches], base: Model | None, keep: Sequence[str], mm_per_px: float) -> Classifier:
    """Make a model. Classes of `base` that have no handful are learned from its example patches."""
    lessons = {name: base.examples_of(name) for name in base.classes} if base else {}
    lessons |= handfuls
    classes, rng = tuple(sorted(lessons)), np.random.default_rng(0)
    parts = [
        lessons[name].take(rng.permutation(len(lessons[name].box))[: MAX_OBJECTS // len(classes)]) for name in classes
    ]
    patches, labels = join_patches(parts), np.repeat(np.arange(len(parts), dtype=np.int32), [len(p.box) for p in parts])
    first = base.stages[0] if base else None
    stage = first if isinstance(first, Features) else Features(_ALL_BUT_SIZE)
    measure, noise = stage.build(0)[0], np.array([NOISE_OF[name] * ONE for name in stage.names])
    features = measure(patches)
    relit = (measure(patches._replace(colour=relight(patches.colour, rng))) for _ in range(_COPIES))
    copies = np.stack([jitter(each, noise, rng) for each in relit])

    scores, folds = np.empty((len(labels), len(classes)), np.float32), np.arange(len(labels)) % _FOLDS
    for fold in range(_FOLDS):
        rest = (folds != fold) | (np.bincount(labels)[labels] == 1)
        fitted = fit(features[rest], copies[:, rest], labels[rest], noise)
        scores[folds == fold] = chain(fitted, len(noise))[0](features[folds == fold])

    stages = (stage, *fit(features, copies, labels, noise))
    model = Model(
        recipe="taught",
        classes=classes,
        keep=tuple(keep),
        patch_px=patches.mask.shape[1],
        views=base.views if base else 1,
        mm_per_px=mm_per_px if base and base.mm_per_px else None,
        usual_size=UsualSize.of(UsualSize.measure(join_patches(list(handfuls.values())), mm_per_px)),
        stages=stages,
        held_out=HeldOut.of(_FOLDS, Confusion.of(classes, labels, scores.argmax(axis=1)), labels, scores),
        examples=Examples.of(labels, patches, stages),
        trained_on=base.trained_on if base else np.zeros(0, np.uint64),
    )
    return Classifier(model)
