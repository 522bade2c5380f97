import json

import numpy as np
import pytest
from msgspec.structs import replace

from edge.inference import confidence
from edge.inference.model import Examples
from edge.inference.model_file import save
from edge.records.backup import pack_backup
from edge.records.inbox import BACKUP_SUFFIX, push
from edge.records.index import Calibration
from edge.records.memory import Memory
from edge.records.store import Store
from edge.virtual.scene import Mishap
from edge.wiring import safely_wired
from tests.bins import FEEDER, RIG_TEXT, Bin


def test_status_gives_rates_shares_and_time_to_spare(tmp_path):
    status = Bin(tmp_path).start().run(3).ask("status")
    assert status["rates"]["objects_per_s"] == pytest.approx(100, rel=0.25)
    assert status["rates"]["frames_per_s"] == pytest.approx(120, rel=0.05)
    assert 5 < status["rates"]["spare_ms"] < 100
    assert status["shares"]["ripe"] == pytest.approx(1 - status["ejected_share"]) == pytest.approx(0.8, abs=0.08)


def test_lots_are_named_and_dated_by_the_clock_that_was_typed(tmp_path):
    sorter = Bin(tmp_path)
    assert "year first" in sorter.send("clock 03/04/2031 10:00")["error"]
    sorter.ask("clock 2031-03-25 14:30", "lot new Finca Doña Ana", "start")
    sorter.run(1).ask("lot new 7")
    lots = sorter.run(1).finish().run(0.5).ask("lots")["lots"]
    assert [(lot["name"], lot["started"][:15]) for lot in lots] == [
        (n, "2031-03-25T14:3") for n in ("Finca Doña Ana", "7")
    ]
    assert sum(lot["objects"] for lot in lots) == sorter.machine.truth().fed


def test_send_overrides_the_model_and_the_rig_file(tmp_path):
    sorter = Bin(tmp_path, rig=RIG_TEXT.replace('name = "reject"', 'name = "reject"\nclasses = ["unripe"]'))
    sorter.ask("send UNRIPE pass", "send overripe to reject")
    sorter.sort(3)
    assert {label for (label, outlet), n in sorter.machine.truth().bins.items() if outlet and n > 2} == {"overripe"}
    assert sorter.ask("send unripe default")["outlets"]["unripe"] == "reject"
    assert "nothing is ejected" in sorter.ask("send unripe pass", "send overripe pass", "status")["warnings"][0]


def hesitant(model):
    """Drawn fruit is too easy for five steps of sensitivity to tell, so flatten every score."""
    flatter, held_out = confidence.Calibration(0.25), model.held_out
    stages = (*model.stages, flatter)
    examples = Examples.of(model.examples.labels, model.examples.patches(model.patch_px), stages)
    scores = flatter.build(len(model.classes))[0](held_out.scores)
    return replace(model, stages=stages, examples=examples, held_out=replace(held_out, scores=scores))


def test_sensitivity_trades_as_it_says(tmp_path, classifier):
    save(hesitant(classifier.model), path := tmp_path / "hesitant.sortbin")
    sorter = Bin(tmp_path / "bin", model=path)
    trades = sorter.ask("sensitivity ripe")["trades"]
    lost, missed = ([trade[key] for trade in trades] for key in ("good_lost", "rejects_missed"))
    assert (lost, missed) == (sorted(lost, reverse=True), sorted(missed))
    assert lost[0] > lost[-1]
    sorter.ask("usual 100")
    forecasts = {steps: sorter.ask(f"sensitivity ripe {steps}")["good_lost"] for steps in np.arange(-5, 0, 0.125)}
    steps = min(forecasts, key=lambda each: abs(forecasts[each] - 0.5))
    sorter.ask(f"sensitivity ripe {steps}")
    assert 0.2 < forecasts[steps] < 0.8
    assert forecasts[steps + 0.25] < sorter.sort(2)[1] < forecasts[steps - 0.25]


def test_profiles_and_models(tmp_path, classifier):
    sorter = Bin(tmp_path)
    sorter.ask("send overripe pass", "profile save Café")
    save(replace(classifier.model, recipe="other"), tmp_path / "sortbin" / "next.sortbin")
    sorter.run(0.1).ask("send overripe default")
    assert [(each["name"], each["in_use"]) for each in sorter.ask("models")["models"]] == [
        ("drawn", False),
        ("next", True),
    ]
    assert sorter.ask("profile use cafe", "classes")["outlets"]["overripe"] is None
    assert [sorter.ask(line, "status")["model"] for line in ("rollback", "models use 1")] == ["next", "drawn"]
    assert "in use" in sorter.send("models delete drawn")["error"]
    assert len(sorter.ask("models delete next", "yes", "models")["models"]) == 1


def test_a_valve_test_is_refused_while_sorting(tmp_path):
    sorter = Bin(tmp_path)
    sorter.ask("valve 12")
    assert (sorter.valve_edges, sorter.machine.world.jets.last_blown[1]) == (2, -56.25)
    assert "not known" in sorter.send(f"valve {FEEDER}")["error"]
    sorter.ask("start")
    for line in ("valve 12", "set fps 60", "teach ripe", "calibrate belt"):
        assert "Not while sorting" in sorter.send(line)["error"]
    assert sorter.status.state == "sorting"


def test_view_shows_what_lies_under_the_camera(tmp_path):
    rows = Bin(tmp_path).ask("sim set shift_across_mm -20", "sim lay coin 0", "view 40")["text"][1:16]
    assert {len(row) for row in rows} == {42}
    assert [("Y" in row[:10], "Y" in row[10:]) for row in (rows[0], rows[7])] == [(False, False), (True, False)]


def test_faults_and_refused_pushes_are_kept_in_both_languages(tmp_path):
    sorter = Bin(tmp_path, Mishap(kind="no-air", at_s=0.5)).start().run(1)
    (tmp_path / "sortbin" / "cut.sortbin").write_bytes(b"PK")
    sorter.run(0.1).run(0.1)
    (tmp_path / "sortbin" / "cut.sortbin").unlink()
    again = Bin(tmp_path)
    assert "Falla no-air: La presión" in again.type("fallas")
    assert "cut.sortbin was refused" in again.ask("refused")["text"][0]


def test_doctor(tmp_path):
    answer = Bin(tmp_path).run(2).ask("doctor")
    assert {check["name"] for check in answer["checks"] if check["ok"]} >= {"camera", "pins", "model"}
    assert answer["objects_per_s"] > 0


def test_set_refuses_what_is_unsafe_and_stands_over_a_pushed_file_saying_so(tmp_path, model_path):
    sorter = Bin(tmp_path)
    assert "high at power-up" in sorter.send("set feeder_pin 3")["error"]
    assert "Did you mean 'valve_delay_ms'" in sorter.send("set valve_dely 3")["error"]
    sorter.ask("set Valve_Delay_ms = 3,5")
    push(tmp_path, "drawn", model_path.read_bytes(), RIG_TEXT.replace("= 150", "= 160").encode())
    assert "outlet.reject.valve_delay_ms" in sorter.run(0.1).run(0.1).status.warnings[0]
    assert (sorter.service.rig.outlet[0].valve_delay_ms, sorter.service.rig.outlet[0].distance_mm) == (3.5, 160)
    assert sorter.ask("undo", "rig")["rig"]["outlet.reject.valve_delay_ms"] == 2


def test_collected_pictures_keep_to_the_quota_and_go_by_stick_to_the_model(tmp_path, sortbin, model_path):
    sorter = Bin(tmp_path)
    assert "No USB stick" in sorter.send("usb")["error"]
    sorter.ask("collect 0,2", "start")
    for _ in range(30):
        sorter.run(0.1)
    assert 0.15 < sorter.ask("collect")["used_mb"] <= 0.2
    (tmp_path / "stick").mkdir()
    sorter.ask("usb")
    sortbin("pull", tmp_path / "stick", tmp_path / "out")
    moved = next((tmp_path / "out/patches/ripe").iterdir())
    moved.rename(tmp_path / "out/patches/unripe" / moved.name)
    (tmp_path / "out/log.txt").write_text("another bin's")
    sortbin("pull", tmp_path / "stick", tmp_path / "out")
    assert (moved.exists(), (tmp_path / "out/log-older-1.txt").read_text()) == (False, "another bin's")
    (tmp_path / "out/patches/unripe" / moved.name).rename(moved)
    from edge import Grader
    from edge.cameras.clip import read_frame

    labels = {
        (p.parent.name, Grader(model_path).grade(read_frame(p))[0].label) for p in (tmp_path / "out").rglob("*.png")
    }
    assert labels == {(name, name) for name in ("half-ripe", "overripe", "ripe", "unripe")}
    assert json.loads(sortbin("lots", "--state", sorter.state, "--json").stdout)["lots"][0]["holds_unsorted"]


def test_a_restore_loses_nothing_newer_and_a_second_says_why_not(tmp_path, model_path):
    sorter = Bin(tmp_path)
    backup = pack_backup(sorter.keeper.memory)
    push(tmp_path, "drawn", model_path.read_bytes(), RIG_TEXT.replace("= 150", "= 160").encode())
    sorter.run(0.1).ask("send overripe pass", "set valve_delay_ms 3 ms")
    push(tmp_path, "old", backup, None, BACKUP_SUFFIX)
    assert (sorter.run(0.1).ask("classes")["outlets"]["overripe"], sorter.desk.rig.outlet[0].distance_mm) == (
        "reject",
        150,
    )
    assert sorter.ask("undo", "profile use before-restore", "classes")["outlets"]["overripe"] is None
    assert (sorter.desk.rig.outlet[0].distance_mm, sorter.desk.rig.outlet[0].valve_delay_ms) == (160, 3)
    for name, content, suffix in (("drawn", model_path.read_bytes(), ".sortbin"), ("old", backup, BACKUP_SUFFIX)):
        push(tmp_path, name, content, None, suffix)
        sorter.run(0.1).run(0.1)
    assert "restored once before" in sorter.status.warnings[0]


def test_a_line_that_is_not_toml_is_named_and_mended_by_its_key(tmp_path):
    memory = Memory(
        Store(tmp_path), safely_wired, (tmp_path / "rig.toml", RIG_TEXT.replace("0.3125", "0,3125").encode())
    )
    assert "mm_per_px = 0,3125" in memory.now.rig_problem
    mended = memory.change(lambda index: index.calibrated("set", Calibration({"belt.mm_per_px": 0.3125})))
    assert (mended.rig.belt.mm_per_px, mended.rig.control.pressure_pin) == (0.3125, 7)
