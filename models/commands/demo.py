import math
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.commands import options

if TYPE_CHECKING:
    from edge.virtual.boards import Marking
    from edge.virtual.live import LiveRig
    from edge.virtual.trial import Trial
    from edge.virtual.world import Simulation

_SLOW_MOTION_FPS = 30


@click.command()
@options.simulation
@click.option("--model", type=options.PATH, metavar="FILE", help="Use this model instead of training one.")
@click.option("--rig", type=options.PATH, metavar="FILE", help="What the sorter believes. Default: the reference rig.")
@options.keep
@click.option("--boards", is_flag=True, help="Inspect moving boards. A model of a surface implies it.")
@click.option("--seconds", type=options.Between(0.01, 86_400), default=10.0, help="How long to feed. Default: 10.")
@click.option("--real-time", is_flag=True, help="Run by the wall clock, with the real valve process (Linux).")
@options.video
@options.as_json
def demo(
    photos: Path | None,
    rate: float,
    seed: int,
    scene: Path | None,
    group_by: str | None,
    model: Path | None,
    rig: Path | None,
    keep: tuple[str, ...],
    boards: bool,
    seconds: float,
    real_time: bool,
    video: Path | None,
    as_json: bool,
) -> None:
    """Train, then sort on a virtual rig. It needs no hardware and no photos."""
    from edge.commands.output import note, progress
    from edge.errors import SortbinError
    from edge.inference.model_file import load
    from edge.rig import BOARD_REFERENCE, REFERENCE, load_rig
    from edge.video import recording
    from edge.virtual.film import belt_picture
    from edge.virtual.stepped import SteppedRig
    from edge.virtual.trial import run_trial
    from edge.wiring import with_feeder
    from models.demo import Wishes, stage_boards, stage_objects

    if real_time and (video or sys.platform != "linux"):
        raise SortbinError("--real-time needs Linux, and cannot write --video. Leave one out.")
    given = load(model) if model else None
    boards = boards or bool(given and given.model.mode == "surface")
    believed = with_feeder(load_rig(rig) if rig else BOARD_REFERENCE if boards else REFERENCE)
    with recording(video, _SLOW_MOTION_FPS) as film:
        note("Preparing a model and objects. The first run also compiles, for about a minute.")
        wishes = Wishes(photos, rate, seed, scene, group_by, believed, keep)
        classifier, keep, simulation = (stage_boards if boards else stage_objects)(given, wishes, progress)
        true_scene = simulation.scene
        bar = iter(progress(range(round(seconds * true_scene.camera.fps)), "Sorting"))

        def watch(sorter: Any, frame: Any) -> None:
            next(bar, None)
            if film and isinstance(machine, SteppedRig) and not machine.is_clear():
                film.add(belt_picture(machine.world, sorter, frame))

        machine = _live(simulation) if real_time else SteppedRig(simulation)
        with closing(machine):
            trial = run_trial(machine, classifier, keep, believed, seconds, watch)
        list(bar)
    _warn(trial)
    if trial.truth.marking:
        _report_marks(trial, trial.truth.marking, as_json)
    else:
        _report(trial, [outlet.name for outlet in true_scene.outlet], seconds, as_json)


def _live(simulation: "Simulation") -> "LiveRig":
    from edge.virtual.live import LiveRig

    return LiveRig().begin(simulation)


def _warn(trial: "Trial") -> None:
    from edge.commands.output import warn
    from edge.commands.summaries import warn_of
    from edge.service.faults import ADVICE

    warn_of(trial.troubles)
    if trial.fault:
        warn(f"A bin would have stopped. {ADVICE[trial.fault]}")


def _report_marks(trial: "Trial", marking: "Marking", as_json: bool) -> None:
    from edge.commands.output import print_json, say

    if not as_json:
        say(f"Simulated: {marking}")
        return
    caught, worst_mm = marking.caught / marking.defects if marking.defects else None, marking.worst_mm
    marks = asdict(marking) | {"worst_mm": round(worst_mm, 2) if math.isfinite(worst_mm) else None}
    shares = {"rejects_removed": caught, "good_lost": None, "fault": trial.fault or None}
    print_json({"simulated": True, "fed": marking.boards, **shares, "marking": marks, **asdict(trial.troubles)})


def _report(trial: "Trial", outlets: list[str], seconds: float, as_json: bool) -> None:
    from edge.commands.output import percent, print_json, print_table, say

    truth, troubles = trial.truth, trial.troubles
    removed, lost = truth.ejected_share(good=False), truth.ejected_share(good=True)
    hit = truth.marked_hit / truth.marked if truth.marked else None
    labels = sorted({label for label, _ in truth.bins})
    if as_json:
        bins = [
            {"outlet": name, "classes": {each: truth.bins[each, name] for each in labels}} for name in (None, *outlets)
        ]
        shares = {
            "rejects_removed": removed,
            "good_lost": lost,
            "marked_hit": hit,
            "strays": truth.strays,
            "touching": truth.touching,
            "air_s": round(truth.air_s, 4),
            "fault": trial.fault or None,
        }
        print_json({"simulated": True, "fed": truth.fed, **shares, **asdict(troubles), "bins": bins})
        return
    say(f"Simulated: {truth.fed} objects in {seconds:g} s, keeping {', '.join(sorted(truth.good)) or 'none'}.")
    rows = ([label, *(truth.bins[label, outlet] for outlet in (None, *outlets))] for label in labels)
    print_table(["truly", "good bin", *outlets], rows)
    say(f"Rejects removed: {percent(removed)}. Good lost: {percent(lost)}. Hit when aimed at: {percent(hit)}.")
    say(f"Late shots: {troubles.late_shots}. Dropped frames: {troubles.dropped_frames}.")
    say(
        f"Air: {1000 * truth.air_s / max(truth.marked, 1):.1f} ms a reject, or {truth.air_s / seconds:.2f} valves open."
    )
