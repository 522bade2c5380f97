"""What a command can say and ask.

A command is a generator. It yields a sentence to say it, Facts for scripts, a Prompt to invite a line, LISTEN to be
sent that line or None a moment later, and WAIT to let a moment pass. So `stop` is heard in the middle of any command.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeAlias, TypeVar

from edge.errors import SortbinError
from edge.phrases import _, joined, reason
from edge.typed import Words

Result = TypeVar("Result")


class Pause(Enum):
    WAIT = auto()
    LISTEN = auto()


WAIT, LISTEN = Pause.WAIT, Pause.LISTEN


@dataclass(frozen=True)
class Prompt:
    text: str


@dataclass(frozen=True)
class Facts:
    keys: dict[str, Any]


@dataclass(frozen=True)
class Live:
    """A figure that is written over the last one."""

    text: str


Talk: TypeAlias = Generator[str | Prompt | Facts | Live | Pause, Words | None, Result]


def ask(question: str, read: Callable[[Words], Result]) -> Talk[Result]:
    """Ask until `read` takes a whole answer without raising SortbinError."""
    yield Prompt(question)
    while True:
        if (words := (yield LISTEN)) is not None:
            try:
                answer = read(words)
                words.end()
                return answer
            except SortbinError as error:
                yield Prompt(joined([reason(error), _("Or type cancel.")]))


def when_ready(instruction: str) -> Talk[None]:
    """Some phone terminals cannot send an empty line, so ok does too."""
    yield from ask(joined([instruction, _("Then press Enter.")]), lambda words: words and words.keyword("ok", "yes"))


def agrees(question: str) -> Talk[bool]:
    answer = yield from ask(joined([question, _("Type yes or no.")]), lambda words: words.keyword("yes", "no"))
    return answer == "yes"
