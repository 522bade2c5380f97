"""A model and objects for the demo, such that it never sorts what it learned from."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

import cv2

from edge.errors import SortbinError
from edge.inference.classifier import Classifier
from edge.inference.surface_model import Inspector
from edge.photo_set import Photo, group_names, held_back, list_photos, parts_of, pictures_under
from edge.rig import Rig
from edge.sorting.routing import PASS, known_classes, routes
from edge.virtual.boards import board_line
from edge.virtual.drawn import draw_cherries, photograph
from edge.virtual.scene import load_scene
from edge.virtual.sprites import Sprite, cut_out
from edge.virtual.world import Simulation
from models.photos import read_photo
from models.samples import Progress
from models.sets import exam_in, sets_in
from models.sightings import sightings_in
from models.surface.demo import train_for_demo
from models.training import Options, train

_DRAWN_PER_CLASS = 60
_FED_SHARE = 4  # of a folder with no test set, one photo in this many is fed
_MAX_SPRITES = 4000


def write_drawn_photos(folder: Path, per_class: int, seed: int) -> None:
    for index, sprite in enumerate(draw_cherries(per_class, seed)):
        (folder / sprite.label).mkdir(parents=True, exist_ok=True)
        (folder / sprite.label / f"{index}.png").write_bytes(cv2.imencode(".png", photograph(sprite))[1].tobytes())


class Wishes(NamedTuple):
    photos: Path | None
    rate: float
    seed: int
    scene: Path | None
    group_by: str | None
    rig: Rig
    keep: tuple[str, ...]


Staged = tuple[Classifier | Inspector, tuple[str, ...], Simulation]  # with the classes to keep


def stage_objects(model: Classifier | Inspector | None, wishes: Wishes, progress: Progress) -> Staged:
    rig, keep, scene = wishes.rig, wishes.keep, load_scene(wishes.scene)
    classifier, sprites = prepare(cast(Classifier, model), wishes.photos, wishes.seed, wishes.group_by, progress)
    classes = classifier.model.classes
    if rig.outlet[0].classes is None:
        keep = keep or classifier.model.keep or known_classes(["ripe"], classes, "demo keeps if not given --keep")
    keep = known_classes(keep, classes, "--keep names")
    passing = zip(classes, routes(classes, keep, rig.outlet) == PASS, strict=True)
    good = {name.casefold() for name, passes in passing if passes}
    labels = frozenset(sprite.label for sprite in sprites if sprite.label.casefold() in good)
    if good and not labels:
        fed = ", ".join(sorted({sprite.label for sprite in sprites}))
        raise SortbinError(f"The rig would feed {fed}, and none of those is kept. Give --photos of this model's crop.")
    sides = len(rig.side_camera)
    return classifier, keep, Simulation(scene, sprites, labels, wishes.rate, wishes.seed, rig.control, sides=sides)


def stage_boards(model: Classifier | Inspector | None, wishes: Wishes, progress: Progress) -> Staged:
    if isinstance(model, Classifier):
        raise SortbinError("--boards needs a model of a surface. Train one with --recipe surface.")
    rig, photos = wishes.rig, pictures_under(held_back(wishes.photos)) if wishes.photos else []
    scene, planks = board_line(rig, wishes.scene, photos, wishes.seed)
    options = Options("surface", wishes.keep, wishes.group_by, seed=wishes.seed)
    model = model or train_for_demo(wishes.photos, options, progress)
    sides = len(rig.side_camera)
    return (
        model,
        model.model.keep,
        Simulation(scene, [], frozenset(), 1, wishes.seed, rig.control, sides=sides, planks=planks),
    )


def prepare(
    model: Classifier | None, folder: Path | None, seed: int, group_by: str | None, progress: Progress
) -> tuple[Classifier, list[Sprite]]:
    def learn(photos: Sequence[Photo]) -> Classifier:
        return train(photos, Options(seed=seed, group_by=group_by if folder else None), progress).chosen.classifier

    if folder is None:
        sprites = draw_cherries(_DRAWN_PER_CLASS, 2 * seed + 1)
        if model:
            return model, sprites
        with tempfile.TemporaryDirectory() as drawn:
            write_drawn_photos(Path(drawn), _DRAWN_PER_CLASS, 2 * seed)
            return learn(list_photos(Path(drawn))), sprites
    fed = exam_in(folder)
    if not (model or parts_of(folder)[1:] or _first_part(fed)):
        raise SortbinError(f"{folder} has too few photos both to learn from and to feed. Add more, or give --model.")
    classifier = model or learn(sets_in(folder)[0] if parts_of(folder)[1:] else _first_part(fed))
    learned = set(classifier.model.trained_on.tolist())
    unseen = [photo for photo in fed if photo.fingerprint() not in learned]
    unseen = unseen[:: len(unseen) // _MAX_SPRITES + 1]
    sprites = []
    for photo in progress(unseen, "Cutting out"):
        group = group_names([photo], group_by)[0] if group_by else None
        for each in sightings_in(photo, read_photo(photo.path).pixels) if len(sprites) < _MAX_SPRITES else ():
            if len(each.blob) and (sprite := cut_out(each.alone()[0], each.label)):
                sprites.append(replace(sprite, group=group if each.is_alone else None))
    if not sprites:
        raise SortbinError(f"{folder} has no object that the model was not trained on. Give other photos.")
    return classifier, sprites


def _first_part(photos: Sequence[Photo]) -> list[Photo]:
    """Return the photos to learn from. Neighbours by name are often alike, so the last of each class are left."""
    classes = [
        list(own) for _, own in groupby(sorted(photos, key=lambda photo: photo.label), key=lambda photo: photo.label)
    ]
    return [photo for own in classes for photo in own[: -max(len(own) // _FED_SHARE, 1)]]
