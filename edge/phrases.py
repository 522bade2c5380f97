"""Sentences that can be put into another language long after they were made.

A language is one file in `languages/`. It maps each English sentence, and each word that is typed, to its own.
"""

import tomllib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("languages")

ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(path.stem for path in _FOLDER.glob("*.toml")))


class Phrase(str):
    """English text that remembers the pattern and the values that it was made from."""

    pattern: str
    values: tuple[object, ...]


Translations = dict[str, str]  # by language


class Recalled(str):
    """English text that was stored with its translations."""

    texts: Translations


def _(pattern: str, *values: object) -> str:
    """Like `pattern.format(*values)`. The pattern must be written out, so that a test can find it."""
    phrase = Phrase(pattern.format(*values))
    phrase.pattern, phrase.values = pattern, values
    return phrase


def joined(parts: list[str], between: str = " ") -> str:
    parts = [part for part in parts if part]
    return _(between.join("{}" for _part in parts), *parts)


def reason(error: BaseException) -> str:
    """Return an error's message, as a phrase if it is one."""
    return error.args[0] if error.args and isinstance(error.args[0], Phrase) else str(error)


@cache
def catalogue(language: str) -> dict[str, dict[str, str]]:
    if language not in LANGUAGES[1:]:  # a backup may name one that this release lacks
        return {"words": {}, "sentences": {}}
    return tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))


def in_language(text: str, language: str) -> str:
    if isinstance(text, Recalled):
        return text.texts.get(language, text)
    if not isinstance(text, Phrase):
        return text
    values = (reason(value) if isinstance(value, BaseException) else value for value in text.values)
    pattern = catalogue(language)["sentences"].get(text.pattern, text.pattern)
    return pattern.format(*(in_language(value, language) if isinstance(value, str) else value for value in values))


def translations(text: str) -> Translations:
    return {language: str(in_language(text, language)) for language in LANGUAGES}


def recalled(texts: Translations) -> Recalled:
    text = Recalled(texts.get(ENGLISH, ""))
    text.texts = texts
    return text
