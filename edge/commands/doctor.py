import sys
from pathlib import Path

import click

from edge.commands import options
from edge.errors import SortbinError


@click.command()
@options.rig
@options.state
@options.serial
@click.option("--model", type=options.PATH, metavar="FILE", help="Default: the bin's model, or one of drawn cherries.")
@click.option("--speed-mm-s", type=options.Between(10, 20_000), default=1500.0, help="Of the belt. Default: 1500.")
@click.option("--grams", type=options.Between(0.001, 10_000), default=1.5, help="Of one object. Default: 1.5.")
@click.option("--warm", is_flag=True, help="Only compile the kernels, so that the next start is quick.")
@options.as_json
def doctor(
    rig: Path | None,
    state: Path,
    serial: str | None,
    model: Path | None,
    speed_mm_s: float,
    grams: float,
    warm: bool,
    as_json: bool,
) -> None:
    """Check this board, and say how much it can sort. Stop the service first."""
    from edge.commands.output import print_json, say
    from edge.inference.model_file import load
    from edge.records.memory import Memory
    from edge.records.store import Store
    from edge.rig import REFERENCE, load_rig
    from edge.service import capacity
    from edge.virtual import DRAWN_MODEL

    if warm:
        capacity.warm_kernels()
        return
    if sys.platform != "linux":
        raise SortbinError("'doctor' checks a board, and needs Linux.")
    from edge.service.checks import Check, run_checks

    now = Memory(Store(state), lambda rig: rig).now
    geometry = load_rig(rig) if rig else now.rig
    classifier = now.model.classifier if now.model and not model else load(model or DRAWN_MODEL)
    checks, latency_ms = run_checks(geometry, serial)
    found = capacity.measure(classifier, geometry or REFERENCE, speed_mm_s, grams, latency_ms)
    if as_json:
        print_json({"checks": checks, **vars(found)})
        return
    for line in [*map(Check.in_words, checks), *found.in_words(geometry)]:
        say(line)
