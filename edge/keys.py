"""Single keys of a settings file, such as `belt.mm_per_px` or `outlet.reject.pins`, and values typed for them."""

import copy
import re
from pathlib import Path
from typing import Any

import msgspec

from edge.errors import SortbinError, suggest
from edge.phrases import _
from edge.settings import Record, as_record, as_table
from edge.typed import Words, folded, parse_number

Table = dict[str, Any]

_OUTLET = "outlet"


def salvage(content: bytes, path: Path, what: str) -> tuple[Table, list[str]]:
    """Return a TOML file's table, without those lines of a key and a value that cannot be read, and those lines."""
    lines = content.splitlines()
    bad: list[str] = []
    while True:
        try:
            return as_table(b"\n".join(lines), path, what), bad
        except SortbinError as error:
            number = int(place[1]) - 1 if (place := re.search(r"at line (\d+)", str(error))) else len(lines) - 1
            if len(bad) > 20 or not re.match(rb"\s*\w+\s*=", lines[number]):
                raise
            bad.append(lines[number].decode(errors="replace").strip())
            lines[number] = b""


def outlets_of(table: Table) -> list[Table]:
    outlets = table.get(_OUTLET)
    return [each for each in outlets if isinstance(each, dict)] if isinstance(outlets, list | tuple) else []


def flattened(table: Table) -> Table:
    sections = {name: keys for name, keys in table.items() if isinstance(keys, dict)}
    sections |= {f"{_OUTLET}.{each.get('name')}": each for each in outlets_of(table)}
    return {f"{name}.{key}": value for name, keys in sections.items() for key, value in keys.items()}


def overlaid(table: Table, changes: Table) -> Table:
    """Return a table with some keys changed, or removed by None. Giving pins to a new name makes an outlet."""
    table = copy.deepcopy(table)
    for key, value in changes.items():
        section, _dot, last = key.rpartition(".")
        if section.startswith(f"{_OUTLET}."):
            name, table[_OUTLET] = section.partition(".")[2], outlets_of(table)
            target = next((each for each in table[_OUTLET] if each.get("name") == name), {"name": name})
            if target not in table[_OUTLET] and changes.get(f"{section}.pins"):
                table[_OUTLET].append(target)
        else:
            target = table[section] = table[section] if isinstance(table.get(section), dict) else {}
        target[last] = value
        if value is None:
            del target[last]
    return table


def _kinds(kind: type, outlet_names: list[str]) -> dict[str, Any]:
    sections: Any = msgspec.inspect.type_info(kind)
    found: dict[str, Any] = {}
    for section in sections.fields:
        names = [f"{_OUTLET}.{name}" for name in outlet_names] if section.name == _OUTLET else [section.name]
        fields = section.type.item_type.fields if section.name == _OUTLET else getattr(section.type, "fields", ())
        found |= {f"{name}.{field.name}": field.type for name in names for field in fields if field.name != "name"}
    return found


def take_key(words: Words, table: Table, kind: type) -> tuple[str, Any]:
    """Take a key, or just its end if no other has that. Return it with its type."""
    typed, names = words.left.pop(0) if words else "", [str(each.get("name")) for each in outlets_of(table)]
    new = typed.split(".")[1:2] if folded(typed).startswith(f"{_OUTLET}.") and typed.count(".") == 2 else []
    known = [folded(name) for name in names]
    kinds = dict.fromkeys(key for key in flattened(table) if not key.endswith(".name"))
    kinds |= _kinds(kind, [*names, *(name for name in new if folded(name) not in known)] or ["reject"])
    found = [key for key in kinds if f".{folded(key)}".endswith(f".{folded(typed)}")]
    if len(found) > 1:
        raise SortbinError(_("Add one of: {}.", ", ".join(found)))
    if not found:
        ends = dict.fromkeys(key.rpartition(".")[2] for key in kinds)
        raise SortbinError(_("'{}' is not known. {}", typed, suggest(typed.rpartition(".")[2], ends)))
    return found[0], kinds[found[0]]


def take_value(words: Words, kind: Any) -> Any:
    """Take the rest as a value of a key's type. The whole record is checked later."""
    types = getattr(kind, "types", [kind])
    if not words:
        raise SortbinError(_("Give a value too."))
    if isinstance(kind, msgspec.inspect.BoolType):
        return words.keyword("yes", "no", "true", "false", "on", "off") in ("yes", "true", "on")
    if isinstance(kind, msgspec.inspect.StrType):
        return words.rest()
    if any(isinstance(each, msgspec.inspect.VarTupleType) for each in types):
        parts = re.sub(r"[][,]", " ", words.rest()).split()
        items = [int(part) if part.isdecimal() else part for part in parts]
        row = len(getattr(getattr(kind, "item_type", None), "item_types", ()))
        return [items[first : first + row] for first in range(0, len(items), row)] if row else items
    if isinstance(kind, msgspec.inspect.TupleType):
        return [_plain(part.rstrip(",")) for part in words.rest().strip("[]").split()]
    choices = [value for each in types for value in getattr(each, "values", ())]
    if isinstance(kind, msgspec.inspect.LiteralType):
        return words.keyword(*choices)
    return words.maybe(*choices) or _plain(words.rest())


def _plain(text: str) -> str | float:
    number = parse_number(text)
    return text if number is None else number if number % 1 else int(number)


def with_key(record: Record, words: Words, kind: type[Record], what: str) -> Record:
    table = msgspec.to_builtins(record)
    key, key_kind = take_key(words, table, kind)
    return as_record(overlaid(table, {key: take_value(words, key_kind)}), key, kind, what)
