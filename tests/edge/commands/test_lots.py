import csv
import json
import sqlite3

from edge.records.ledger import Ledger
from edge.records.lot import PASSED, Lot


def test_lots_are_listed_and_exported_with_names_as_text(sortbin, tmp_path):
    lot = Lot("=cmd()", running=False, faults=("no-air",))
    lot.counts.update({("ripe", PASSED): 60, ("+pintón'--", PASSED): 20, ("green", "reject"): 20})
    Ledger(tmp_path).save([lot, Lot("empty")])
    assert "holds unsorted product (no-air)" in sortbin("lots", "--state", tmp_path, "--csv", tmp_path / "a.csv").stdout
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["lot"], row["model"], row["class"], row["share_fed"], row["share_passed"]) for row in rows] == [
        ("1", "'=cmd()", "'+pintón'--", "0.2", "0.25"),
        ("1", "'=cmd()", "green", "0.2", "0.0"),
        ("1", "'=cmd()", "ripe", "0.6", "0.75"),
        ("2", "empty", "", "", ""),
    ]
    assert [each["objects"] for each in json.loads(sortbin("lots", "--state", tmp_path, "--json").stdout)["lots"]] == [
        100,
        0,
    ]


def test_damaged_or_newer_records_are_named(refused, tmp_path):
    sqlite3.connect(tmp_path / "lots.sqlite").execute("PRAGMA user_version = 9")
    assert "has format 9" in refused("lots", "--state", tmp_path)
    (tmp_path / "lots.sqlite").write_text("rot" * 99)
    assert "not a database" in refused("lots", "--state", tmp_path)
