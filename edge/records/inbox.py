"""The folder on the card through which models, rig files and backups arrive. The bin only ever reads it."""

from pathlib import Path
from typing import NamedTuple

from edge.errors import SortbinError
from edge.files import write_bytes
from edge.photo_set import visible

FOLDER, RIG_NAME, RESET_NAME = "sortbin", "rig.toml", "reset-pin"
MODEL_SUFFIX, BACKUP_SUFFIX = ".sortbin", ".sortbin-backup"


class Contents(NamedTuple):
    """Each in name order."""

    models: list[Path]
    rigs: list[Path]
    backups: list[Path]
    resets: list[Path]


def any_case(folder: Path) -> Path:
    """Return a folder under whatever letter case it was given."""
    beside = () if folder.exists() or not folder.parent.is_dir() else folder.parent.iterdir()
    return next((path for path in beside if path.name.casefold() == folder.name.casefold()), folder)


def contents(inbox: Path) -> Contents:
    inbox = any_case(inbox)
    files = [path for path in visible(inbox) if path.is_file()] if inbox.is_dir() else []

    def named(name: str) -> list[Path]:
        return [path for path in files if path.name.casefold().replace(".txt", "") == name]  # Notepad adds that

    models, backups = ([p for p in files if p.suffix.casefold() == end] for end in (MODEL_SUFFIX, BACKUP_SUFFIX))
    return Contents(models, named(RIG_NAME), backups, named(RESET_NAME))


def push(card: Path, name: str, content: bytes, rig: bytes | None, suffix: str = MODEL_SUFFIX) -> Path:
    """Write a model or a backup to a card and return its path. Others move to `older`: the bin cannot tell ages."""
    if not card.is_dir():
        raise SortbinError(f"There is no folder {card}. Give the card's boot partition, which Windows calls bootfs.")
    inbox = any_case(card / FOLDER)
    inbox.mkdir(exist_ok=True)
    target, before = inbox / f"{name.lstrip('.')}{suffix}", contents(inbox)
    if rig:
        write_bytes(next(iter(before.rigs), inbox / RIG_NAME), rig)
    write_bytes(target, content)
    for path in (*before.models, *before.backups):
        if not path.samefile(target):
            (inbox / "older").mkdir(exist_ok=True)
            path.replace(inbox / "older" / path.name)
    return target
