"""Lot records in SQLite. Each write is a lot's whole state in one transaction, so it can be repeated or lost."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edge.errors import SortbinError
from edge.records.lot import Lot

FORMAT = 1
INTERRUPTED = "interrupted"

_SCHEMA = f"""
BEGIN;
CREATE TABLE lots (
    number INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, model TEXT NOT NULL, started TEXT NOT NULL,
    seconds REAL NOT NULL, running INTEGER NOT NULL, unsorted INTEGER NOT NULL, faults TEXT NOT NULL);
CREATE TABLE counts (
    lot TEXT NOT NULL REFERENCES lots (key), class TEXT NOT NULL, outlet TEXT NOT NULL, objects INTEGER NOT NULL,
    PRIMARY KEY (lot, class, outlet)) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_SAVE_LOT = """
INSERT INTO lots (key, model, started, seconds, running, unsorted, faults) VALUES (?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE SET
    seconds = excluded.seconds, running = excluded.running, unsorted = excluded.unsorted, faults = excluded.faults
"""


class Ledger:
    def __init__(self, state: Path) -> None:
        self.path = state / "lots.sqlite"

    def save(self, lots: Iterable[Lot]) -> None:
        with self._open() as (database, is_new):
            if is_new:
                database.executescript(_SCHEMA)
            for lot in lots:
                facts = lot.key, lot.model, lot.started, lot.seconds, lot.running, lot.unsorted, json.dumps(lot.faults)
                database.execute(_SAVE_LOT, facts)
                rows = [(lot.key, *key, count) for key, count in lot.counts.items()]
                database.executemany("INSERT OR REPLACE INTO counts VALUES (?, ?, ?, ?)", rows)

    def lots(self) -> list[Lot]:
        if not self.path.exists():
            return []
        with self._open() as (database, is_new):
            if is_new:
                return []
            database.execute("BEGIN")
            rows = database.execute(
                "SELECT model, key, number, started, seconds, running, unsorted, faults FROM lots ORDER BY number"
            )
            lots = {
                key: Lot(model, key, number, started, seconds, bool(running), unsorted, tuple(json.loads(faults)))
                for model, key, number, started, seconds, running, unsorted, faults in rows
            }
            for key, name, outlet, count in database.execute("SELECT lot, class, outlet, objects FROM counts"):
                lots[key].counts[name, outlet] = count
            return list(lots.values())

    @contextmanager
    def _open(self) -> Iterator[tuple[sqlite3.Connection, bool]]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise SortbinError(f"The lot records {self.path} have the newer format {version}. Update sortbin.")
                yield database, version == 0
        except sqlite3.Error as error:
            raise SortbinError(f"Cannot use the lot records {self.path}: {error}. Check the disk.") from None
