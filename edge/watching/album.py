"""The photos that were taught, as an ordinary folder per class, and the model made from them.

Each is on disk before the page counts it, and nothing is kept anywhere else.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from edge.cameras.clip import read_frame
from edge.errors import SortbinError
from edge.files import write_bytes
from edge.inference.classifier import Classifier
from edge.inference.model import Model
from edge.inference.model_file import save
from edge.photo_set import Photo, class_name, pictures_in, visible
from edge.phrases import _
from edge.teaching.lessons import MAX_OBJECTS, MIN_OBJECTS, PATCH_PX, learn
from edge.vision.patches import Patches, join_patches
from edge.vision.stills import find_in_photo


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise SortbinError(_("Cannot save in {}: {}. What was saved before is safe.", path, cause)) from None


def _new_name(suffix: str) -> str:
    """Names sort by time, since the newest photos are the ones learned from."""
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}{suffix}"


class Album:
    def __init__(self, folder: Path) -> None:
        self.folder, self.model_path = folder / "photos", folder / "model.sortbin"
        self.base_path = folder / "base.sortbin"  # a copy of the model that is being added to
        folders = filter(Path.is_dir, visible(self.folder)) if self.folder.is_dir() else ()
        self.photos = {class_name(each.name): own for each in folders if (own := pictures_in(each))}  # the oldest first

    def add(self, label: str, picture: np.ndarray) -> Path:
        path = self._folder_of(label) / _new_name(".png")
        with self._making(path.parent):
            write_bytes(path, cv2.imencode(".png", picture)[1].tobytes())
        self.photos.setdefault(label, []).append(path)
        return path

    def move(self, path: Path, label: str | None) -> Path:
        """With no label, the photo goes to the folder `removed`, beside the photos."""
        old = next(name for name, paths in self.photos.items() if path in paths)
        new = (self._folder_of(label) if label else self.folder.with_name("removed")) / _new_name(path.suffix)
        if label or path.exists():  # its owner may have deleted it
            with self._making(new.parent):
                path.rename(new)
        self.photos[old].remove(path)
        if not self.photos[old]:
            del self.photos[old]
            _remove_if_empty(path.parent)
        if label:
            self.photos.setdefault(label, []).append(new)
        return new

    def _folder_of(self, label: str) -> Path:
        return self.photos[label][0].parent if label in self.photos else self.folder / label

    @contextmanager
    def _making(self, folder: Path) -> Iterator[None]:
        try:
            with _saving(self.folder):
                folder.mkdir(parents=True, exist_ok=True)
                yield
        finally:
            _remove_if_empty(folder)  # which `sortbin train` would refuse

    def train(self, photos: dict[str, list[Path]], base: Model | None, keep: set[str]) -> Classifier:
        """Learn from the newest photos, and from the examples of a base model. A class with too few is left out."""
        known = base.learned if base else ()
        enough = {label: own for label, own in photos.items() if label in known or len(own) >= MIN_OBJECTS}
        if len({*enough, *known}) < 2 or not enough:
            few = [label for label in photos if label not in enough]
            raise SortbinError(too_few(few[0]) if few else _("Show at least two classes first."))
        photos = enough
        most, handfuls, marks = MAX_OBJECTS // len({*photos, *known}), {}, []
        for label, paths in photos.items():
            parts = [part for path in paths[::-1][:most] if (part := _patch_of(path, base))]
            marks += [Photo(path, label).fingerprint() for path in paths[::-1][:most] if path.exists()]
            parts += [base.examples_of(label)] if base and label in known else []
            if sum(len(part.box) for part in parts) < MIN_OBJECTS:
                raise SortbinError(too_few(label))
            handfuls[label] = join_patches(parts).take(slice(most))
        model = learn(handfuls, base, (base and base.mm_per_px) or 1.0).model
        trained_on = np.union1d(model.trained_on, np.array(marks, np.uint64))
        model = replace(model, keep=tuple(name for name in model.classes if name in keep), trained_on=trained_on)
        return self.store(model)

    def store(self, model: Model) -> Classifier:
        with _saving(self.model_path.parent):
            self.model_path.parent.mkdir(parents=True, exist_ok=True)
            save(model, self.model_path)
        return Classifier(model)

    def remember_base(self, content: bytes) -> bool:
        """Say whether it is a new one."""
        if self.base_path.exists() and self.base_path.read_bytes() == content:
            return False
        self.base_path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(self.base_path, content)
        return True


def too_few(label: str) -> str:
    return _("A class needs at least {}. Show more of {}.", MIN_OBJECTS, label)


def _remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


def _patch_of(path: Path, base: Model | None) -> Patches | None:
    if not path.exists():  # its owner has deleted it
        return None
    finder, blobs = find_in_photo(read_frame(path))
    patch_px, mm_per_px = (base.patch_px, base.mm_per_px) if base else (PATCH_PX, None)
    return finder.cut(blobs[:1], patch_px, mm_per_px or 1.0) if len(blobs) else None
