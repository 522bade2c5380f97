"""The console as terminals and people really drive it."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge import SortbinError
from edge.console.editor import Editor
from edge.typed import parse_number
from tests.bins import FEEDER, Bin


def lines_of(data):
    editor = Editor()
    return [line for byte in data if (line := editor.feed(byte)[1]) is not None]


@pytest.mark.parametrize("ending", [b"\r", b"\n", b"\r\n", b"\n\r", b"\r\0"])
def test_any_line_ending_ends_one_line(ending):
    assert lines_of(b"one" + ending + ending + b"two" + ending) == ["one", "", "two"]


@pytest.mark.parametrize(
    "typed", ["estañ\x7fdo", "estadx\bo", "junk\x15estado", "est\x1b[Aado", "est\x1b[3~\x1bOPado", "\x1bestado"]
)
def test_editing_keys(typed):
    assert lines_of(f"{typed}\r".encode()) == ["estado"]


@given(st.binary(max_size=600))
def test_no_bytes_make_the_echo_steer_a_terminal(data):
    editor = Editor()
    assert "".join(editor.feed(byte)[0] for byte in data).replace("\r\n", "").replace("\b", "").isprintable()


@pytest.mark.parametrize(
    ("text", "value"), [("2,5", 2.5), ("0,312", 0.312), ("-93.75", -93.75), ("12ms", 12), ("nan", None), ("1e9", None)]
)
def test_numbers(text, value):
    assert parse_number(text) == value


def test_a_number_that_could_be_two_is_refused():
    with pytest.raises(SortbinError, match="1500 or 1,5000"):
        parse_number("1,500")


def test_it_echoes_suggests_and_takes_any_case(tmp_path):
    sorter = Bin(tmp_path)
    assert sorter.type("  StAtUs ") == "  StAtUs \r\nStopped. Model: drawn.\r\n"
    assert "Did you mean 'calibrate'?" in sorter.type("calbrate")
    assert "Did you mean 'light'?" in sorter.type("calibrate ligth")
    sorter.type("echo off")
    assert sorter.type("status") == "Stopped. Model: drawn.\r\n"


def test_spanish_answers_spanish_and_can_be_kept(tmp_path):
    sorter = Bin(tmp_path)
    assert "Parada. Modelo: drawn." in sorter.type("ESTADO")
    assert "enseñar CLASE|nuevo|olvidar" in sorter.type("ayuda")
    assert "Parada" in sorter.type("alto")
    assert "Producto nuevo" in sorter.type("ensenar nuevo")
    assert "La consola habla español" in sorter.type("idioma español")
    assert "¿Quiso decir 'calibrar'?" in Bin(tmp_path).type("calibar")
    assert "El archivo del equipo rig.toml tiene un error: se esperaba un número" in sorter.type("fijar distance_mm -1")


def test_json_mode_gives_one_line_for_each_line(tmp_path):
    sorter = Bin(tmp_path)
    assert sorter.type("json on").endswith("Done.\r\n")
    assert json.loads(sorter.type("status"))["state"] == "stopped"
    assert "not known" in json.loads(sorter.type("nonsense"))["error"]
    assert "Cover all" in json.loads(sorter.type("calibrate light"))["ask"]
    assert json.loads(sorter.type("cancel")) == {"text": []}


def test_the_end_of_an_endless_line_is_no_command(tmp_path):
    sorter = Bin(tmp_path)
    assert "too long" in sorter.type("start" + " " * 5000 + "x" + "\b" * 190, 0.5)
    assert sorter.status.state == "stopped"


@pytest.mark.long
def test_a_pin_guards_changes_but_not_stop_and_a_file_resets_it(tmp_path):
    sorter = Bin(tmp_path)
    sorter.ask("start", "pin 2468")
    before = sorter.desk.now.index
    for line in (
        "send ripe reject",
        "set fps 60",
        "pin off",
        "lot new",
        "teach x",
        "sensitivity ripe 2",
        "start",
        "undo",
    ):
        assert "locked" in sorter.send(line)["error"]
    sorter.ask("classes", "sensitivity ripe", "lots", "language es", "language en", "stop")
    assert (sorter.desk.now.index, FEEDER in sorter.run(0.1).high) == (before, False)
    assert ["Wrong PIN" in sorter.send(f"unlock {n}")["error"] for n in range(1000, 1007)] == [True] * 5 + [False] * 2
    sorter.machine.clock.now_ns += 61 * 10**9
    sorter.ask("unlock 2468", "usual 40", "lock")
    (tmp_path / "sortbin" / "Reset-PIN.txt").touch()
    sorter.run(0.1).ask("usual 50", "pin 1111")
    assert "locked" in Bin(tmp_path).run(0.1).send("usual 60")["error"]


def test_silence_ends_a_step_and_locks_again(tmp_path):
    sorter = Bin(tmp_path)
    sorter.ask("pin 2468", "unlock 2468", "calibrate light")
    sorter.machine.clock.now_ns += 601 * 10**9
    sorter.session.tick()
    assert (sorter.service.is_attended, "locked" in sorter.send("start")["error"]) == (False, True)


@pytest.mark.parametrize("seed", range(3))
def test_noise_changes_nothing_while_sorting(tmp_path, seed, caplog):
    rng, sorter = random.Random(seed), Bin(tmp_path).start().run(0.3)
    before = sorter.desk.now.index
    for _ in range(150):
        sorter.session.hear(rng.choice([rng.randbytes(300), b"x" * 5000, b"\r\n" * 50, b"\x1b[" * 9, b"\3\xf0\x9f"]))
        if rng.random() < 0.1:
            sorter.session.close()
        sorter.run(0.005)
    assert (sorter.desk.now.index, sorter.status.state, sorter.status.troubles["late_shots"]) == (before, "sorting", 0)
    assert "failed" not in caplog.text


def test_no_words_after_a_command_crash_it(tmp_path, caplog):
    from edge.console.commands.table import COMMANDS

    rng, sorter = random.Random(0), Bin(tmp_path)
    words = ["ripe", "reject", "new", "use", "save", "delete", "all", "off", "default", "remove", "pins", "belt"]
    words += ["1", "-1", "0", "9", "1e99", "99999999999", "²", '""', "=", ".", "{}"]
    for name in sorted({*COMMANDS} - {"pin", "start", "shutdown", "doctor", "valve"}) * 12:
        sorter.type(" ".join([name, *rng.choices(words, k=rng.randrange(4))]))
        sorter.type("cancel")
    assert "failed" not in caplog.text
    assert Bin(tmp_path).desk.now.rig
