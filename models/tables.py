"""CSV files, as spreadsheets save them."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from edge.errors import SortbinError
from edge.files import read_text
from edge.photo_set import SUFFIXES, Photo, class_name
from edge.typed import folded

_HEADINGS = ("class", "label", "clase", "etiqueta", "category", "categoria", "grade", "species", "type")


def read_rows(path: Path, what: str) -> list[list[str]]:
    """Cells are parted by whichever of tab, semicolon and comma is in the most lines."""
    text = read_text(path, what, 64 << 20)
    delimiter = max("\t;,", key=lambda each: sum(each in line for line in text.splitlines()))
    try:
        lines = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in lines]
    except csv.Error:
        raise SortbinError(f"{path} is not a CSV file in UTF-8. Save it again as one.") from None


def photos_in_table(path: Path, photos: Sequence[Path], must_be_headed: bool = False) -> list[Photo]:
    """Return the photos that a table gives a class, in their own order; or none, if it names no photo."""
    rows, by_ending = read_rows(path, "table of classes"), defaultdict(list)
    for photo in photos:
        parts = tuple(class_name(part).casefold() for part in photo.resolve().parts)
        for ending in {
            (*parts[-n:-1], last) for n in range(1, len(parts)) for last in (parts[-1], Path(parts[-1]).stem)
        }:
            by_ending[ending].append(photo)

    def named(cell: str) -> list[Path]:
        parts = tuple(part for part in PureWindowsPath(class_name(cell).casefold()).parts if part != "..")
        return next((by_ending[parts[n:]] for n in range(len(parts)) if parts[n:] in by_ending), [])

    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    hits = [[(1 + ("." in row[n])) * bool(named(row[n])) for row in rows] for n in range(width)]
    if not any(map(any, hits)):
        return []
    files = max(range(width), key=lambda n: sum(hits[n]))
    first = next(n for n, row in enumerate(rows) if hits[files][n] or row[files].casefold().endswith(SUFFIXES))
    if must_be_headed and not any(folded(cell) in _HEADINGS for row in rows[:first] for cell in row):
        return []
    classes, found = _class_column(path, rows, first, files), dict[Path, str]()
    for line, row in enumerate(rows[first:], first + 1):
        if not any(row) or row in rows[:first]:
            continue
        matches, label = named(row[files]), class_name(row[classes])
        if len(matches) != 1:
            what = "several photos" if matches else "no photo here"
            raise SortbinError(f"Line {line} of {path} names {row[files]!r}, which is {what}. Mend it.")
        if not label or found.setdefault(matches[0], label).casefold() != label.casefold():
            raise SortbinError(
                f"Line {line} of {path} gives {row[files]} {'a second' if label else 'no'} class. Mend it."
            )
    return [Photo(photo, found[photo]) for photo in photos if photo in found]


def _class_column(path: Path, rows: list[list[str]], first: int, files: int) -> int:
    others = [n for n in range(len(rows[0])) if n != files and any(row[n] for row in rows[first:])]
    headed = [n for name in _HEADINGS for n in others if any(folded(row[n]) == name for row in rows[:first])]
    if not headed and len(others) != 1:
        raise SortbinError(f"Which column of {path} holds the class? Head it 'class'.")
    return (headed or others)[0]
