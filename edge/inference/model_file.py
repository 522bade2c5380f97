"""The .sortbin file: a zip of a JSON manifest and the arrays that it names. No pickle and no code."""

import io
import zipfile
import zlib
from pathlib import Path

import msgspec
import numpy as np

from edge.errors import SortbinError
from edge.files import read_bytes, write_bytes
from edge.inference.model import Classifier, Model
from edge.inference.surface_model import Inspector, SurfaceModel
from edge.phrases import _

FORMAT = 1
MAX_BYTES = 64 << 20  # of the file, and of all that it unpacks to
_MANIFEST = "manifest.json"


class _Header(msgspec.Struct):
    sortbin_format: int
    model: msgspec.Raw


def save(model: Model | SurfaceModel, path: Path) -> None:
    write_bytes(path, pack(model))


def pack(model: Model | SurfaceModel) -> bytes:
    members: dict[str, bytes] = {}

    def store(array: np.ndarray) -> str:
        if array.dtype == np.uint8 and array.tobytes()[4:8] == b"TFL3":
            name, content = f"net{len(members)}.tflite", array.tobytes()
        else:
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            name, content = f"array{len(members)}.npy", buffer.getvalue()
        members[name] = content
        return name

    manifest = msgspec.json.encode({"sortbin_format": FORMAT, "model": model}, enc_hook=store)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in {_MANIFEST: msgspec.json.format(manifest), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # undated: same model, same bytes
    return packed.getvalue()


def load(path: Path) -> Classifier | Inspector:
    """Read a model and prove that this machine runs it as its maker did."""
    return parse(read_bytes(path, _("model"), MAX_BYTES), path)


def parse(content: bytes, path: Path) -> Classifier | Inspector:
    if content and not content.startswith(b"PK"):
        raise _foreign(path)
    try:
        model = _unpack(content, path)
        return Classifier(model) if isinstance(model, Model) else Inspector(model)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError):
        raise SortbinError(_("The model {} is cut off or damaged. Copy it again from the original.", path)) from None
    except (ValueError, KeyError, IndexError, RuntimeError, MemoryError) as error:
        raise SortbinError(
            _("The model {} cannot be used: {}. Copy it again, or train it again.", path, error)
        ) from None


def _foreign(path: Path) -> SortbinError:
    return SortbinError(_("{} is not a sortbin model. Give a file that 'sortbin train' wrote.", path))


def _unpack(content: bytes, path: Path) -> Model | SurfaceModel:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
    try:
        header = msgspec.json.decode(archive.read(_MANIFEST), type=_Header)
    except (KeyError, msgspec.DecodeError):
        raise _foreign(path) from None
    if header.sortbin_format > FORMAT:
        raise SortbinError(
            _(
                "The model {} has format {}, and this sortbin reads up to {}. Update sortbin.",
                path,
                header.sortbin_format,
                FORMAT,
            )
        )
    unread = set(archive.namelist())

    def fetch(_kind: type, name: str) -> np.ndarray:
        unread.remove(name)  # once each, or a small file could unpack without end
        member = archive.read(name)
        if name.endswith(".tflite"):
            return np.frombuffer(member, np.uint8)
        return np.lib.format.read_array(io.BytesIO(member), allow_pickle=False)

    return msgspec.json.decode(header.model, type=Model | SurfaceModel, dec_hook=fetch)
