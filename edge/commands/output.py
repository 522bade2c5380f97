"""What commands print. Results go to standard output; progress and warnings to standard error."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import msgspec
from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

from edge.errors import printable

Item = TypeVar("Item")


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)  # users' names stay text


def say(text: str) -> None:
    _console().print(printable(text), soft_wrap=True)


def note(text: str) -> None:
    """Tell someone who is waiting at a terminal."""
    if (console := _console(stderr=True)).is_terminal:
        console.print(text, style="dim")


def warn(text: str) -> None:
    _console(stderr=True).print(f"Warning: {printable(text)}", style="yellow", soft_wrap=True)


def print_json(document: Any) -> None:
    print(json.dumps(msgspec.to_builtins(document, enc_hook="".join)))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table, console = Table(box=box.SIMPLE_HEAD), _console()
    for index, heading in enumerate(headings):
        table.add_column(printable(heading), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)


def progress(work: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    console = _console(stderr=True)
    return track(work, description, total, console=console, transient=True) if console.is_terminal else work


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
