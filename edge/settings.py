"""The TOML files that users edit, and putting their mistakes into words."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.inspect import FloatType, IntType, LiteralType

from edge.errors import SortbinError, suggest
from edge.files import decoded, read_bytes
from edge.phrases import _
from edge.typed import folded, parse_number

Record = TypeVar("Record")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table in a file that users edit."""


def read_toml(path: Path, kind: type[Record], what: str) -> Record:
    return parse_toml(read_bytes(path, what), path, kind, what)


def parse_toml(content: bytes, path: Path, kind: type[Record], what: str) -> Record:
    return as_record(as_table(content, path, what), path, kind, what)


def as_table(content: bytes, path: Path, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decoded(content, path, what).replace("\N{NO-BREAK SPACE}", " "))  # as pasted from a page
    except (ValueError, RecursionError) as error:
        advice = _(
            'Write words in plain "quotes", true and false in small letters, and decimals with a point and no unit.'
        )
        raise SortbinError(_("The {} {} is not valid TOML: {}. {}", what, path, error, advice)) from None


def as_record(table: dict[str, Any], path: Path | str, kind: type[Record], what: str) -> Record:
    table = _as_meant(table, [msgspec.inspect.type_info(kind)])
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise SortbinError(_("The {} {} is wrong: {}", what, path, _explain(error, table, kind))) from None


def _as_meant(value: Any, kinds: list[Any]) -> Any:
    """Take "Down" for "down", and "150" for 150, where the key allows nothing else."""
    if not (kinds := [each for kind in kinds if kind for each in getattr(kind, "types", [kind])]):
        return value
    if isinstance(value, list):
        items = [each for kind in kinds for each in getattr(kind, "item_types", [getattr(kind, "item_type", None)])]
        return [_as_meant(each, items) for each in value]
    if isinstance(value, dict):
        fields = [(field.name, field.type) for kind in kinds for field in getattr(kind, "fields", ())]
        fields += [("type", LiteralType((kind.tag,))) for kind in kinds if getattr(kind, "tag", None)]
        return {key: _as_meant(each, [kind for name, kind in fields if name == key]) for key, each in value.items()}
    takes_whole, takes_any = (any(isinstance(kind, each) for kind in kinds) for each in (IntType, FloatType))
    if isinstance(value, str) and (takes_whole or takes_any) and re.fullmatch(r"-?[0-9]*[.,]?[0-9]+", value.strip()):
        value = parse_number(value.strip())
    if not isinstance(value, str):
        return int(value) if takes_whole and isinstance(value, float) and value.is_integer() else value
    words = (word for kind in kinds for word in getattr(kind, "values", ()))
    return next((word for word in words if word == folded(value).strip()), value)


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
