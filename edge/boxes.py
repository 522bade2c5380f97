"""Boxes that people have drawn on photos, in the YOLO format."""

import math
from pathlib import Path

from edge.errors import SortbinError
from edge.files import read_text
from edge.photo_set import Box


def yolo_file(photo: Path) -> Path | None:
    """It lies beside the photo, or at the same place under `labels` as the photo has under `images`."""
    parts = list(photo.absolute().with_suffix(".txt").parts)
    places = [[*parts[:n], "labels", *parts[n + 1 :]] for n, part in enumerate(parts) if part.casefold() == "images"]
    return next(
        filter(
            Path.is_file,
            [photo.with_suffix(".txt"), photo.with_suffix(".TXT"), *(Path(*each) for each in places[::-1])],
        ),
        None,
    )


def read_yolo(path: Path) -> list[Box]:
    """Each line is a class's number and then a centre and a size, or else the corners of an outline."""
    boxes = []
    for number, line in enumerate(read_text(path, "label file", 16 << 20).splitlines(), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        try:
            label, values = str(int(float(words[0]))), [float(word.replace(",", ".")) for word in words[1:]]
        except (ValueError, OverflowError):
            label, values = "", []
        if len(values) in (4, 5):  # a fifth is a detector's confidence
            x, y, width, height = values[:4]
            edges = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        elif len(values) >= 6:
            edges = min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
        else:
            edges = (math.nan,) * 4
        if not (-0.5 <= edges[0] < edges[2] <= 1.5 and -0.5 <= edges[1] < edges[3] <= 1.5):
            raise SortbinError(
                f"Line {number} of {path} is not a YOLO box. Write a class's number, and then the centre's x and y, "
                "the width and the height, each from 0 to 1. If the file is only a note, move it away."
            )
        boxes.append(Box(label, edges))
    return boxes
