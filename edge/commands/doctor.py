import sys
from dataclasses import asdict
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
    from edge.records.store import Store
    from edge.rig import REFERENCE, load_rig
    from edge.service import capacity
    from edge.virtual import DRAWN_MODEL

    if warm:
        capacity.warm_kernels()
        return
    if sys.platform != "linux":
        raise SortbinError("'doctor' checks a board, and needs Linux.")
    from edge.service.checks import run_checks

    store = Store(state)
    path = rig or store.rig_path
    geometry = load_rig(path) if path else None
    classifier = load(model or (store.model_path(store.index.model) if store.index.model else DRAWN_MODEL))
    checks, latency_ms = run_checks(geometry, serial)
    found = capacity.measure(classifier, geometry or REFERENCE, speed_mm_s, grams, latency_ms)
    if as_json:
        print_json({"checks": checks, **asdict(found)})
        return
    for check in checks:
        say(f"{'ok  ' if check.ok else 'FAIL'} {check.name}: {check.detail}")
    say(f"Timed on simulated frames: {found.us_per_frame:.0f} us a frame, and {found.us_per_object:.0f} us an object.")
    say(
        f"At {speed_mm_s:g} mm/s it can sort about {found.objects_per_s} objects a second, or {found.kg_per_hour} kg "
        f"an hour at {grams:g} g each. The limit is {found.limited_by}."
    )
    say(f"Put the nozzles at least {found.min_distance_mm} mm past the image centre; {found.best_distance_mm} is best.")
    for outlet in geometry.outlet if geometry else ():
        if outlet.distance_mm < found.min_distance_mm:
            say(f"FAIL outlet {outlet.name}: at {outlet.distance_mm:g} mm it is too near.")
