"""Reading the files that users edit, and writing files so that a failure leaves the old one whole."""

import os
import re
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from edge.errors import SortbinError, suggest

Record = TypeVar("Record")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table in a file that users edit."""


def read_toml(path: Path, kind: type[Record], what: str) -> Record:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), kind)
    except OSError as error:
        raise SortbinError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SortbinError(f"The {what} {path} is not UTF-8 text. Save it again with that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        advice = 'Put words in plain "quotes", and write decimals with a point and no unit.'
        raise SortbinError(f"The {what} {path} is not valid TOML: {error}. {advice}") from None
    except msgspec.ValidationError as error:
        raise SortbinError(f"The {what} {path} is wrong: {_explain(str(error), kind)}") from None


def _explain(message: str, kind: type) -> str:
    """Put msgspec's complaint in the terms of a TOML file, with the keys or values that would do."""
    problem, _, place = message.replace("`", "'").partition(" - at '$.")
    place = place.rstrip("'")
    node: Any = msgspec.inspect.type_info(kind)
    for key in re.findall(r"[a-z_]\w*|\[", place):
        node = node.item_type if key == "[" else next(field.type for field in node.fields if field.name == key)
        node = node.types[0] if isinstance(node, msgspec.inspect.UnionType) else node
    place = re.sub(r"\[(\d+)]", lambda index: f" {int(index[1]) + 1}", place)
    where = f" (in {place})" if place else ""
    if unknown := re.search("unknown field '(.*)'", problem):
        return f"unknown key '{unknown[1]}'{where}. {suggest(unknown[1], (field.name for field in node.fields))}"
    if missing := re.search("missing required field '(.*)'", problem):
        return f"the key '{missing[1]}' is missing{where}. Add it."
    if invalid := re.search("Invalid enum value '(.*)'", problem):
        return f"'{invalid[1]}' is not allowed{where}. {suggest(invalid[1], node.values)}"
    if problem == "Expected 'array', got 'object'":
        return f"write [[{place}]], with double brackets."
    return f"{problem[0].lower()}{problem[1:]}{where}."


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts frame2 before frame10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", str(path).casefold()))]


def check_writable(path: Path) -> None:
    """Refuse an output before the long work that would fill it."""
    if path.is_dir():
        raise SortbinError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise SortbinError(f"Cannot write {path}: the folder {path.parent} is missing or read-only.")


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


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
