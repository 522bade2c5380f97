"""The defects that were found on a surface, their pictures, and the operator's call on each."""

import shutil
import sqlite3
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

import cv2
import numpy as np

from edge.files import write_bytes
from edge.records.collection import SPARE_BYTES
from edge.records.ledger import Ledger
from edge.spreadsheet import as_csv

FOLDER = "defects"
REAL, FALSE = "real", "false"

_ROWS_KEPT, _PICTURES_KEPT = 100_000, 5000
_WAITING_ROWS, _WAITING_PICTURES = 20_000, 48

_TABLE = """
CREATE TABLE IF NOT EXISTS defects (
    number INTEGER PRIMARY KEY AUTOINCREMENT, lot TEXT NOT NULL, time TEXT NOT NULL, along_mm REAL NOT NULL,
    across_mm REAL NOT NULL, length_mm REAL NOT NULL, width_mm REAL NOT NULL, kind TEXT NOT NULL,
    confidence REAL NOT NULL, picture TEXT NOT NULL, call TEXT NOT NULL)
"""


@dataclass(frozen=True)
class Logged:
    number: int | None
    lot: str  # its key when it is saved, and its number when it is read
    time: str
    along_mm: float  # from the start of the lot
    across_mm: float  # from the first camera's centre
    length_mm: float
    width_mm: float
    kind: str
    confidence: float
    picture: str = ""  # a file's name
    call: str = ""  # REAL or FALSE


class DefectLog:
    """The frame loop calls `add`, and one other thread at a time the rest."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self.folder = ledger, ledger.path.with_name(FOLDER)
        self._rows: deque[Logged] = deque(maxlen=_WAITING_ROWS)
        self._pictures: deque[tuple[str, np.ndarray]] = deque()

    def add(self, defect: Logged, picture: np.ndarray | None) -> None:
        """If defects come faster than the disk takes pictures, the rows are kept without."""
        if picture is not None and len(self._pictures) < _WAITING_PICTURES:
            defect = replace(defect, picture=f"{uuid.uuid4().hex[:12]}.jpg")
            self._pictures.append((defect.picture, picture))
        self._rows.append(defect)

    def save(self) -> None:
        if not (rows := [self._rows[n] for n in range(len(self._rows))]):
            return
        with self._open() as database:
            for row in rows:
                last = database.execute(f"INSERT INTO defects VALUES (?{', ?' * 10})", astuple(row)).lastrowid or 0
            stale = last - _PICTURES_KEPT
            old = database.execute(
                "SELECT picture FROM defects WHERE number BETWEEN ? AND ?", (stale - len(rows), stale)
            )
            for (name,) in old.fetchall():
                if name:
                    (self.folder / Path(name).name).unlink(missing_ok=True)
            database.execute("DELETE FROM defects WHERE number <= ?", (last - _ROWS_KEPT,))
        for _ in rows:
            self._rows.popleft()
        self.folder.mkdir(exist_ok=True)
        for _ in range(len(self._pictures)):
            name, picture = self._pictures.popleft()
            if shutil.disk_usage(self.folder).free > SPARE_BYTES:
                write_bytes(self.folder / name, cv2.imencode(".jpg", picture)[1].tobytes())

    def latest(self, count: int = _ROWS_KEPT, up_to: int = 1 << 62) -> list[Logged]:
        if not self._ledger.path.exists():
            return []
        columns = ", ".join("lots.number" if each.name == "lot" else f"defects.{each.name}" for each in fields(Logged))
        query = f"SELECT {columns} FROM defects LEFT JOIN lots ON lot = key WHERE defects.number <= ? ORDER BY 1 DESC"
        with self._open() as database:
            return [Logged(*row) for row in database.execute(f"{query} LIMIT ?", (up_to, count))][::-1]

    def call(self, number: int, verdict: str) -> None:
        with self._open() as database:
            database.execute("UPDATE defects SET call = ? WHERE number = ?", (verdict, number))

    def pictures(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*.jpg") if not path.name.startswith("."))

    def as_csv(self) -> bytes | None:
        rows = self.latest()
        return as_csv([[each.name for each in fields(Logged)], *map(astuple, rows)]) if rows else None

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._ledger.writing() as database:
            database.execute(_TABLE)
            yield database
