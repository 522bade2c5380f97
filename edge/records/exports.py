"""The folder that is pulled off a bin, on a stick and on the host alike."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from edge.errors import SortbinError
from edge.files import write_bytes
from edge.names import folder_name
from edge.records.collection import FOLDER as PATCHES

STICK_FOLDER = "sortbin-pull"


def size_of(source: Path | bytes) -> int:
    return len(source) if isinstance(source, bytes) else source.stat().st_size


def content_of(source: Path | bytes) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def deliver(folder: Path, name: str, size: int, fetch: Callable[[], bytes]) -> bool:
    """Write a file unless it is there, and say whether it was fetched. Nothing that would be lost is written over.

    Pictures, models and backups never change under one name. A picture counts as there in any class's folder, since
    people mend labels by moving them. An older log or sheet of lots is kept beside the new, unless that holds it all.
    """
    parts = PurePosixPath(name).parts
    if not 0 < len(parts) <= 3 or any(folder_name(part, 200) != part for part in parts):
        raise SortbinError(f"The bin offers a file named {name!a}, which is not safe to write.")
    target = folder.joinpath(*parts)
    homes = [each / target.name for each in folder.glob(f"{PATCHES}/*")] if parts[0] == PATCHES else [target]
    if len(parts) > 1 and any(path.is_file() and path.stat().st_size == size for path in homes):
        return False
    content, count = fetch(), 1
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists() and not content.startswith(target.read_bytes()):
        while (older := target.with_stem(f"{target.stem}-older-{count}")).exists():
            count += 1
        write_bytes(older, target.read_bytes())
    write_bytes(target, content)
    return True
