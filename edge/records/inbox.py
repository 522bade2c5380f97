"""The folder on the card through which models and rig files arrive. The bin only ever reads it."""

from pathlib import Path

from edge.errors import SortbinError
from edge.files import write_bytes
from edge.photo_set import visible

FOLDER, MODEL_SUFFIX, RIG_NAME = "sortbin", ".sortbin", "rig.toml"


def any_case(folder: Path) -> Path:
    """Return a folder under whatever letter case it was given."""
    beside = () if folder.exists() or not folder.parent.is_dir() else folder.parent.iterdir()
    return next((path for path in beside if path.name.casefold() == folder.name.casefold()), folder)


def contents(inbox: Path) -> tuple[list[Path], Path | None]:
    """Return the models in name order, and the rig file."""
    inbox = any_case(inbox)
    files = [path for path in visible(inbox) if path.is_file()] if inbox.is_dir() else []
    rigs = [path for path in files if path.name.casefold() in (RIG_NAME, f"{RIG_NAME}.txt")]  # as Notepad names it
    return [path for path in files if path.suffix.casefold() == MODEL_SUFFIX], rigs[0] if rigs else None


def push(card: Path, name: str, model: bytes, rig: bytes | None) -> Path:
    """Write a model to a card and return its path. Other models move to `older`, as the bin cannot tell their age."""
    if not card.is_dir():
        raise SortbinError(f"There is no folder {card}. Give the card's boot partition, which Windows calls bootfs.")
    inbox = any_case(card / FOLDER)
    inbox.mkdir(exist_ok=True)
    target = inbox / f"{name.lstrip('.')}{MODEL_SUFFIX}"
    older, old_rig = contents(inbox)
    if rig:
        write_bytes(old_rig or inbox / RIG_NAME, rig)
    write_bytes(target, model)
    for path in older:
        if not path.samefile(target):
            (inbox / "older").mkdir(exist_ok=True)
            path.replace(inbox / "older" / path.name)
    return target
