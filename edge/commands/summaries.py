"""Scores and troubles in words."""

from dataclasses import asdict
from typing import Any

from edge.commands.output import print_table, say, warn
from edge.inference.confusion import Confusion
from edge.inference.sights import Discs
from edge.inference.surface_model import SurfaceModel
from edge.sorting.base import Troubles

_TROUBLES = {
    "late_shots": "Shots too late to fire: {}. Move the nozzles further from the camera, or slow the belt.",
    "cut_shots": "Shots cut short by a valve's max_on_ms or max_duty: {}.",
    "dropped_frames": "Frames dropped: {}.",
    "blind_gaps": "Gaps between frames in which objects could pass unseen: {}.",
    "unjudged": "Objects or strips passed unjudged, being cut by the side of the view or not followed: {}.",
    "unaimed": "Objects that could not be aimed at: {}. Check direction, and that the nozzles span the belt.",
    "clumps": "Clumps that could not be split, and went where unknown things go: {}. Spread the feed.",
    "shed_frames": "Frames in which splitting or judging was left out for want of time: {}. Feed less.",
    "striped_frames": "Frames discarded for black capture stripes: {}. Check the camera's cable.",
}


def score_keys(confusion: Confusion) -> dict[str, Any]:
    scores = {"accuracy": confusion.accuracy, "balanced_accuracy": confusion.balanced_accuracy}
    return {"objects": confusion.objects, **scores, "confusion": confusion.table}


def print_scores(confusion: Confusion, source: str) -> None:
    say(
        f"Balanced accuracy {confusion.balanced_accuracy:.1%} (plain accuracy {confusion.accuracy:.1%}) "
        f"on {confusion.objects} {source}."
    )
    table, recalls = confusion.table, confusion.recalls
    rows = [[name, *row.values(), f"{recalls[name]:.1%}"] for name, row in table.items()]
    print_table(["is / called", *next(iter(table.values())), "right"], rows)
    worst = [f"{true} -> {called} ({share:.1%})" for share, true, called in confusion.mistakes[:3]]
    say(f"Most confused: {', '.join(worst)}." if worst else "No class was confused with another.")


def surface_in_words(model: SurfaceModel) -> str:
    levels, first = model.levels, model.stages[0]
    belt = "no belt in view" if levels.belt is None else f"belt at {levels.belt:.0f}"
    aim = f"{100 * model.false_alarms:g}% false alarms" if model.false_alarms else "as many false alarms as misses"
    text = f"Strips of {model.strip_px} px; board at level {levels.board:.0f}, {belt}. Set for {aim}."
    if isinstance(first, Discs):
        return text + " Discs: light {0} px over {2}, dark {1} px over {3}.".format(*first.radii_px, *first.thresholds)
    return text


def warn_of(troubles: Troubles) -> None:
    for name, count in asdict(troubles).items():
        if count:
            warn(_TROUBLES[name].format(count))
