"""CSV for a spreadsheet to open."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@])")


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")  # the mark tells Excel that it is UTF-8


def _as_text(cell: object) -> object:
    """Keep a name from being taken for a formula, even where cells are split at semicolons or tabs."""
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
