from pathlib import Path

import click

from edge.commands import options


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("-o", "--output", type=options.PATH, required=True, metavar="CSV", help="The file to write.")
@click.option(
    "--feature", "asked", multiple=True, metavar="NAME", help="A family or a feature. Default: the everyday ones."
)
@click.option("--patch-px", type=click.IntRange(16, 128), default=48, help="Default: 48.")
@options.mm_per_px
def features(folder: Path, output: Path, asked: tuple[str, ...], patch_px: int, mm_per_px: float | None) -> None:
    """Write a row of features for each labelled object. One that was not found has empty cells."""
    from edge.commands.output import progress, say
    from edge.files import check_writable, write_bytes
    from edge.spreadsheet import as_csv
    from edge.vision.features import EVERYDAY
    from edge.vision.fixed import ONE
    from models.recipe import feature_names
    from models.samples import Scale, measure_photos
    from models.sets import sets_in

    check_writable(output)
    names, photos = (
        feature_names(asked or EVERYDAY, mm_per_px is not None),
        [each for part in sets_in(folder) for each in part],
    )
    samples = measure_photos(photos, {patch_px: names}, Scale(mm_per_px), 0, 0, progress)
    found = dict(zip(samples.source.tolist(), (samples.tables[patch_px].features / ONE).round(5).tolist(), strict=True))
    rows = (
        [str(photos[each.photo].path), each.place, each.label, *found.get(index, [""] * len(names))]
        for index, each in enumerate(samples.specimens)
    )
    write_bytes(output, as_csv([["photo", "object", "class", *names], *rows]))
    say(f"Wrote {output}: {len(samples.specimens)} objects, {len(names)} features.")
