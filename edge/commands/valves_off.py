from pathlib import Path

import click

from edge.commands import options


@click.command("valves-off")
@options.rig
@options.state
@click.option("--sim", is_flag=True, help="The pins of 'run --sim' with the same --state.")
def valves_off(rig: Path | None, state: Path, sim: bool) -> None:
    """Close every valve and stop the feeder, after the sorter has ended."""
    from edge.records.store import Store
    from edge.rig import REFERENCE, load_rig, with_feeder
    from edge.valves.link import setup_for

    path = rig or Store(state).rig_path
    if sim:
        from edge.virtual.wire import bank_path, wired

        wired(setup_for(with_feeder(load_rig(path) if path else REFERENCE)), bank_path(state)).open_pins()
    elif path:
        setup_for(load_rig(path)).open_pins()  # which drives every output low
    click.echo(
        "The valves are closed and the feeder is off." if path or sim else "There is no rig file, so no pin is in use."
    )
