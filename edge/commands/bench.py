from pathlib import Path

import click

from edge.commands import options


@click.command()
@click.argument("file", type=options.PATH, required=False)
@click.option("--frames", type=click.IntRange(10, 100_000), default=200, help="Of each kind. Default: 200.")
@options.as_json
def bench(file: Path | None, frames: int, as_json: bool) -> None:
    """Time a model on this machine, on simulated frames of 320x240 to 1456x1088 with 1 to 300 objects."""
    from edge.bench import CASES, time_case
    from edge.commands.output import print_json, print_table, progress, say
    from edge.inference.classifier import Classifier
    from edge.inference.model_file import load
    from edge.rig import BOARD_REFERENCE
    from edge.service.surface_capacity import measure_surface
    from edge.virtual import DRAWN_MODEL

    classifier = load(path := file or DRAWN_MODEL)
    if not isinstance(classifier, Classifier):
        capacity = measure_surface(classifier, BOARD_REFERENCE)
        print_json({"simulated": True, "surface": capacity}) if as_json else say(
            "\n".join(capacity.in_words(BOARD_REFERENCE))
        )
        return
    timings = [time_case(path, classifier, case, frames) for case in progress(CASES, "Timing")]
    if as_json:
        print_json({"simulated": True, "cases": timings})
        return
    say(f"{path.name} on simulated frames, 120 a second. Times are microseconds a frame.")
    rows = (
        [
            f"{e.width_px}x{e.height_px}",
            f"{e.objects:.0f}",
            f"{e.touching:.0%}",
            e.objects_per_s,
            e.loop_us,
            e.slowest_us,
            f"{e.core_share:.1%}",
            e.grade_us,
        ]
        for e in timings
    )
    print_table(["frame", "in view", "touching", "a second", "loop", "slowest", "busy", "Grader"], rows)
