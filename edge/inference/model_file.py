"""The .sortbin file: a zip of a JSON manifest and the arrays that it names. No pickle and no code."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from edge.archives import DAMAGE, Archive, as_npy, zipped
from edge.errors import SortbinError, refuse_newer
from edge.files import read_bytes, write_bytes
from edge.inference.classifier import Classifier
from edge.inference.model import Model
from edge.inference.surface_model import Inspector, SurfaceModel
from edge.phrases import _

FORMAT = 1
MAX_BYTES = 64 << 20  # of the file, and of all that it unpacks to
_MANIFEST, _MAX_MANIFEST_BYTES = "manifest.json", 1 << 20


class _Version(msgspec.Struct):
    sortbin_format: Annotated[int, msgspec.Meta(ge=1)]


class _Manifest(_Version):
    model: Model | SurfaceModel


def save(model: Model | SurfaceModel, path: Path) -> None:
    write_bytes(path, pack(model))


def pack(model: Model | SurfaceModel) -> bytes:
    members: dict[str, bytes] = {}

    def store(array: np.ndarray) -> str:
        is_net = array.dtype == np.uint8 and array.ndim == 1 and array[4:8].tobytes() == b"TFL3"
        name = f"net{len(members)}.tflite" if is_net else f"array{len(members)}.npy"
        members[name] = array.tobytes() if is_net else as_npy(array)
        return name

    manifest = msgspec.json.format(msgspec.json.encode(_Manifest(FORMAT, model), enc_hook=store))
    if len(manifest) + sum(map(len, members.values())) > MAX_BYTES:
        raise SortbinError(
            _("The model would be over {} MB, and no bin takes that. Use a smaller one.", MAX_BYTES >> 20)
        )
    content = zipped({_MANIFEST: manifest, **members})
    try:
        _unpack(content, Path())  # msgspec checks limits only as it reads
    except ValueError as error:
        raise SortbinError(_("The model cannot be saved: {}.", error)) from None
    return content


def load(path: Path) -> Classifier | Inspector:
    """Read a model and prove that this machine runs it as its maker did."""
    return parse(read_bytes(path, _("model"), MAX_BYTES), path)


def parse(content: bytes, path: Path) -> Classifier | Inspector:
    if content and not content.startswith(b"PK"):
        raise _foreign(path)
    try:
        with np.errstate(all="ignore"):  # numbers that overflow fail the replay
            model = _unpack(content, path)
            model.check()
            return Classifier(model) if isinstance(model, Model) else Inspector(model)
    except (*DAMAGE, KeyError):
        raise SortbinError(_("The model {} is cut off or damaged. Copy it again from the original.", path)) from None
    except (ValueError, IndexError, RuntimeError) as error:
        raise SortbinError(
            _(
                "The model {} cannot be used: {}. Copy it again, update sortbin, or train it again.",
                path,
                str(error)[:300],
            )
        ) from None


def _foreign(path: Path) -> SortbinError:
    return SortbinError(_("{} is not a sortbin model. Give a file that 'sortbin train' wrote.", path))


def _unpack(content: bytes, path: Path) -> Model | SurfaceModel:
    archive = Archive(content, MAX_BYTES)
    try:
        manifest = archive.take(_MANIFEST, _MAX_MANIFEST_BYTES)
        version = msgspec.json.decode(manifest, type=_Version).sortbin_format
    except (KeyError, msgspec.DecodeError):
        raise _foreign(path) from None
    refuse_newer(path, version, FORMAT)

    def fetch(_kind: type, name: object) -> np.ndarray:
        if str(name).endswith(".tflite"):
            return np.frombuffer(archive.take(str(name)), np.uint8)
        return archive.take_array(str(name))

    return msgspec.json.decode(manifest, type=_Manifest, dec_hook=fetch).model
