"""What the virtual rig feeds, where the host's tools may be missing."""

from pathlib import Path

from edge.cameras.clip import read_frame
from edge.errors import SortbinError
from edge.photo_set import held_back, list_photos
from edge.virtual.drawn import draw_cherries
from edge.virtual.sprites import Sprite, cut_out_all

_MAX_PHOTOS = 400


def stock_of(folder: Path | None, group_by: str | None, seed: int, drawn_per_class: int) -> list[Sprite]:
    if folder is None:
        return draw_cherries(drawn_per_class, seed + 1)
    photos = list_photos(held_back(folder))
    some = photos[:: len(photos) // _MAX_PHOTOS + 1]
    if not (sprites := cut_out_all(some, group_by, (read_frame(photo.path) for photo in some))):
        raise SortbinError(f"No object was found in the photos of {folder}. Give other photos.")
    return sprites
