"""A set of labelled photos, however people have laid it out."""

from dataclasses import replace
from pathlib import Path

from edge.errors import SortbinError
from edge.photo_set import Photo, class_name, list_photos, parts_of, pictures_in, pictures_under, visible
from models.labels import find_boxes
from models.tables import photos_in_table

_TABLES = (".csv", ".tsv")


def sets_in(place: Path) -> tuple[list[Photo], list[Photo]]:
    """Return the photos to learn from, and any to test on: `test`, or else `val`. With both, `val` is learned from."""
    if not (parts := parts_of(place)):
        return read_set(place), []
    both = [photo for part in parts[:-1] or parts for photo in read_set(part)], read_set(parts[-1]) if parts[1:] else []
    spelled = one_spelling([*both[0], *both[1]])
    return spelled[: len(both[0])], spelled[len(both[0]) :]


def exam_in(place: Path) -> list[Photo]:
    return read_set((parts_of(place) or [place])[-1])


def read_set(place: Path) -> list[Photo]:
    """Boxes stand over a table, and a table over the name of a plain folder. Class folders stand over a table."""
    is_table = place.suffix.lower() in _TABLES and place.is_file()
    if not (folder := place.parent if is_table else place).is_dir():
        return list_photos(folder)
    paths = pictures_under(folder)
    if not is_table and any((boxes := find_boxes(folder, paths)).values()):
        return one_spelling([Photo(path, boxes[path][0].label, boxes[path]) for path in paths if boxes.get(path)])
    has_classes = len({path.relative_to(folder).parts[:-1][:1] for path in paths} - {()}) > 1
    tables = (
        [place]
        if is_table
        else []
        if has_classes
        else [each for each in visible(folder) if each.suffix.lower() in _TABLES]
    )
    tables += (
        []
        if tables or has_classes
        else [
            each
            for each in [folder.with_name(f"{folder.resolve().name}.csv") if folder.name else folder]
            if each.is_file()
        ]
    )
    listed = {table: photos for table in tables if (photos := photos_in_table(table, paths))}
    if len(listed) > 1:
        raise SortbinError(
            f"Both {' and '.join(map(str, list(listed)[:2]))} name photos. Give the one that holds the classes."
        )
    if listed:
        return one_spelling(*listed.values())
    if is_table:
        raise SortbinError(f"{place} names none of the photos in or under {folder}. Put it beside them.")
    if paths and len(pictures_in(folder)) == len(paths):
        return [Photo(path, class_name(folder.resolve().name)) for path in paths]
    return one_spelling(list_photos(folder))


def one_spelling(photos: list[Photo]) -> list[Photo]:
    """Names that differ only in capitals or spaces are one class, spelt as it is first met."""
    spellings: dict[str, str] = {}

    def spelt(name: str) -> str:
        if not (name := " ".join(name.split())).isprintable():
            raise SortbinError(f"The class name {name!a} has letters that cannot be read. Rename it.")
        return spellings.setdefault(name.casefold(), name)

    return [
        replace(each, label=spelt(each.label), boxes=tuple(box._replace(label=spelt(box.label)) for box in each.boxes))
        for each in photos
    ]
