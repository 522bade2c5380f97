"""A bin's index and the files that it names.

Files are named by their content and written before the one index that points to them, which is replaced whole.
So a power cut leaves the old settings or the new ones.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.errors import DamagedError, SortbinError, refuse_newer
from edge.files import read_bytes, write_bytes
from edge.phrases import _
from edge.records.index import FORMAT, Index

MAX_BYTES = 64 << 20


class _Version(msgspec.Struct):
    sortbin_format: int


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def parse_index(content: bytes, path: Path) -> Index:
    try:
        refuse_newer(path, msgspec.json.decode(content, type=_Version).sortbin_format, FORMAT)
        return msgspec.json.decode(content, type=Index)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise DamagedError(_("{} is damaged.", path)) from None


class Store:
    """If the index is damaged, its spare copy is read. If both are, the bin begins anew and deletes no file."""

    def __init__(self, state: Path) -> None:
        self.state, self._files = state, state / "files"
        self._paths = state / "index.json", state / "index-spare.json"
        self.index, self.problem = Index(), ""
        for path in filter(Path.exists, self._paths):
            try:
                self.index, self.problem = parse_index(read_bytes(path, _("index"), MAX_BYTES), path), ""
                break
            except DamagedError as error:
                self.problem = _("{} The settings are lost: push a backup, or calibrate again.", error)

    def path_of(self, digest: str) -> Path:
        return self._files / digest

    def read(self, digest: str, what: str) -> bytes:
        return read_bytes(self.path_of(digest), what, MAX_BYTES)

    def commit(self, index: Index, contents: Iterable[bytes] = ()) -> None:
        if self.problem and self._files.exists() and not (self.state / "files-damaged").exists():
            self._files.rename(self.state / "files-damaged")
        self._files.mkdir(parents=True, exist_ok=True)
        for content in contents:
            write_bytes(self.path_of(digest_of(content)), content)
        write_bytes(self._paths[0], encoded := msgspec.json.encode(index))
        self.index = index
        with suppress(OSError, SortbinError):  # the change is made; the rest is tidying
            write_bytes(self._paths[1], encoded)
            wanted = set(map(self.path_of, index.digests))
            for path in {*self._files.iterdir(), *self.state.glob(".draft-*")} - wanted:
                path.unlink()
