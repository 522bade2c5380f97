from pathlib import Path

import click

from edge.commands import options
from edge.errors import SortbinError


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("photos", nargs=-1, required=True, metavar="PHOTO...")
@options.mm_per_px
@options.as_json
def classify(file: Path, photos: tuple[str, ...], mm_per_px: float | None, as_json: bool) -> None:
    """Find and label every object, or every defect of a surface, in some photos."""
    from edge import Grader
    from edge.commands.output import print_json, print_table, progress, warn
    from models.photos import read_board, read_photo

    grader, rows, warnings = Grader(file, mm_per_px=mm_per_px), [], []
    is_surface = grader.model.mode == "surface"
    for photo in progress(photos, "Grading"):
        picture, striped = (read_board if is_surface else read_photo)(Path(photo)), grader.striped_frames
        grader.mm_per_px = picture.mm_per_px(mm_per_px or grader.model.mm_per_px)
        try:
            found = grader.grade(picture.pixels)
        except SortbinError as error:
            raise SortbinError(f"Cannot grade {photo}. {error}") from None
        for each in found:
            shown = {"box": picture.original_box(each.box), "confidence": round(each.confidence, 4)}
            rows.append({"photo": photo} | each._asdict() | shown)
        if grader.striped_frames > striped:
            warnings.append(f"{photo} has black capture stripes, and was not inspected.")
        elif not found and not (is_surface and grader.saw_board):
            warnings.append(f"No {'board' if is_surface else 'object'} was found in {photo}.")
    for text in warnings:
        warn(text)
    if as_json:
        print_json({"objects": rows, **({"striped_frames": grader.striped_frames} if is_surface else {})})
    else:
        keys = ("photo", "box", "label", "confidence", *["kind"] * is_surface)
        print_table(keys, ([f"{row[key]:.0%}" if key == "confidence" else row[key] for key in keys] for row in rows))
