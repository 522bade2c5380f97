from pathlib import Path

import click

from edge.commands import options


@click.command("valves-off")
@options.rig
@options.state
@click.option("--sim", is_flag=True, help="The pins of 'run --sim' with the same --state.")
def valves_off(rig: Path | None, state: Path, sim: bool) -> None:
    """Close every valve and stop the feeder, after the sorter has ended."""
    from edge.errors import SortbinError
    from edge.records.lock import is_in_use
    from edge.rig import load_rig
    from edge.valves.link import last_setup, setup_for

    if state.is_dir() and is_in_use(state):
        raise SortbinError("The sorter is still running. Type stop on its console, or end it first.")
    if not (rig or state.is_dir()):
        raise SortbinError(f"There is no folder {state}. Give the bin's folder with --state, or give --rig.")
    setup = setup_for(load_rig(rig)) if rig else last_setup(state)
    if setup is None:  # the disk was full or read-only, so the slow way
        from edge.records.memory import Memory
        from edge.records.store import Store

        stored = Memory(Store(state), lambda rig: rig).now.rig
        setup = setup_for(stored) if stored else None
    if setup and sim:
        from edge.virtual.bank import bank_path, wired

        setup = wired(setup, bank_path(state))
    if setup:
        setup.open_pins()  # which drives every output low
    click.echo(
        "The valves are closed and the feeder is off." if setup else "There is no rig file, so no pin is in use."
    )
