"""The models and the rig file that a bin has taken.

Files are named by their content and written before the one index that points to them, which is replaced whole.
So a power cut leaves the old choice or the new one.
"""

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from edge.errors import SortbinError
from edge.files import read_bytes, write_bytes

FORMAT = 1

Digest = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]


class Entry(msgspec.Struct, frozen=True):
    name: str
    digest: Digest


class Index(msgspec.Struct, frozen=True):
    sortbin_format: int = FORMAT
    model: Entry | None = None
    previous: Entry | None = None
    rig: Digest | None = None
    taken: tuple[str, ...] = ()  # every model ever taken


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Store:
    def __init__(self, state: Path) -> None:
        self._index_path, self._files = state / "index.json", state / "files"
        self.index = Index()
        if self._index_path.exists():
            try:
                self.index = msgspec.json.decode(read_bytes(self._index_path, "index"), type=Index)
            except msgspec.DecodeError:
                raise SortbinError(f"{self._index_path} is damaged. Remove it, and push the model again.") from None
        if self.index.sortbin_format > FORMAT:
            raise SortbinError(f"{self._index_path} has the newer format {self.index.sortbin_format}. Update sortbin.")

    def model_path(self, entry: Entry) -> Path:
        return self._files / f"{entry.digest}.sortbin"

    @property
    def rig_path(self) -> Path | None:
        return self._files / f"{self.index.rig}.toml" if self.index.rig else None

    def take(self, model: tuple[str, bytes] | None, rig: bytes | None) -> None:
        """Keep a model with its name, a rig file, or both at once."""
        index = self.index
        self._files.mkdir(parents=True, exist_ok=True)
        if model:
            entry = Entry(model[0], digest_of(model[1]))
            write_bytes(self.model_path(entry), model[1])
            if entry.digest not in index.taken:
                index = replace(index, model=entry, previous=index.model, taken=(*index.taken, entry.digest))
        if rig:
            write_bytes(self._files / f"{digest_of(rig)}.toml", rig)
            index = replace(index, rig=digest_of(rig))
        self._commit(index)

    def roll_back(self) -> None:
        self._commit(replace(self.index, model=self.index.previous, previous=self.index.model))

    def _commit(self, index: Index) -> None:
        write_bytes(self._index_path, msgspec.json.encode(index))
        self.index = index
        wanted = {self.rig_path, *(self.model_path(entry) for entry in (index.model, index.previous) if entry)}
        for path in {*self._files.iterdir(), *self._index_path.parent.glob(".draft-*")} - wanted:
            path.unlink()
