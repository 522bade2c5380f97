from pathlib import Path

import click

from edge.commands import options


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.mm_per_px
@options.as_json
def evaluate(file: Path, folder: Path, mm_per_px: float | None, as_json: bool) -> None:
    """Score a model on a folder of photos per class."""
    from edge.commands.output import print_json, progress, say, warn
    from edge.commands.summaries import print_scores, score_keys
    from edge.inference.model_file import load
    from edge.photo_set import list_photos
    from models import evaluation

    result = evaluation.evaluate(load(file), list_photos(folder), mm_per_px, progress)
    if result.seen_in_training:
        warn(f"The model was trained on {result.seen_in_training} of these photos, so this score flatters it.")
    if as_json:
        unknown_share = 0.0  # no stage of a model can say `unknown`
        cost = round(result.us_per_object, 1)
        print_json({**score_keys(result.confusion), "unknown_share": unknown_share, "us_per_object": cost})
        return
    print_scores(result.confusion, "photos")
    say(f"Cost: {result.us_per_object:.0f} us a photo, finding its background too, decoding aside.")
