"""Lots as rows, for JSON and for a spreadsheet."""

from typing import Any

from edge.records.lot import PASSED, Lot
from edge.spreadsheet import as_csv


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


def sheet_of(records: list[Lot]) -> bytes:
    example = Lot("")
    example.counts["", PASSED] = 0
    keys = [*facts_of(example), *classes_of(example)[0]]
    rows = (
        facts_of(lot) | row | {"faults": " ".join(lot.faults)} for lot in records for row in classes_of(lot) or [{}]
    )
    return as_csv([keys, *(map(row.get, keys) for row in rows)])
