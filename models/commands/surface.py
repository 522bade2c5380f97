"""What `train` and `evaluate` do with a surface."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge.commands.output import percent, print_json, print_table, progress, say, warn
from edge.commands.summaries import score_keys, surface_in_words
from edge.errors import SortbinError
from edge.inference.model_file import save
from edge.inference.surface_model import Inspector, SurfaceModel
from edge.photo_set import held_back, parts_of
from models.course import Options
from models.surface.boards import list_boards
from models.surface.detection import Detection
from models.surface.recipe import SurfaceRecipe
from models.surface.scoring import Scored
from models.surface.training import Candidate, SurfaceCourse

_PREVALENCE, _SPEED_MM_S, _STRIPS_PER_HOUR = 0.03, 1000, 10_000


@dataclass(frozen=True)
class Traffic:
    prevalence: float | None = None
    strips_per_hour: float | None = None

    def figures(self, detection: Detection, model: SurfaceModel) -> dict[str, Any]:
        usual = round(3600 * _SPEED_MM_S / (model.strip_px * model.mm_per_px)) if model.mm_per_px else _STRIPS_PER_HOUR
        found = detection.figures(self.prevalence or _PREVALENCE, self.strips_per_hour or usual)
        cost = {"us_per_object": round(detection.scored.busy_ns / 1000 / max(detection.scored.strips, 1), 1)}
        return score_keys(detection.report.confusion) | found | cost | {"per_class": detection.report.per_class}


def train_surface(
    folder: Path,
    output: Path,
    recipe: SurfaceRecipe,
    options: Options,
    compare: bool,
    test: Path | None,
    roc: Path | None,
    traffic: Traffic,
    as_json: bool,
) -> None:
    if options.sizes or options.budget_us:
        raise SortbinError("--sizes and --budget-us are for separate objects. Leave them out.")
    rivals, exam = recipe.rivals(compare), list_boards(test, options.keep) if test else []
    parts = parts_of(folder) or [folder]
    boards = [each for part in parts[:-1] or parts for each in list_boards(part, options.keep)]
    course = SurfaceCourse(boards, recipe, options, progress)
    chosen = course.best_of(recipe, options.seed)
    save(model := chosen.inspector.model, output)
    if roc:
        chosen.held_out.report.draw_roc(roc)

    def row_of(name: str, rival: Candidate) -> dict[str, Any]:
        own = rival.inspector.model
        held_out = traffic.figures(rival.held_out, own)
        tested = traffic.figures(Detection(own.classes, Scored().add(rival.inspector, exam)), own) if exam else {}
        row = {"name": name, "held_out": held_out["balanced_accuracy"], "us_per_object": held_out["us_per_object"]}
        row |= {key: (tested or held_out)[key] for key in ("sensitivity", "specificity", "auc", "equal_error_rate")}
        return row | ({"test": tested["balanced_accuracy"]} if tested else {})

    rows = [row_of(name, course.best_of(each, options.seed)) for name, each in rivals.items()]
    figures = traffic.figures(chosen.held_out, model)
    for caution in course.cautions:
        warn(caution.message)
    if as_json:
        facts = {"model": str(output), "classifier": chosen.name, "features": chosen.inspector.feature_names}
        print_json({**facts, **figures, "comparison": rows, "warnings": course.cautions})
        return
    if rows:
        shares = [
            key for key in ("held_out", "test", "sensitivity", "specificity", "equal_error_rate") if key in rows[0]
        ]
        cells = ([row["name"], *(percent(row[key]) for key in shares), _area(row["auc"])] for row in rows)
        print_table(["balanced accuracy", *(key.replace("_", " ") for key in shares), "AUC"], cells)
    say(f"Wrote {output} ({chosen.name}). {surface_in_words(model)}")
    _print_figures(figures, f"strips, each held out in one of {model.held_out.folds} folds")


def evaluate_surface(
    inspector: Inspector, folder: Path, mm_per_px: float | None, roc: Path | None, traffic: Traffic, as_json: bool
) -> None:
    model = inspector.model
    boards = list_boards(held_back(folder), (), model.classes)
    detection = Detection(model.classes, Scored().add(inspector, progress(boards, "Inspecting"), mm_per_px))
    if not detection.scored.true:
        raise SortbinError(f"Every photo in {folder} has capture stripes, or only slivers of boxes. Give others.")
    figures = traffic.figures(detection, model)
    if roc:
        detection.report.draw_roc(roc)
    if not any(board.has_defect for board in boards):
        warn(f"No photo in {folder} is labelled as a defect, so all were taken to be clear.")
    if seen := np.isin(np.array([each.photo.fingerprint() for each in boards], np.uint64), model.trained_on).sum():
        warn(f"The model was trained on {seen} of these photos, so this score flatters it.")
    if as_json:
        print_json({**figures, "unknown_share": 0.0})
    else:
        _print_figures(figures, "strips")


def _area(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _print_figures(figures: dict[str, Any], source: str) -> None:
    say(f"Balanced accuracy {figures['balanced_accuracy']:.1%} on {figures['objects']} {source}.")
    names = {
        "sensitivity": "sensitivity: defects caught",
        "specificity": "specificity: clear strips passed",
        "equal_error_rate": "equal error rate",
        "auc": "area under the ROC curve",
    }
    rows = [
        [names[key], *map(_area if key == "auc" else percent, (figures[key], *ends))]
        for key, ends in figures["intervals"].items()
    ]
    print_table(["", "figure", "95% from", "to"], rows)
    if trades := [f"{each['sensitivity']:.0%} at {each['false_alarms']:.1%}" for each in figures["caught_at"]]:
        say(f"Other thresholds would catch {', '.join(trades)} false alarms. Choose one with train --false-alarms.")
    if len(figures["caught_by_folder"]) > 1:
        say(f"Caught: {', '.join(f'{name} {share:.0%}' for name, share in figures['caught_by_folder'].items())}.")
    hour = figures["per_hour"]
    counts = {"true alarms": hour["true_alarms"], "false alarms": hour["false_alarms"], "misses": hour["missed"]}
    expected = ", ".join(f"{count:,.0f} {name}" for name, count in counts.items() if count is not None)
    say(f"At {hour['strips']:,.0f} strips an hour, {100 * hour['prevalence']:g}% with a defect, expect {expected}.")
    if boxes := figures["boxes"]:
        say(
            f"Boxes: {boxes['touched']:.1%} of {boxes['labelled']} touched, {boxes['area_flagged']:.1%} of the area "
            f"flagged, and {boxes['false_per_frame']:.2f} false ones a frame."
        )
    if figures["striped_frames"]:
        say(f"Discarded for capture stripes: {figures['striped_frames']} photos.")
    say(f"Cost: {figures['us_per_object']:.0f} us a strip, decoding aside.")
