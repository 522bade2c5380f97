import ast
import re
from string import Formatter

import pytest

from edge.console.commands.table import COMMANDS
from edge.phrases import LANGUAGES, _, catalogue, in_language
from edge.typed import folded, word_in
from tests.pictures import ROOT


def patterns():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "edge").rglob("*.py"))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    found = {
        call.args[0].value for call in calls if ast.unparse(call.func) == "_" and isinstance(call.args[0], ast.Constant)
    }
    return {pattern for pattern in found if re.search("[A-Za-z]", re.sub("{.*?}", "", pattern))}


def fields(pattern):
    return [part[1:] for part in Formatter().parse(pattern) if part[1] is not None]


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_sentence_is_translated_with_the_same_fields_and_none_is_left_over(language):
    sentences = catalogue(language)["sentences"]
    assert set(sentences) == patterns()
    assert [english for english, other in sentences.items() if fields(english) != fields(other)] == []
    assert len({folded(word_in(language, name)) for name in COMMANDS}) == len(COMMANDS)


def test_a_users_text_is_neither_translated_nor_formatted():
    assert in_language(_("{}. Model: {}.", _("Stopped"), "Stopped {0}"), "es") == "Parada. Modelo: Stopped {0}."
