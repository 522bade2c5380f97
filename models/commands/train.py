from pathlib import Path
from typing import Any

import click

from edge.commands import options


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("-o", "--output", type=options.PATH, required=True, metavar="FILE", help="The .sortbin file to write.")
@click.option("--recipe", default="auto", metavar="NAME|FILE", help="auto, mlp, svm-linear, svm-rbf, or a TOML file.")
@options.keep
@click.option("--group-by", metavar="REGEX", help="Photos whose names match alike are held out together.")
@options.mm_per_px
@click.option("--budget-us", type=options.Between(0, min_open=True), help="The most that one object may cost here.")
@options.seed
@options.as_json
def train(folder: Path, output: Path, as_json: bool, **choices: Any) -> None:
    """Learn from a folder of photos per class, and write a model."""
    from edge.commands.output import print_json, progress, say, warn
    from edge.commands.summaries import print_scores, score_keys
    from edge.files import check_writable
    from edge.inference.model_file import save
    from edge.photo_set import list_photos
    from models import training

    check_writable(output)
    result = training.train(list_photos(folder), training.Options(**choices), progress)
    chosen, model = result.chosen, result.chosen.classifier.model
    save(model, output)
    for caution in result.cautions:
        warn(caution.message)
    if as_json:
        facts = {"model": str(output), "classifier": chosen.name, "us_per_object": round(chosen.us_per_object, 2)}
        print_json({**facts, **score_keys(chosen.held_out), "warnings": result.cautions})
        return
    for each in result.candidates if len(result.candidates) > 1 else ():
        say(f"Tried {each.name}: {each.held_out.balanced_accuracy:.1%}, {each.us_per_object:.1f} us an object.")
    say(f"Wrote {output} ({chosen.name}). Kept: {', '.join(model.keep) or 'all classes, since there was no --keep'}.")
    print_scores(chosen.held_out, f"photos, each held out in one of {model.held_out.folds} folds")
    say(f"Cost: {chosen.us_per_object:.1f} us to outline, measure and classify one object on this machine.")
