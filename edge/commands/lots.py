from pathlib import Path

import click

from edge.commands import options
from edge.errors import SortbinError
from edge.records.lot import Lot


@click.command()
@options.state
@click.option("--csv", "sheet", type=options.PATH, metavar="FILE", help="Write a row for each class of each lot.")
@options.as_json
def lots(state: Path, sheet: Path | None, as_json: bool) -> None:
    """List the lots that a bin has sorted."""
    from edge.commands.output import print_json, print_table, say
    from edge.files import write_bytes
    from edge.records.ledger import INTERRUPTED, Ledger
    from edge.records.lock import is_in_use
    from edge.records.lot_sheet import classes_of, facts_of, sheet_of

    if not state.is_dir():
        raise SortbinError(f"There is no folder {state}. Give the bin's folder with --state.")
    records = Ledger(state).lots()
    for lot in () if is_in_use(state) else records:
        lot.running, lot.faults = False, lot.faults + (INTERRUPTED,) * lot.running
    if sheet:
        write_bytes(sheet, sheet_of(records))
    if as_json:
        print_json({"lots": [facts_of(lot) | {"classes": classes_of(lot)} for lot in records]})
    elif not records:
        say("No lots yet.")
    else:
        print_table(["lot", "name", "started", "model", "objects", "fed", "passed", "note"], map(_row, records))


def _row(lot: Lot) -> list[object]:
    fed, passed = (", ".join(f"{n} {s:.1%}" for n, s in lot.shares(only).items() if s) for only in (False, True))
    marks = [*lot.faults, *([f"{lot.unsorted} seen"] if lot.unsorted else [])]
    note = f"holds unsorted product ({', '.join(marks)})" if lot.holds_unsorted else "open" if lot.running else ""
    return [lot.number, lot.name, lot.started[:16].replace("T", " "), lot.model, lot.objects, fed, passed, note]
