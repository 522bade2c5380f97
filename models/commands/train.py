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
@click.option("--report", type=options.PATH, metavar="HTML", help="Write a page that shows what it saw and got wrong.")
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
    report: Path | None,
    compare: bool,
    test: Path | None,
    roc: Path | None,
    as_json: bool,
    prevalence: float | None,
    strips_per_hour: float | None,
    **choices: Any,
) -> None:
    """Learn from labelled photos, such as a folder per class, and write a model."""
    from edge.files import check_writable
    from models.course import Options
    from models.recipe import load_recipe
    from models.report import check_plot_path
    from models.surface.recipe import SurfaceRecipe

    if test and not compare:
        raise SortbinError("--test goes with --compare. To score one model, use 'sortbin evaluate'.")
    if report and (report.suffix.lower() not in (".html", ".htm") or report.resolve() == output.resolve()):
        raise SortbinError(f"Cannot write the report {report}. Give it a name of its own that ends in .html.")
    for path in filter(None, (output, report)):
        check_writable(path)
    check_plot_path(roc)
    if isinstance(recipe := load_recipe(choices["recipe"]), SurfaceRecipe):
        from models.commands.surface import Traffic, train_surface

        if report:
            raise SortbinError("--report is for separate objects. For a surface, --roc draws the curve.")
        traffic = Traffic(prevalence, strips_per_hour)
        train_surface(folder, output, recipe, Options(**choices), compare, test, roc, traffic, as_json)
    elif choices["false_alarms"] or prevalence or strips_per_hour:
        raise SortbinError("--false-alarms, --prevalence and --strips-per-hour are for surfaces. Add --recipe surface.")
    else:
        from models.commands.objects import train_objects

        train_objects(folder, output, Options(**choices), compare, test, roc, report, as_json)
