"""A set of labelled photos, however people have laid it out."""

from dataclasses import replace
from pathlib import Path

from edge.errors import SortbinError, is_plain
from edge.inference.model import MAX_NAME
from edge.photo_set import Photo, class_name, is_part, list_photos, parts_of, pictures_in, pictures_under, visible
from models.labels import find_boxes
from models.tables import photos_in_table

_TABLES = (".csv", ".tsv")


def _parts(place: Path) -> tuple[list[Path], Path | None]:
    """Return the folders of a set, and its table if that is what was given."""
    table = place if place.suffix.lower() in _TABLES and place.is_file() else None
    folder = place.parent if table else place
    parts = parts_of(folder)
    return [part for part in parts if table and part.name == table.stem] or parts or [folder], table


def sets_in(place: Path) -> tuple[list[Photo], list[Photo]]:
    """Return the photos to learn from, and any to test on: `test`, or else `val`. With both, `val` is learned from."""
    parts, table = _parts(place)
    learned = [photo for part in parts[:-1] or parts for photo in _read(part, table)]
    spelled = one_spelling(learned + (_read(parts[-1], table) if parts[1:] else []))
    return spelled[: len(learned)], spelled[len(learned) :]


def exam_in(place: Path) -> list[Photo]:
    parts, table = _parts(place)
    return one_spelling(_read(parts[-1], table))


def read_set(place: Path) -> list[Photo]:
    return sets_in(place)[0]


def _read(folder: Path, table: Path | None) -> list[Photo]:
    """Boxes stand over a table, and a table over the folders."""
    if not folder.is_dir():
        return list_photos(folder)
    paths, loose = pictures_under(folder), pictures_in(folder)
    has_classes = len({path.relative_to(folder).parts[0] for path in paths if path.parent != folder}) > 1
    if any((boxes := {} if table else find_boxes(folder, paths)).values()):
        if has_classes and 2 * len(boxes) < len(paths):
            advice = "Give all of them boxes, or move those label files away to go by the folders."
            raise SortbinError(f"Only {len(boxes)} of the {len(paths)} photos in {folder} have boxes. {advice}")
        return [Photo(path, boxes[path][0].label, boxes[path]) for path in paths if boxes.get(path)]
    if listed := _listed(folder, paths, table, has_classes):
        return listed
    if boxes and not has_classes:
        raise SortbinError(f"The label files in {folder} hold no boxes. Export them again, or move them away.")
    if loose and len(loose) < len(paths) and not has_classes:
        raise SortbinError(f"{folder} has photos both in a class folder and outside it. Give each class a folder.")
    if loose and len(loose) == len(paths):
        if is_part(folder) and len(parts_of(folder.resolve().parent)) > 1:
            raise SortbinError(f"The photos in {folder} have no labels. Put them in a folder for each class.")
        return [Photo(path, class_name(folder.resolve().name)) for path in paths]
    return list_photos(folder)


def _listed(folder: Path, paths: list[Path], table: Path | None, has_classes: bool) -> list[Photo]:
    """Beside class folders, a table may be one of sizes. It counts only if it has a column headed as the class."""
    own = [each for each in visible(folder) if each.suffix.lower() in _TABLES]
    above = [each for each in visible(folder / "..") if each.suffix.lower() in _TABLES] if is_part(folder) else []
    above = [each for each in above if each.stem == folder.name or not is_part(each.with_suffix(""))]
    listed, inside = {}, {path.resolve(): path for path in paths}
    for each in [table] if table else own or above:
        every = paths if each in own or each.stem == folder.name else pictures_under(each.parent)
        photos = photos_in_table(each, every, must_be_headed=has_classes and not table)
        if photos := [Photo(inside[p.path.resolve()], p.label) for p in photos if p.path.resolve() in inside]:
            listed[each] = photos
    if len(listed) > 1:
        raise SortbinError(
            f"Both {' and '.join(map(str, list(listed)[:2]))} name photos. Give the one with the classes."
        )
    if not listed and (table or (own and not has_classes)):
        raise SortbinError(f"{table or own[0]} names none of the photos in {folder}. Mend it, or move it away.")
    return next(iter(listed.values()), [])


def one_spelling(photos: list[Photo]) -> list[Photo]:
    """Names that differ only in capitals or spaces are one class, spelt as it is first met."""
    spellings: dict[str, str] = {}

    def spelt(name: str) -> str:
        if not ((name := " ".join(name.split())) and is_plain(name)):
            raise SortbinError(f"The class name {name!a} has letters that cannot be read. Rename it.")
        if len(name) > MAX_NAME:
            raise SortbinError(f"The class name '{name[:40]}...' is over {MAX_NAME} letters. Shorten it.")
        return spellings.setdefault(name.casefold(), name)

    return [
        replace(each, label=spelt(each.label), boxes=tuple(box._replace(label=spelt(box.label)) for box in each.boxes))
        for each in photos
    ]
