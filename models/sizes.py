"""Diameters that were measured with callipers, from which the photos' scale is worked out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from edge.errors import SortbinError
from edge.photo_set import Photo, class_name
from edge.typed import folded, parse_number
from edge.vision.features import Measurer
from edge.vision.fixed import ONE
from edge.vision.patches import MIN_PATCH_PX
from models.photos import read_photo
from models.samples import Progress, Scale
from models.sightings import main_object
from models.tables import read_rows

_HEADING = re.compile("diam|size|tama|calibre")


@dataclass(frozen=True)
class Sizes:
    path: Path
    diameters_mm: dict[str, float]  # by a photo's name or the start of it, such as apple07 for apple07_3.jpg

    def of(self, photo: Photo) -> float | None:
        name = class_name(photo.path.name).casefold()
        ends = [match.start() for match in re.finditer(r"[\W_]|$", name)]
        return next((self.diameters_mm[name[:end]] for end in ends[::-1] if name[:end] in self.diameters_mm), None)

    def among(self, photos: Sequence[Photo]) -> list[Photo]:
        if known := [photo for photo in photos if self.of(photo)]:
            return known
        raise SortbinError(f"No name in {self.path} begins the name of a photo, such as {photos[0].path.name}.")


def _number(cell: str) -> float | None:
    return float(cell) if re.fullmatch(r"\d\.\d+[eE]\+\d\d", cell) else parse_number(cell.replace(" ", ""))


def _columns(path: Path, rows: list[list[str]]) -> list[tuple[str, ...]]:
    """Return the names and the diameters. Those are under such a heading, or else the only numbers beside a name."""
    columns = [column for column in zip_longest(*rows, fillvalue="") if any(column)]
    counts = [sum(_number(cell) is not None for cell in column) for column in columns]
    numeric = [column for column, count in zip(columns, counts, strict=True) if 2 * count > max(counts)]
    headed = [each for each in numeric if any(_HEADING.search(folded(cell)) for cell in each[:5] if not _number(cell))]
    sizes = headed or (numeric[-1:] if len(columns) == 2 else numeric)
    if len(sizes) != 1 or len(columns) < 2:
        raise SortbinError(f"{path} needs a column of names, and just one of numbers headed diameter_mm.")
    for after in columns[columns.index(sizes[0]) + 1 :][:1]:
        if all(cell.isdecimal() for cell in after if cell):
            raise SortbinError(
                f"In {path} a decimal comma seems to part two cells. Write a point, or head each column."
            )
    return [next(column for column in columns if column is not sizes[0]), sizes[0]]


def read_sizes(path: Path) -> Sizes:
    """Read rows of a name and a diameter. Above them there may be a title, and one row of headings."""
    found: dict[str, float] = {}
    has_headings = False
    for line, (name, cell) in enumerate(zip(*_columns(path, read_rows(path, "table of sizes")), strict=True), 1):
        number = _number(cell) if name else None
        if number is None and not ((name or cell) and (found or has_headings)):
            has_headings |= bool(name and cell)
            continue
        if number is None or number <= 0 or found.setdefault(class_name(name).casefold(), number) != number:
            raise SortbinError(
                f"Line {line} of {path} must be a new name and one diameter in millimetres, not {[name, cell]}."
            )
    if not found:
        raise SortbinError(f"{path} has no line with just a name and a diameter in millimetres.")
    return Sizes(path, found)


def fit_scale(sizes: Sizes, photos: Sequence[Photo], progress: Progress) -> tuple[Scale, float]:
    """Return the scale and offset that give these diameters, and the mean error that is left, in millimetres.

    A larger fruit is nearer to the camera, so it looks larger still, and no scale alone can fit.
    """
    measure, rows, wanted = Measurer(["diameter_mm"]), [], []
    for photo in progress(sizes.among(photos), "Measuring sizes"):
        picture = read_photo(photo.path)
        if len((patch := main_object(picture.pixels).cut(4 * MIN_PATCH_PX, picture.reduction)).box):
            diameter_px = measure(patch)[0, 0] / ONE
            rows.append((diameter_px, 500 * diameter_px / patch.radius_um[0]))  # as Scale.offset_mm acts
            wanted.append(sizes.of(photo))
    known, truth = np.array(rows).reshape(-1, 2), np.array(wanted, float)
    varied = len(set(wanted)) >= 5 and np.ptp(truth) > 0.1 * truth.mean()
    mm_per_px, offset_mm = (*np.linalg.lstsq(known[:, : 1 + varied], truth, rcond=None)[0].tolist(), 0.0)[:2]
    if not 0.001 <= mm_per_px <= 100 or abs(offset_mm) > 0.8 * truth.mean():
        raise SortbinError(f"The diameters in {sizes.path} do not go with the photos. Take all from one distance.")
    return Scale(round(mm_per_px, 5), round(offset_mm, 2)), float(np.abs(known @ (mm_per_px, offset_mm) - truth).mean())
