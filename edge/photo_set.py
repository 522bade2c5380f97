"""A folder of photos with a subfolder per class."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.errors import SortbinError
from edge.files import natural_order

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
_LITTER = ("__MACOSX", "@eaDir")
_LAYOUT = "Give a folder that holds one folder of photos for each class."


@dataclass(frozen=True)
class Photo:
    path: Path
    label: str

    def fingerprint(self) -> int:
        return int.from_bytes(hashlib.sha256(self.path.read_bytes()).digest()[:8])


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


def is_split(folder: Path) -> bool:
    return (folder / "train").is_dir() and (folder / "test").is_dir()


def held_back(folder: Path) -> Path:
    """Return the test set of a folder that is split, or else the folder."""
    refuse_split(chosen := folder / "test" if is_split(folder) else folder)
    return chosen


def refuse_split(folder: Path) -> None:
    """Refuse what is not one set of photos."""
    if not folder.is_dir():
        raise SortbinError(f"There is no folder {folder}. {_LAYOUT}")
    if is_split(folder):
        raise SortbinError(f"{folder} holds two sets. Give {folder / 'train'} or {folder / 'test'}.")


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
