"""A folder of photos with a subfolder per class."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from edge.errors import SortbinError
from edge.files import natural_order

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".heif")
MAX_PIXELS = 120_000_000
MAX_PHOTO_BYTES = 512 << 20
_LITTER = ("__MACOSX", "@eaDir")
_PARTS = (("train", "training"), ("val", "valid", "validation"), ("test", "testing"))
_LAYOUT = "Give a folder that holds one folder of photos for each class."


class Box(NamedTuple):
    label: str
    edges: tuple[float, float, float, float]  # x0, y0, x1, y1, in shares of the upright photo

    def in_pixels(self, shape: tuple[int, ...]) -> tuple[float, float, float, float]:
        x0, y0, x1, y1 = self.edges
        return x0 * shape[1], y0 * shape[0], x1 * shape[1], y1 * shape[0]


@dataclass(frozen=True)
class Photo:
    path: Path
    label: str
    boxes: tuple[Box, ...] = ()  # if it has any, they are its objects, and the first gives its label

    @property
    def labels(self) -> list[str]:
        return [box.label for box in self.boxes] or [self.label]

    def fingerprint(self) -> int:
        with self.path.open("rb") as file:
            return int.from_bytes(hashlib.file_digest(file, "sha256").digest()[:8])


def class_name(text: str) -> str:
    """Return one spelling of a name, since macOS and keyboards encode accents differently."""
    return unicodedata.normalize("NFC", text)


def visible(folder: Path) -> list[Path]:
    entries = (path for path in folder.iterdir() if not path.name.startswith(".") and path.name not in _LITTER)
    return sorted(entries, key=natural_order)


def pictures_in(folder: Path) -> list[Path]:
    return [path for path in visible(folder) if path.suffix.lower() in SUFFIXES and not path.is_dir()]


def pictures_under(folder: Path) -> list[Path]:
    return pictures_in(folder) + [path for sub in visible(folder) if sub.is_dir() for path in pictures_under(sub)]


def group_names(photos: Sequence[Photo], pattern: str) -> list[str]:
    try:
        matches = [re.search(pattern, photo.path.name) for photo in photos]
    except re.error as error:
        raise SortbinError(f"--group-by '{pattern}' is not a regular expression: {error}.") from None
    if None in matches:
        missed = photos[matches.index(None)].path
        raise SortbinError(f"--group-by '{pattern}' does not match the name of {missed}. It must match every photo.")
    return [match[0] for match in matches if match]


def is_part(folder: Path) -> bool:
    return any(folder.name.casefold() in names for names in _PARTS)


def parts_of(folder: Path) -> list[Path]:
    """Return a split set's train folder, and then its val and its test if it has them; or nothing."""
    for place in filter(Path.is_dir, (folder, folder / "images")):
        subs = {path.name.casefold(): path for path in visible(place) if path.is_dir()}
        train, *others = (next((subs[name] for name in names if name in subs), None) for names in _PARTS)
        if train and (any(others) or len(subs) == 1):
            return [train, *filter(None, others)]
    return []


def held_back(folder: Path) -> Path:
    """Return the last part of a folder that is split, or else the folder."""
    refuse_split(chosen := (parts_of(folder) or [folder])[-1])
    return chosen


def refuse_split(folder: Path) -> None:
    """Refuse what is not one set of photos."""
    if not folder.is_dir():
        raise SortbinError(f"There is no folder {folder}. {_LAYOUT}")
    if parts := parts_of(folder):
        raise SortbinError(f"{folder} is split into sets. Give {' or '.join(map(str, parts))}.")


def list_photos(folder: Path) -> list[Photo]:
    refuse_split(folder)
    photos = []
    for sub in filter(Path.is_dir, visible(folder)):
        if any(unicodedata.category(letter) in ("Cs", "Cc") for letter in sub.name):
            raise SortbinError(f"The name of the class folder {str(sub)!a} has letters that cannot be read. Rename it.")
        if not (paths := pictures_under(sub)):
            kinds = ", ".join(SUFFIXES)
            raise SortbinError(f"The class folder {sub} has no photos ({kinds}). Add some, or remove the folder.")
        photos += [Photo(path, class_name(sub.name)) for path in paths]
    if not photos:
        raise SortbinError(f"{folder} has no class folders. {_LAYOUT}")
    return photos


def too_large(path: Path) -> SortbinError:
    return SortbinError(f"The picture {path} is over {MAX_PIXELS // 10**6} megapixels. Make it smaller.")
