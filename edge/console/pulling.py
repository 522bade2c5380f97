"""Fetching a bin's files through its console."""

import base64
import zlib
from typing import Any

from edge.console.client import Client, GarbledError
from edge.errors import SortbinError

_TRIES = 4
_PATIENCE_S = 5
_MAX_FILE_BYTES, _MAX_FILES = 256 << 20, 5_000_000


def _answer(client: Client, text: str, patience_s: float) -> dict[str, Any]:
    if "error" in (answer := client.ask(text, patience_s)):
        raise GarbledError(f"The bin says: {answer['error']}")
    return answer


def list_files(client: Client) -> list[tuple[str, int]]:
    """Return each file's name and size. Its place in the list is its number."""
    client.ask("cancel")  # or a guided step would take what follows for answers
    files: list[tuple[str, int]] = []
    count, failures = 1, 0
    while len(files) < min(count, _MAX_FILES):
        try:
            page = _answer(client, f"files {len(files)}", 60)
            count, failures = int(page["count"]), 0
            files += [(str(name), int(size)) for name, size in page["files"]] or [("", 0)] * (count > len(files))
        except (GarbledError, KeyError, TypeError, ValueError) as error:
            if (failures := failures + 1) == _TRIES:
                raise SortbinError(f"Cannot list the bin's files. {error}") from None
    return files


def fetch(client: Client, number: int, name: str, size: int) -> bytes:
    """A piece that the cable garbles is asked for again."""
    if size > _MAX_FILE_BYTES:
        raise SortbinError(f"{name} is over {_MAX_FILE_BYTES >> 20} MB. Use a USB stick.")
    content, failures = bytearray(), 0
    while len(content) < size:
        try:
            answer = _answer(client, f"read {number} {len(content)}", _PATIENCE_S)
            piece = zlib.decompress(base64.b64decode(answer["data"]))
            if (answer["name"], answer["offset"]) != (name, len(content)) or not piece:
                raise GarbledError("The bin sent another piece.")
            content, failures = content + piece, 0
        except (GarbledError, KeyError, TypeError, ValueError, zlib.error) as error:
            if (failures := failures + 1) == _TRIES:
                raise SortbinError(f"Cannot fetch {name}. {error} Pull again to go on from here.") from None
    return bytes(content)
