from pathlib import Path
from typing import Any

import click

from edge.commands import options
from edge.errors import SortbinError


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.mm_per_px
@click.option("--views", type=click.IntRange(1, 16), default=1, help="Judge this many photos of one object as one.")
@click.option("--group-by", metavar="REGEX", help="Photos whose names match alike show one object.")
@click.option("--fuse", type=click.Choice(["mean", "worst"]), help="Default: as the model's recipe says.")
@click.option("--sizes", type=options.PATH, metavar="CSV", help="Names and diameters in mm, to check against.")
@options.line
@options.roc
@options.as_json
def evaluate(
    file: Path,
    folder: Path,
    mm_per_px: float | None,
    views: int,
    group_by: str | None,
    fuse: Any,
    sizes: Path | None,
    prevalence: float | None,
    strips_per_hour: float | None,
    roc: Path | None,
    as_json: bool,
) -> None:
    """Score a model on labelled photos."""
    import numpy as np

    from edge.commands.output import print_json, progress, say, warn
    from edge.inference.model_file import load
    from edge.inference.surface_model import Inspector
    from edge.photo_set import group_names
    from models import evaluation
    from models.commands.figures import print_report, report_keys
    from models.report import check_plot_path
    from models.sets import exam_in
    from models.sizes import read_sizes

    if (views > 1) != bool(group_by) or (fuse and views == 1):
        raise SortbinError('--views, --group-by and --fuse go together. Try --views 3 --group-by "^[^_]+".')
    check_plot_path(roc)
    if isinstance(classifier := load(file), Inspector):
        from models.commands.surface import Traffic, evaluate_surface

        if views > 1 or sizes:
            raise SortbinError(f"--views and --sizes are for separate objects, and {file} is a model of a surface.")
        evaluate_surface(classifier, folder, mm_per_px, roc, Traffic(prevalence, strips_per_hour), as_json)
        return
    if prevalence or strips_per_hour:
        raise SortbinError(f"--prevalence and --strips-per-hour are for surfaces, and {file} is a model of objects.")
    photos, measured = exam_in(folder), read_sizes(sizes) if sizes else None
    model = classifier.model
    if measured and not (measured.among(photos) and (mm_per_px or model.mm_per_px)):
        raise SortbinError("The model has no scale. Give --mm-per-px, or train it with --sizes.")
    badness = model.badness(fuse or model.fuse, np.isin(model.labels, model.keep or model.classes, invert=True))
    if fuse == "worst" and not badness.any():
        raise SortbinError("The model does not say which class is worse. Train it with --keep, or with grades.")
    if group_by:
        group_names(photos, group_by)
    result = evaluation.evaluate(classifier, photos, mm_per_px, progress)
    report = evaluation.fused(result.report, result.objects, group_by, views, badness) if group_by else result.report
    truth_mm = np.array([measured and measured.of(photo) for photo in result.objects], float)
    error_mm = float(np.nanmean(np.abs(result.diameters_mm - truth_mm))) if measured else None
    if roc:
        report.draw_roc(roc)
    if unscored := [name for name in model.classes[len(model.learned) :] if name not in report.per_class]:
        warn(f"No folder is named {', '.join(unscored)}, so the rules that give that are left out of this score.")
    if len(model.classes) == 1 and not (report.true == 0).any():
        warn(f"No folder is named '{model.classes[0]}', so all of these were taken to be rejects.")
    if result.seen_in_training:
        warn(f"The model was trained on {result.seen_in_training} of these photos, so this score flatters it.")
    if as_json:
        more = {"us_per_object": round(result.us_per_object, 1), "diameter_error_mm": error_mm}
        print_json({**report_keys(report), "unknown_share": result.unknown_share, **more})
        return
    print_report(report, f"sets of {views} views, by their {fuse or model.fuse}" if group_by else "objects")
    if model.labels != model.classes:
        say(f"Called unknown, and so ejected: {result.unknown_share:.1%}.")
    if error_mm is not None:
        say(f"Diameter: {error_mm:.1f} mm from the measured one, on average.")
    say(f"Cost: {result.us_per_object:.0f} us an object, finding its background too, decoding aside.")
