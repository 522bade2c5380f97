"""The service on the virtual clock, judged by its pins and by the rig's truth."""

import sqlite3

import msgspec
import pytest
from msgspec.structs import replace

from edge.clock import SECOND_NS
from edge.inference.model_file import save
from edge.records.inbox import push
from edge.records.store import digest_of
from edge.rig import Rig
from edge.valves.outputs import ValvesDeadError
from edge.virtual import DRAWN_MODEL
from edge.virtual.scene import Mishap, Scene
from tests.bins import ALARM, FEEDER, LAMP, RIG_TEXT, Bin


def faulted(status):
    return status.fault


def test_after_boot_the_feeder_waits(tmp_path):
    sorter = Bin(tmp_path).run(2)
    assert (sorter.status.state, sorter.machine.truth().fed, sorter.high - {LAMP}) == ("stopped", 0, set())


def test_an_ordinary_stop_lets_nothing_through_unsorted(tmp_path):
    sorter = Bin(tmp_path).start().run(3)
    assert (sorter.status.state, FEEDER in sorter.high) == ("sorting", True)
    sorter.service.stop()
    assert (sorter.run(0.01).status.state, FEEDER in sorter.high) == ("sorting", False)
    (lot,), truth = sorter.finish().run(1).lots, sorter.machine.truth()
    assert (sorter.rejects_passed, lot.holds_unsorted, lot.running, lot.model) == (0, False, False, "drawn")
    assert lot.objects == truth.fed > 250
    assert lot.shares(passed_only=False)["unripe"] == pytest.approx(
        truth.bins["unripe", "reject"] / truth.fed, abs=0.01
    )
    assert lot.shares(passed_only=True) == {"half-ripe": 0, "overripe": 0, "ripe": 1, "unripe": 0}


def assert_fails_closed(sorter, name, most_rejects):
    """Within 100 ms of a fault all is off, and stays so. Few rejects reach the good bin, and the lot says so."""
    assert sorter.status.fault == name
    assert sorter.status.advice
    assert sorter.high - {LAMP} == {ALARM}
    edges = sorter.valve_edges
    sorter.run(2)
    assert (sorter.status.state, sorter.high - {LAMP}, sorter.valve_edges) == ("fault", {ALARM}, edges)
    assert sorter.machine.is_clear()
    assert 0 < sorter.rejects_passed <= most_rejects
    assert (sorter.lots[-1].faults, sorter.lots[-1].holds_unsorted) == ((name,), True)


@pytest.mark.parametrize(
    ("kind", "name", "noticed_s", "most_rejects"),
    [
        ("camera-silent", "camera-silent", 0.35, 16),
        ("lamp-dark", "lamp-dark", 0.05, 8),
        ("lens-blocked", "lens-blocked", 0.15, 12),
        ("camera-slow", "late-shots", 0.8, 22),
        ("no-air", "no-air", 0.08, 8),
    ],
)
def test_each_fault_fails_closed_and_waits_for_a_person(tmp_path, kind, name, noticed_s, most_rejects):
    sorter = Bin(tmp_path, Mishap(kind=kind, at_s=1, for_s=1)).start().run(3, faulted)
    assert 1 < sorter.machine.clock() / SECOND_NS < 1 + noticed_s
    assert_fails_closed(sorter, name, most_rejects)
    passed = sorter.rejects_passed
    sorter.start().run(1).finish().run(1)
    assert (sorter.rejects_passed, [lot.holds_unsorted for lot in sorter.lots]) == (passed, [True, False])


@pytest.mark.parametrize("kind", ["camera-silent", "lamp-dark", "lens-blocked", "no-air"])
def test_start_feeds_nothing_while_a_fault_lasts(tmp_path, kind):
    sorter = Bin(tmp_path, Mishap(kind=kind, at_s=1)).start().run(3)
    fed = sorter.machine.truth().fed
    assert (sorter.start().run(2).status.fault, sorter.machine.truth().fed, len(sorter.lots)) == (kind, fed, 1)


def test_a_lamp_that_is_off_at_boot_is_not_learned_as_the_belt(tmp_path):
    sorter = Bin(tmp_path, Mishap(kind="lamp-dark", at_s=0, for_s=1)).start().run(1.5)
    assert (sorter.status.fault, sorter.machine.truth().fed) == ("lamp-dark", 0)
    assert sorter.start().run(1).finish().rejects_passed == 0


def test_a_feeder_that_shows_nothing_is_stopped(tmp_path):
    assert Bin(tmp_path, rate=0.001).start().run(22).status.fault == "nothing-seen"


@pytest.mark.parametrize(("direction", "names"), [("up", {"not-aimed"}), ("left", {"not-followed", "not-aimed"})])
def test_a_wrong_direction_is_a_fault(tmp_path, direction, names):
    sorter = Bin(tmp_path, rig=RIG_TEXT.replace('"down"', f'"{direction}"')).start().run(3, faulted)
    assert sorter.status.fault in names
    assert_fails_closed(sorter, sorter.status.fault, 25)


def test_a_stall_is_a_fault(tmp_path):
    sorter = Bin(tmp_path).start().run(1)
    sorter.outputs.tripped = True
    sorter.run(0.01).outputs.tripped = False
    assert_fails_closed(sorter, "stalled", 8)


def test_a_dead_valve_process_marks_the_lot_and_the_next_boot_raises_the_alarm(tmp_path):
    sorter = Bin(tmp_path).start().run(1)

    def dead(shots):
        raise ValvesDeadError

    sorter.outputs.schedule = dead
    with pytest.raises(ValvesDeadError):
        sorter.run(1)
    sorter.keeper.work()
    again = Bin(tmp_path).run(0.1)
    assert (again.status.fault, ALARM in again.high, again.lots[0].faults) == ("valves-dead", True, ("valves-dead",))


def test_a_damaged_model_feeds_nothing_until_the_card_mends_it(tmp_path):
    Bin(tmp_path)
    (tmp_path / "sortbin" / "drawn.sortbin").unlink()
    (tmp_path / "state" / "files" / digest_of(DRAWN_MODEL.read_bytes())).write_bytes(b"PK rot")
    sorter = Bin(tmp_path, model=False).start().run(1)
    assert (sorter.status.fault, sorter.high - {LAMP}, sorter.machine.truth().fed) == ("bad-model", {ALARM}, 0)
    push(tmp_path, "drawn", DRAWN_MODEL.read_bytes(), None)
    assert (sorter.run(0.1).run(0.1).status.state, sorter.start().run(1).status.state) == ("stopped", "sorting")


def test_with_no_model_start_is_refused(tmp_path):
    sorter = Bin(tmp_path, model=False).start().run(1)
    assert (sorter.status.fault, sorter.status.model, sorter.machine.truth().fed) == ("no-model", None, 0)


def test_the_button_starts_and_stops_but_not_if_stuck_at_boot(tmp_path):
    presses = (Mishap(kind="button-pressed", at_s=at_s, for_s=for_s) for at_s, for_s in ((0, 0.8), (1, 0.2), (2, 0.2)))
    sorter = Bin(tmp_path, *presses)
    assert [sorter.run(seconds).status.state for seconds in (0.9, 1, 1.5)] == ["stopped", "sorting", "stopped"]


def test_resuming_by_itself_is_an_option(tmp_path):
    rig = RIG_TEXT + "auto_start = true"
    sorter = Bin(tmp_path, Mishap(kind="no-air", at_s=1, for_s=1), rig=rig)
    assert [sorter.run(seconds).status.state for seconds in (0.5, 3, 3.5)] == ["sorting", "fault", "sorting"]


def test_a_push_swaps_the_model_between_frames_and_a_bad_one_does_not(tmp_path, classifier):
    sorter = Bin(tmp_path).start().run(1)
    (tmp_path / "sortbin" / "cut.sortbin").write_bytes(DRAWN_MODEL.read_bytes()[:999])
    assert "cut.sortbin was refused" in sorter.run(0.5).run(0.5).status.warnings[0]
    assert (sorter.status.state, sorter.status.model) == ("sorting", "drawn")
    save(replace(classifier.model, recipe="another"), tmp_path / "sortbin" / "next.sortbin")
    sorter.run(0.5).run(1).finish().run(1)
    assert [(lot.model, lot.holds_unsorted) for lot in sorter.lots] == [("drawn", False), ("next", False)]
    assert (sorter.rejects_passed, sum(lot.objects for lot in sorter.lots)) == (0, sorter.machine.truth().fed)


@pytest.mark.parametrize("cause", ["database or disk is full", "attempt to write a readonly database"])
def test_a_disk_that_cannot_be_written_stops_nothing_and_loses_nothing(tmp_path, monkeypatch, cause):
    def refuse(*_):
        raise sqlite3.OperationalError(cause)

    sorter = Bin(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", refuse)
        assert cause in sorter.start().run(1).run(1).status.warnings[0]
        assert sorter.finish().rejects_passed == 0
    assert (sorter.run(1).lots[0].objects, sorter.status.warnings) == (sorter.machine.truth().fed, [])


def test_a_power_cut_marks_the_lot_and_keeps_its_counts(tmp_path):
    counted = Bin(tmp_path).start().run(2).status.objects
    again = Bin(tmp_path).run(0.1)
    assert (again.status.state, again.lots[0].faults) == ("stopped", ("interrupted",))
    assert counted - 70 < again.status.objects <= counted


def test_each_outlet_gets_its_own_classes_and_a_flap_is_one_pin(tmp_path):
    rig = """belt = { direction = "down", mm_per_px = 0.3125 }
    control = { feeder_pin = 27 }
    [[outlet]]
    name = "reject"
    classes = ["unripe"]
    distance_mm = 150
    first_nozzle_mm = -75
    pitch_mm = 50
    pins = [9, 10, 11, 12]
    valve_delay_ms = 2
    [[outlet]]
    name = "flap"
    classes = ["overripe"]
    distance_mm = 600
    pins = [20]
    valve_delay_ms = 60
    min_pulse_ms = 80"""
    scene = Scene(outlet=msgspec.toml.decode(rig, type=Rig).outlet, feed=replace(Scene().feed, reject_share=0.9))
    sorter = Bin(tmp_path, rig=rig, scene=scene, rate=2).start().run(12).finish().run(1)
    bins = sorter.machine.truth().bins
    assert {key for key in bins if key[0] in ("unripe", "overripe")} == {("unripe", "reject"), ("overripe", "flap")}


def test_damaged_records_are_set_aside_and_new_lots_are_saved(tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "lots.sqlite").write_text("rot" * 999)
    sorter = Bin(tmp_path).start().run(1).finish().run(1)
    assert sorter.lots[0].objects == sorter.machine.truth().fed
    assert next(sorter.state.glob("lots-damaged-*")).read_text() == "rot" * 999
