import csv
import io
from pathlib import Path
from typing import Any

import click

from edge.commands import options
from edge.errors import SortbinError
from edge.records.lot import PASSED, Lot


@click.command()
@options.state
@click.option("--csv", "sheet", type=options.PATH, metavar="FILE", help="Write a row for each class of each lot.")
@options.as_json
def lots(state: Path, sheet: Path | None, as_json: bool) -> None:
    """List the lots that a bin has sorted."""
    from edge.commands.output import print_json, print_table, say
    from edge.files import write_bytes
    from edge.records.ledger import Ledger

    if not state.is_dir():
        raise SortbinError(f"There is no folder {state}. Give the bin's folder with --state.")
    records = Ledger(state).lots()
    if sheet:
        write_bytes(sheet, _as_csv(records).encode("utf-8-sig"))  # the mark tells Excel that it is UTF-8
    if as_json:
        print_json({"lots": [_facts(lot) | {"classes": _classes(lot)} for lot in records]})
    elif not records:
        say("No lots yet.")
    else:
        print_table(["lot", "started", "model", "objects", "fed", "passed", "note"], map(_row, records))


def _facts(lot: Lot) -> dict[str, Any]:
    names = ("started", "seconds", "running", "model", "objects", "holds_unsorted", "unsorted", "faults")
    return {"lot": lot.number, **{name: getattr(lot, name) for name in names}}


def _classes(lot: Lot) -> list[dict[str, Any]]:
    fed, passed = lot.shares(passed_only=False), lot.shares(passed_only=True)
    return [
        {"class": name, "outlet": outlet or None, "count": count}
        | {"share_fed": round(fed[name], 5), "share_passed": round(passed[name], 5)}
        for (name, outlet), count in sorted(lot.counts.items())
    ]


def _row(lot: Lot) -> list[object]:
    fed, passed = (", ".join(f"{n} {s:.1%}" for n, s in lot.shares(only).items() if s) for only in (False, True))
    marks = [*lot.faults, *([f"{lot.unsorted} seen"] if lot.unsorted else [])]
    note = f"holds unsorted product ({', '.join(marks)})" if lot.holds_unsorted else "open" if lot.running else ""
    return [lot.number, lot.started[:16].replace("T", " "), lot.model, lot.objects, fed, passed, note]


def _as_csv(records: list[Lot]) -> str:
    example = Lot("")
    example.counts["", PASSED] = 0
    writer = csv.DictWriter(text := io.StringIO(), [*_facts(example), *_classes(example)[0]])
    writer.writeheader()
    for lot in records:
        for row in _classes(lot) or [{}]:
            cells = _facts(lot) | row | {"faults": " ".join(lot.faults)}
            writer.writerow({key: _as_text(cell) for key, cell in cells.items()})
    return text.getvalue()


def _as_text(cell: object) -> object:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
