"""Zip files that come from anywhere, and so may claim anything."""

import io
import math
import zipfile
import zlib
from collections.abc import Mapping

import numpy as np

MAX_MEMBERS = 4096
DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError


def zipped(members: Mapping[str, bytes]) -> bytes:
    """Members are undated, so the same ones give the same bytes."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def as_npy(array: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


class Archive:
    """Unpacks to `most_bytes` at most. It raises one of DAMAGE, ValueError past a limit, or KeyError for a name."""

    def __init__(self, content: bytes, most_bytes: int) -> None:
        if content.count(b"PK\1\2") > MAX_MEMBERS:  # before zipfile makes a record of each
            raise ValueError(f"it holds more than {MAX_MEMBERS} files")
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._unread = {member.filename: member for member in self._zip.infolist()}
        if sum(member.file_size for member in self._unread.values()) > most_bytes:
            raise ValueError(f"it is larger than {most_bytes >> 20} MB")

    def take(self, name: str, most_bytes: float = math.inf) -> bytes:
        """Each member can be taken once, or a small file could unpack without end."""
        member = self._unread.pop(name)
        if member.file_size > most_bytes:
            raise ValueError(f"its {name} is too large")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise NotImplementedError  # zipfile puts no bound on the other methods
        with self._zip.open(member) as file:
            return file.read(member.file_size + 1)  # with no size, it would unpack all and then cut

    def take_array(self, name: str) -> np.ndarray:
        content = self.take(name)
        try:
            return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False, max_header_size=256)
        except Exception:  # numpy reads the header as Python, and lets out whatever that raises
            raise ValueError(f"{name} is not a plain array") from None
