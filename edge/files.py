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
from edge.phrases import _

Record = TypeVar("Record")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table in a file that users edit."""


def read_bytes(path: Path, what: str, most: int = 1 << 20) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(min(os.fstat(file.fileno()).st_size or most, most) + 1)
    except OSError as error:
        raise SortbinError(_("Cannot read the {} {}: {}.", what, path, error.strerror)) from None
    if len(content) > most:
        raise SortbinError(_("{} is larger than {} MB, which no {} is. Give the right file.", path, most >> 20, what))
    return content


def read_text(path: Path, what: str, most: int = 1 << 20) -> str:
    return _as_text(read_bytes(path, what, most), path, what)


def _as_text(content: bytes, path: Path, what: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SortbinError(_("The {} {} is not UTF-8 text. Save it again with that encoding.", what, path)) from None


def read_toml(path: Path, kind: type[Record], what: str) -> Record:
    return parse_toml(read_bytes(path, what), path, kind, what)


def parse_toml(content: bytes, path: Path, kind: type[Record], what: str) -> Record:
    return as_record(as_table(content, path, what), path, kind, what)


def as_table(content: bytes, path: Path, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(_as_text(content, path, what))
    except tomllib.TOMLDecodeError as error:
        advice = _('Put words in plain "quotes", and write decimals with a point and no unit.')
        raise SortbinError(_("The {} {} is not valid TOML: {}. {}", what, path, error, advice)) from None


def as_record(table: dict[str, Any], path: Path | str, kind: type[Record], what: str) -> Record:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise SortbinError(_("The {} {} is wrong: {}", what, path, _explain(error, table, kind))) from None


_WORDS = {
    "array": _("a [list]"),
    "str": _('a "word"'),
    "float": _("a number"),
    "int": _("a whole number"),
    "object": _("a table"),
    "bool": _("true or false"),
}


def _allowed_at(place: str, value: Any, kind: type) -> list[str]:
    """Return the keys or words that may stand at a place such as `outlet[0].name`."""
    node: Any = msgspec.inspect.type_info(kind)
    for key in re.findall(r"\w+", place):
        if isinstance(node, msgspec.inspect.UnionType):
            return [getattr(each, "tag", "") for each in node.types]
        node = node.item_type if key.isdigit() else next(field.type for field in node.fields if field.name == key)
        value = value[int(key) if key.isdigit() else key]
        for each in getattr(node, "types", ()):
            if hasattr(each, "values") or (isinstance(value, dict) and getattr(each, "tag", "") == value.get("type")):
                node = each
    return list(node.values) if hasattr(node, "values") else [field.name for field in node.fields]


def _explain(error: msgspec.ValidationError, table: dict[str, Any], kind: type) -> str:
    """Put msgspec's complaint in the terms of a TOML file, with the keys or values that would do."""
    problem, _at, place = str(error).replace("`", "'").partition(" - at '$.")
    place = place.rstrip("'")
    shown = re.sub(r"\[(\d+)]", lambda index: f" no. {int(index[1]) + 1}", place)
    where = _(" (in {})", re.sub(r"[.](?! )", ", ", shown)) if place else ""
    if error.__cause__:
        return _("{}{}.", error.__cause__, where)
    if unknown := re.search("unknown field '(.*)'", problem):
        if place and unknown[1] in _allowed_at("", table, kind):
            return _("the key '{}' must go above the first [table].", unknown[1])
        return _("unknown key '{}'{}. {}", unknown[1], where, suggest(unknown[1], _allowed_at(place, table, kind)))
    if missing := re.search("missing required field '(.*)'", problem):
        return _("the key '{}' is missing{}. Add it.", missing[1], where)
    if invalid := re.search("Invalid (?:enum )?value '(.*)'", problem):
        return _("'{}' is not allowed{}. {}", invalid[1], where, suggest(invalid[1], _allowed_at(place, table, kind)))
    if problem == "Expected 'array', got 'object'":
        return _("write [[{}]], with double brackets.", place)
    if wanted := re.fullmatch(r"Expected '(\w+)[^']*'(?:, got '(\w+)')?(.*)", problem):
        got = _(", got {}", _WORDS.get(wanted[2], wanted[2])) if wanted[2] else wanted[3]
        return _("expected {}{}{}.", _WORDS.get(wanted[1], wanted[1]), got, where)
    return _("{}{}.", problem[0].lower() + problem[1:], where)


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
