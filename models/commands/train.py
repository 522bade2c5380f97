from pathlib import Path
from typing import Any

import click

from edge.commands import options
from edge.errors import SortbinError


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("-o", "--output", type=options.PATH, required=True, metavar="FILE", help="The .sortbin file to write.")
@click.option("--recipe", default="auto", metavar="NAME|FILE", help="One that 'sortbin recipes' lists, or a TOML file.")
@options.keep
@click.option("--group-by", metavar="REGEX", help="Photos whose names match alike are held out together.")
@options.mm_per_px
@click.option("--sizes", type=options.PATH, metavar="CSV", help="Names and diameters in mm, to work out the scale.")
@click.option("--budget-us", type=options.Between(0, min_open=True), help="The most that one object may cost here.")
@options.seed
@click.option(
    "--false-alarms", type=options.Share(), help="Of a surface: clear strips that may be flagged, such as 2%."
)
@options.line
@click.option("--compare", is_flag=True, help="Also fit the recipe's rivals, and print them as one table.")
@click.option("--test", type=options.PATH, metavar="DIR", help="With --compare, score each on these photos too.")
@options.roc
@options.as_json
def train(
    folder: Path,
    output: Path,
    compare: bool,
    test: Path | None,
    roc: Path | None,
    as_json: bool,
    prevalence: float | None,
    strips_per_hour: float | None,
    **choices: Any,
) -> None:
    """Learn from a folder of photos per class, and write a model."""
    from edge.commands.output import print_json, progress, say, warn
    from edge.files import check_writable
    from edge.inference.model_file import save
    from edge.photo_set import list_photos
    from models import training
    from models.commands.tables import print_report, print_rivals, report_keys, rival_row
    from models.evaluation import examiner
    from models.recipe import load_recipe
    from models.report import check_plot_path
    from models.surface.recipe import SurfaceRecipe
    from models.validation import Caution

    if test and not compare:
        raise SortbinError("--test goes with --compare. To score one model, use 'sortbin evaluate'.")
    check_writable(output)
    check_plot_path(roc)
    if isinstance(recipe := load_recipe(choices["recipe"]), SurfaceRecipe):
        from models.commands.surface import Traffic, train_surface

        traffic = Traffic(prevalence, strips_per_hour)
        train_surface(folder, output, recipe, training.Options(**choices), compare, test, roc, traffic, as_json)
        return
    if choices["false_alarms"] or prevalence or strips_per_hour:
        raise SortbinError("--false-alarms, --prevalence and --strips-per-hour are for surfaces. Add --recipe surface.")
    exam = list_photos(test) if test else None
    result = training.train(list_photos(folder), training.Options(**choices), progress, compare)
    chosen, model, course = result.chosen, result.chosen.classifier.model, result.course
    save(model, output)
    if roc:
        chosen.held_out.draw_roc(roc)
    examine = examiner(exam, course, progress) if exam else None
    rivals = [
        rival_row(name, seeds, list(map(examine, seeds)) if examine else []) for name, seeds in result.rivals.items()
    ]
    if seen := len({photo.fingerprint() for photo in exam or ()} & {*course.fingerprints.tolist()}):
        result.cautions.append(
            Caution("duplicates", f"{seen} photos of {test} were trained on, which flatters the test.")
        )
    for caution in result.cautions:
        warn(caution.message)
    if as_json:
        facts = {"model": str(output), "classifier": chosen.name, "us_per_object": round(chosen.us_per_object, 2)}
        more = {"features": chosen.classifier.feature_names, "comparison": rivals, "warnings": result.cautions}
        print_json({**facts, **report_keys(chosen.held_out), **more})
        return
    for each in result.candidates if len(result.candidates) > 1 else ():
        say(
            f"Tried {each.name}: {each.held_out.confusion.balanced_accuracy:.1%}, "
            f"{each.us_per_object:.1f} us an object."
        )
    if rivals:
        print_rivals(rivals)
    if course.size_error_mm is not None:
        scale = f"{course.scale.mm_per_px:g} mm a pixel, and {course.scale.offset_mm:+g} mm"
        say(f"Scale: {scale}. That gives the diameters to {course.size_error_mm:.1f} mm on average.")
    if len(used := chosen.classifier.feature_names) < len(course.samples.names) and len(used) <= 30:
        say(f"Features: {', '.join(used)}.")
    say(f"Wrote {output} ({chosen.name}). Kept: {', '.join(model.keep) or 'all classes, since there was no --keep'}.")
    print_report(chosen.held_out, f"photos, each held out in one of {model.held_out.folds} folds")
    say(f"Cost: {chosen.us_per_object:.1f} us to outline, measure and classify one object on this machine.")
