"""Reading words as people type them: any letter case, with or without accents, and in any of our languages."""

import re
import unicodedata
from collections.abc import Iterable

from edge.errors import SortbinError, suggest
from edge.names import safe_name
from edge.phrases import ENGLISH, LANGUAGES, _, catalogue, recalled

_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+))(?:%|mm|ms|mb|us|s)?", re.ASCII | re.IGNORECASE)
_WORD = re.compile(r'["“”]([^"“”]*)["“”]|(\S+)')


def folded(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def word_in(language: str, word: str) -> str:
    return _words_in(language, word)[0]


def _words_in(language: str, word: str) -> list[str]:
    return catalogue(language)["words"].get(word, word).split("|")


def as_word(word: str) -> str:
    """Return a keyword such that a sentence shows it in its own language."""
    return recalled({language: word_in(language, word) for language in LANGUAGES})


def spellings(keywords: Iterable[str]) -> dict[str, str]:
    """Map each way to type some keywords to the English one."""
    return {folded(each): word for word in keywords for language in LANGUAGES for each in _words_in(language, word)}


def parse_number(text: str) -> float | None:
    """Read a decimal point or comma. 1,500 is refused, since half the world means 1500 by it."""
    if not (match := _NUMBER.fullmatch(text.replace("\N{MINUS SIGN}", "-"))):
        return None
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", match[1]):
        whole, fraction = match[1].split(",")
        raise SortbinError(_("{} could be two numbers. Type {} or {}.", text, whole + fraction, f"{match[1]}0"))
    return float(match[1].replace(",", "."))


class Words:
    """The words of a line, taken from the left. Each method raises SortbinError if the next will not do."""

    def __init__(self, line: str, language: str = ENGLISH) -> None:
        self.left = [quoted or plain for quoted, plain in _WORD.findall(unicodedata.normalize("NFC", line))]
        self.language = language

    def __bool__(self) -> bool:
        return bool(self.left)

    def keyword(self, *keywords: str) -> str:
        if keyword := self.maybe(*keywords):
            return keyword
        raise self._not_among([word_in(self.language, word) for word in keywords])

    def maybe(self, *keywords: str) -> str | None:
        if keyword := spellings(keywords).get(folded(self.left[0])) if self.left else None:
            del self.left[0]
        return keyword

    def choice(self, names: Iterable[str], *keywords: str) -> str:
        """Take one of some names, which may have spaces in them. `keywords` are only offered, in an error."""
        names = list(names)
        for count in range(len(self.left), 0, -1):
            typed = " ".join(self.left[:count])
            for name in sorted(names, key=lambda name: name != typed):
                if folded(name).split() == folded(typed).split():
                    del self.left[:count]
                    return name
        raise self._not_among([*names, *(word_in(self.language, word) for word in keywords)])

    def number(self, lowest: float, highest: float) -> float:
        value = parse_number(self.left[0]) if self.left else None
        if value is None or not lowest <= value <= highest:
            raise SortbinError(_("Give a number from {:g} to {:g}.", lowest, highest))
        del self.left[0]
        return value

    def whole_number(self, lowest: int, highest: int) -> int:
        if (value := self.number(lowest, highest)) % 1:
            raise SortbinError(_("Give a whole number."))
        return int(value)

    def rest(self) -> str:
        text, self.left = " ".join(self.left), []
        return text

    def name(self) -> str:
        return safe_name(self.rest())

    def end(self) -> None:
        if self.left:
            raise SortbinError(_("'{}' is too much. Type help.", self.rest()))

    def _not_among(self, choices: list[str]) -> SortbinError:
        if not self.left:
            return SortbinError(_("Add one of: {}.", ", ".join(choices)))
        return SortbinError(_("'{}' is not known. {}", self.left[0], suggest(self.left[0], choices)))
