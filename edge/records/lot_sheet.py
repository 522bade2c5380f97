"""Lots as rows, for JSON and for a spreadsheet."""

import csv
import io
from typing import Any

from edge.records.lot import PASSED, Lot


def facts_of(lot: Lot) -> dict[str, Any]:
    names = ("name", "started", "seconds", "running", "model", "objects", "holds_unsorted", "unsorted", "faults")
    return {"lot": lot.number, **{name: getattr(lot, name) for name in names}}


def classes_of(lot: Lot) -> list[dict[str, Any]]:
    fed, passed = lot.shares(passed_only=False), lot.shares(passed_only=True)
    return [
        {"class": name, "outlet": outlet or None, "count": count}
        | {"share_fed": round(fed[name], 5), "share_passed": round(passed[name], 5)}
        for (name, outlet), count in sorted(lot.counts.items())
    ]


def as_csv(records: list[Lot]) -> bytes:
    example = Lot("")
    example.counts["", PASSED] = 0
    writer = csv.DictWriter(text := io.StringIO(), [*facts_of(example), *classes_of(example)[0]])
    writer.writeheader()
    for lot in records:
        for row in classes_of(lot) or [{}]:
            cells = facts_of(lot) | row | {"faults": " ".join(lot.faults)}
            writer.writerow({key: as_text(cell) for key, cell in cells.items()})
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that it is UTF-8


def as_text(cell: object) -> object:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
