"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches

from edge.phrases import _


class SortbinError(Exception):
    """Something a user can mend. The message names the cause and what to do."""


class DamagedError(SortbinError):
    """A stored file that can never be read again."""


def refuse_newer(what: object, version: int, known: int) -> None:
    """`what` names something stored, and `known` is the newest format of it that this release reads."""
    if version > known:
        raise SortbinError(
            _("{} has format {}, and this sortbin reads up to {}. Update sortbin.", what, version, known)
        )


def is_plain(text: str) -> bool:
    """Say whether it cannot steer a terminal. Persian and Indian scripts spell with the two joiners."""
    return text.replace("\N{ZWNJ}", "").replace("\N{ZWJ}", "").isprintable()


def printable(text: object) -> str:
    """Return text that cannot steer a terminal."""
    return "".join(letter if is_plain(letter) else ascii(letter)[1:-1] for letter in str(text))


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the choice nearest to a mistyped word, or else all of them."""
    choices = list(choices)
    nearest = get_close_matches(word.lower(), choices, n=1)
    return _("Did you mean '{}'?", nearest[0]) if nearest else _("Choose from: {}.", ", ".join(choices))
