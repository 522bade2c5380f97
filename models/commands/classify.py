from pathlib import Path

import click

from edge.commands import options


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("photos", nargs=-1, required=True, metavar="PHOTO...")
@options.mm_per_px
@options.as_json
def classify(file: Path, photos: tuple[str, ...], mm_per_px: float | None, as_json: bool) -> None:
    """Find and label every object in some photos."""
    from edge import Grader
    from edge.commands.output import print_json, print_table, progress, warn
    from models.photos import read_photo

    grader, rows, empty = Grader(file, mm_per_px=mm_per_px), [], []
    for photo in progress(photos, "Grading"):
        picture = read_photo(Path(photo))
        grader.mm_per_px = picture.mm_per_px(mm_per_px or grader.model.mm_per_px)
        found = grader.grade(picture.pixels)
        rows += [(photo, picture.original_box(each.box), each.label, round(each.confidence, 4)) for each in found]
        empty += [] if found else [photo]
    for photo in empty:
        warn(f"No object was found in {photo}.")
    keys = ("photo", "box", "label", "confidence")
    if as_json:
        print_json({"objects": [dict(zip(keys, row, strict=True)) for row in rows]})
    else:
        print_table(keys, ((*row[:3], f"{row[3]:.0%}") for row in rows))
