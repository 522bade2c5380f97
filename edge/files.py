"""Reading files up to a limit, and writing them so that a failure leaves the old one whole."""

import io
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import SortbinError
from edge.phrases import _


def read_bytes(path: Path, what: str, most: int = 1 << 20) -> bytes:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            content = b"" if size > most else file.read((size or most) + 1)
    except OSError as error:
        raise SortbinError(_("Cannot read the {} {}: {}.", what, path, error.strerror)) from None
    if max(size, len(content)) > most:
        raise SortbinError(_("{} is larger than {} MB, which no {} is. Give the right file.", path, most >> 20, what))
    return content


def read_text(path: Path, what: str, most: int = 1 << 20) -> str:
    return decoded(read_bytes(path, what, most), path, what)


def decoded(content: bytes, path: Path, what: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise SortbinError(_("The {} {} is not UTF-8 text. Save it again with that encoding.", what, path)) from None


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts frame2 before frame10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", str(path).casefold()))]


def check_writable(path: Path) -> None:
    """Refuse an output before the long work that would fill it."""
    if path.is_dir():
        raise SortbinError(_("Cannot write {}: it is a folder. Give a file name.", path))
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise SortbinError(_("Cannot write {}: the folder {} is missing or read-only.", path, path.parent))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a name to write to, which takes the place of `path` only if all goes well, and survives a power cut."""
    check_writable(path)
    draft = path.with_name(f".draft-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield draft
        _flush(draft, os.O_RDWR)
        draft.replace(path)
        if os.name == "posix":
            _flush(path.parent, os.O_RDONLY)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
