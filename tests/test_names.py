"""A class's or a lot's name stays text, wherever it goes. The pages' own tests see to HTML."""

import csv
import io
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.errors import is_plain
from edge.inference.model_file import save
from edge.names import folder_name
from edge.photo_set import Photo
from edge.spreadsheet import as_csv
from models.sets import one_spelling
from tests.bins import Bin
from tests.pictures import RIG_FILE

HOSTILE = "../../\x1b[2J", "=cmd|' /C calc'!A0", "ripe", "con"


@pytest.fixture
def hostile(classifier, tmp_path):
    save(replace(classifier.model, classes=HOSTILE), path := tmp_path / "m.sortbin")
    return path


def test_names_reach_the_ledger_the_terminal_and_the_stick_as_text(hostile, tmp_path, sortbin):
    sorter, name = Bin(tmp_path / "card", model=hostile), "=1+1'); DROP TABLE lots;--"
    sorter.ask("collect 5", f"lot new {name}", "start")
    for _ in range(8):
        sorter.run(0.25)
    (sorter.card / "stick").mkdir()
    shown = "".join(sorter.finish().type(line, 0.1) for line in ("status", "lots", "classes", "log", "usb"))
    shown += sortbin("inspect", hostile).output + sortbin("lots", "--state", sorter.state).output
    assert "\x1b" not in shown
    assert "../../\\x1b[2J" in shown
    assert (sorter.lots[0].name, set(sorter.lots[0].shares(False)) >= set(HOSTILE)) == (name, True)
    pulled = sorter.card / "stick" / "sortbin-pull"
    assert {each.name for each in (pulled / "patches").iterdir()} >= {"_._..__[2J", "_con", "ripe"}
    rows = list(csv.DictReader(io.StringIO((pulled / "lots.csv").read_text("utf-8-sig"))))
    assert "'=cmd|' /C calc'!A0" in [row["class"] for row in rows]
    assert rows[0]["name"].startswith("'=1+1")


def test_an_error_that_lists_classes_cannot_steer_the_terminal(hostile, tmp_path, refused):
    (rig := tmp_path / "rig.toml").write_text(RIG_FILE.read_text().replace("[camera]", 'classes = ["zzz"]\n[camera]'))
    assert "Choose from: ../../\\x1b[2J" in refused("push", hostile, tmp_path, "--rig", rig)


def test_a_model_whose_file_name_is_not_utf8_is_taken(model_path, tmp_path):
    (tmp_path / "sortbin").mkdir()
    (tmp_path / "sortbin" / os.fsdecode(b"caf\xe9.sortbin")).write_bytes(model_path.read_bytes())
    assert Bin(tmp_path, model=None).ask("status")["model"] == "caf\\udce9"


@given(st.text() | st.sampled_from(["", ".", "..", "NUL", "aux.txt", "com1 ", " a", "a/../b"]))
def test_any_name_makes_one_plain_folder(name):
    safe = folder_name(name)
    assert is_plain(safe)
    assert safe.strip(". ") == safe
    assert not set(safe) & set('<>:"/\\|?*')
    assert safe.partition(".")[0].casefold() not in ("", "nul", "aux", "com1")
    assert len(safe.encode()) < 256


def test_no_cell_is_a_formula_however_the_cells_are_parted():
    assert as_csv([["=1", " @x", "a;=1", "a-b", -2]]).decode("utf-8-sig") == "'=1,' @x,a;'=1,a-b,-2\r\n"


def test_a_name_may_be_spelt_with_a_joiner(tmp_path):
    name = "\u0646\u06cc\u0645\u200c\u0631\u0633"  # half-ripe, in Persian
    assert one_spelling([Photo(tmp_path, name)])[0].label == folder_name(name) == name
    assert name in Bin(tmp_path).type(f"lot new {name}").splitlines()[1]
