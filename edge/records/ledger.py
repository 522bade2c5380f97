"""Lot records in SQLite. Each write is a lot's whole state in one transaction, so it can be repeated or lost."""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edge.errors import DamagedError, SortbinError, refuse_newer
from edge.phrases import _, recalled, translations
from edge.records.lot import Event, Lot

FORMAT = 1
INTERRUPTED = "interrupted"

_EVENTS_KEPT = 5000

_SCHEMA = f"""
BEGIN;
CREATE TABLE lots (
    number INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, model TEXT NOT NULL, started TEXT NOT NULL,
    seconds REAL NOT NULL, running INTEGER NOT NULL, unsorted INTEGER NOT NULL, faults TEXT NOT NULL,
    name TEXT NOT NULL);
CREATE TABLE counts (
    lot TEXT NOT NULL REFERENCES lots (key), class TEXT NOT NULL, outlet TEXT NOT NULL, objects INTEGER NOT NULL,
    PRIMARY KEY (lot, class, outlet)) WITHOUT ROWID;
CREATE TABLE events (number INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, texts TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_SAVE_LOT = """
INSERT INTO lots (key, model, started, seconds, running, unsorted, faults, name) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE SET
    seconds = excluded.seconds, running = excluded.running, unsorted = excluded.unsorted, faults = excluded.faults,
    name = excluded.name
"""


class Ledger:
    def __init__(self, state: Path) -> None:
        self.path = state / "lots.sqlite"

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._open() as (database, is_new):
            if is_new:
                database.executescript(_SCHEMA)
            yield database

    def save(self, lots: Iterable[Lot], events: Iterable[Event] = ()) -> None:
        with self.writing() as database:
            for lot in lots:
                facts = lot.key, lot.model, lot.started, lot.seconds, lot.running, lot.unsorted, json.dumps(lot.faults)
                database.execute(_SAVE_LOT, (*facts, lot.name))
                rows = [(lot.key, *key, count) for key, count in lot.counts.items()]
                database.executemany("INSERT OR REPLACE INTO counts VALUES (?, ?, ?, ?)", rows)
            for event in events:
                row = event.time, event.kind, json.dumps(translations(event.text))
                last = database.execute("INSERT INTO events (time, kind, texts) VALUES (?, ?, ?)", row).lastrowid
                database.execute("DELETE FROM events WHERE number <= ? - ?", (last, _EVENTS_KEPT))

    def events(self) -> list[Event]:
        if not self.path.exists():
            return []
        with self._open() as (database, is_new):
            rows = [] if is_new else database.execute("SELECT time, kind, texts FROM events ORDER BY number")
            return [Event(time, kind, recalled(json.loads(texts))) for time, kind, texts in rows]

    def set_aside(self) -> Path:
        """Move damaged records out of the way, so that new lots can be saved."""
        return self.path.rename(self.path.with_name(f"lots-damaged-{uuid.uuid4().hex[:6]}.sqlite"))

    def lots(self) -> list[Lot]:
        if not self.path.exists():
            return []
        with self._open() as (database, is_new):
            if is_new:
                return []
            database.execute("BEGIN")
            rows = database.execute(
                "SELECT model, key, number, started, seconds, running, unsorted, faults, name FROM lots ORDER BY number"
            )
            lots = {
                key: Lot(
                    model, key, number, started, seconds, bool(running), unsorted, tuple(json.loads(faults)), name=name
                )
                for model, key, number, started, seconds, running, unsorted, faults, name in rows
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
                refuse_newer(self.path, version, FORMAT)
                yield database, version == 0
        except sqlite3.Error as error:
            kind = DamagedError if type(error) is sqlite3.DatabaseError else SortbinError
            raise kind(_("Cannot use the lot records {}: {}. Check the disk.", self.path, error)) from None
