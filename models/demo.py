"""A model and objects for the demo, such that it never sorts what it learned from."""

import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import cv2

from edge.errors import SortbinError
from edge.inference.model import Classifier
from edge.inference.model_file import load
from edge.photo_set import Photo, is_split, list_photos
from edge.virtual.drawn import draw_cherries, photograph
from edge.virtual.sprites import Sprite, cut_out_all
from models.photos import read_photo
from models.samples import Progress
from models.training import Options, train

_DRAWN_PER_CLASS = 60
_FED_SHARE = 4  # of a folder with no test set, one photo in this many is fed
_MAX_SPRITES = 4000


def write_drawn_photos(folder: Path, per_class: int, seed: int) -> None:
    for index, sprite in enumerate(draw_cherries(per_class, seed)):
        (folder / sprite.label).mkdir(parents=True, exist_ok=True)
        (folder / sprite.label / f"{index}.png").write_bytes(cv2.imencode(".png", photograph(sprite))[1].tobytes())


def prepare(
    model: Path | None, folder: Path | None, seed: int, group_by: str | None, progress: Progress
) -> tuple[Classifier, list[Sprite]]:
    def learn(photos: Sequence[Photo]) -> Classifier:
        return train(photos, Options(seed=seed, group_by=group_by if folder else None), progress).chosen.classifier

    if folder is None:
        sprites = draw_cherries(_DRAWN_PER_CLASS, 2 * seed + 1)
        if model:
            return load(model), sprites
        with tempfile.TemporaryDirectory() as drawn:
            write_drawn_photos(Path(drawn), _DRAWN_PER_CLASS, 2 * seed)
            return learn(list_photos(Path(drawn))), sprites
    fed = list_photos(folder / "test" if is_split(folder) else folder)
    if model:
        classifier = load(model)
    else:
        classifier = learn(list_photos(folder / "train") if is_split(folder) else _first_part(fed))
    learned = set(classifier.model.trained_on.tolist())
    unseen = [photo for photo in fed if photo.fingerprint() not in learned]
    unseen = unseen[:: len(unseen) // _MAX_SPRITES + 1]
    pictures = (read_photo(photo.path).pixels for photo in progress(unseen, "Cutting out"))
    if not (sprites := cut_out_all(unseen, group_by, pictures)):
        raise SortbinError(f"{folder} has no object that the model was not trained on. Give other photos.")
    return classifier, sprites


def _first_part(photos: Sequence[Photo]) -> list[Photo]:
    """Return the photos to learn from. Neighbours by name are often alike, so the last of each class are left."""
    classes = [list(own) for _, own in groupby(photos, key=lambda photo: photo.label)]
    return [photo for own in classes for photo in own[: -max(len(own) // _FED_SHARE, 1)]]
