"""Each guided step, on the virtual rig."""

import os
from itertools import count

import numpy as np
import pytest
from msgspec.structs import replace

from edge.records.memory import Memory
from edge.records.store import Store
from edge.rig import REFERENCE, Belt
from edge.virtual.scene import Feed, Mishap, Optics, Scene
from edge.wiring import safely_wired
from tests.bins import FEEDER, RIG_TEXT, Bin

GUIDED = Scene(feed=Feed(width_mm=168))


def assert_sorts_well(sorter):
    removed, lost = sorter.sort(3)
    assert (sorter.last["fault"], removed > 0.96, lost < 0.03) == (None, True, True)


@pytest.mark.long
def test_a_rig_that_has_changed_in_every_way_is_mended_and_stays_so(tmp_path):
    sorter = Bin(tmp_path, scene=GUIDED)
    sorter.calibrate_light()
    changes = ["light 0.45", "cast_rgb 1.2 1 0.75", "vignetting 0.5", "shift_across_mm 15", "valve_delay_ms 14"]
    assert sorter.ask(*(f"sim set {change}" for change in changes), "start")["state"] == "fault"
    assert sorter.calibrate_light()["after"]["camera.gain"] > 8
    assert "15 mm of the nozzle row is out of view" in "".join(sorter.calibrate_sheet()["text"])
    assert sorter.calibrate_timing()["after"]["outlet.reject.valve_delay_ms"] == pytest.approx(14, abs=1.2)
    assert_sorts_well(sorter)
    assert_sorts_well(Bin(tmp_path, scene=sorter.machine.world.scene))
    assert sorter.ask("undo", "undo", "undo", "start")["state"] == "fault"


@pytest.mark.parametrize("direction", ["down", "up", "left", "right"])
@pytest.mark.parametrize("step", [Bin.calibrate_sheet, Bin.calibrate_coin])
def test_geometry_is_found_however_the_camera_is_turned(tmp_path, step, direction):
    pins = REFERENCE.outlet[0].pins[:: -1 if direction in ("up", "left") else 1]
    outlet = replace(REFERENCE.outlet[0], pins=pins, distance_mm=170)
    optics = Optics(shift_along_mm=6, shift_across_mm=-4)
    sorter = Bin(tmp_path, scene=Scene(belt=Belt(direction=direction, mm_per_px=0.4), outlet=(outlet,), camera=optics))
    step(sorter)
    belt, (found,) = sorter.service.rig.belt, sorter.service.rig.outlet
    assert (belt.direction, belt.mm_per_px, found.pins) == (direction, pytest.approx(0.4, rel=0.012), pins)
    assert (found.distance_mm, found.first_nozzle_mm) == (pytest.approx(164, abs=1.5), pytest.approx(-89.75, abs=1.2))


@pytest.mark.long
def test_two_speeds_tell_delay_from_distance(tmp_path):
    sorter = Bin(tmp_path)
    sorter.ask("sim set valve_delay_ms 10", "sim set distance_mm 162")
    after = sorter.calibrate_timing(other_speed=600)["after"]
    assert list(after.values()) == [pytest.approx(10, abs=1.5), pytest.approx(162, abs=1.5)]


def test_focus_follows_a_live_figure_and_will_not_lock_a_blur(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(camera=Optics(blur_px=3)))
    sorter.ask("calibrate focus")
    assert "no print" in sorter.send("")["error"]
    sorter.ask("sim lay sheet", "calibrate focus")
    assert "\rSharpness" in sorter.type("", 1)
    assert "too blurred" in sorter.send("")["ask"]
    figures = [sorter.ask(position)["sharpness"] for position in ("1,5", "3", "4,5", "3")]
    assert figures[0] < figures[1] > figures[2]
    assert sorter.ask("")["after"] == {"camera.focus": 3}


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        (["sim lay white", "sim set flicker 0.1"], "flickers"),
        (["sim lay sheet"], "not plain"),
        (["sim lay white", "sim set vignetting 0.8"], "Add or move lamps"),
        (["sim lay white", "sim set light 0.01"], "black"),
        (["sim set belt_rgb 30 90 190"], "far from white"),
    ],
)
def test_a_bad_sheet_or_light_is_refused_and_nothing_changes(tmp_path, before, cause):
    sorter = Bin(tmp_path)
    index = sorter.desk.now.index
    sorter.ask(*before, "calibrate light")
    assert cause in sorter.send("")["error"]
    assert (sorter.desk.now.index, sorter.service.is_attended) == (index, False)


@pytest.mark.parametrize("sheet", ["white", "grey"])
def test_a_sheet_corrects_the_light_on_a_blue_belt(tmp_path, sheet):
    optics = Optics(belt_rgb=(40, 100, 180), cast_rgb=(1.2, 1, 0.8), light=1.5, vignetting=0.4)
    sorter = Bin(tmp_path, scene=Scene(camera=optics))
    sorter.ask(f"calibrate light {sheet}", f"sim lay {sheet}", "", "sim lay nothing", "")
    assert np.quantile(np.abs(sorter.desk.now.belt.corrected - (180, 100, 40)), 0.99) < 6
    assert_sorts_well(sorter)


def test_a_belt_with_fruit_on_it_is_refused(tmp_path):
    sorter = Bin(tmp_path)
    sorter.ask("calibrate belt", "sim pour 30")
    assert "going by" in sorter.send("")["error"]
    answer = sorter.run(3).ask("sim set stuck 1", "sim set glare 2", "calibrate belt", "")
    assert ("lies on the belt" in answer["text"][0], sorter.desk.now.belt) == (True, None)
    sorter.ask("sim set stuck 0", "", "")
    assert sorter.desk.now.belt


def test_a_belt_like_one_of_the_classes_is_refused(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(camera=Optics(belt_rgb=(58, 22, 30))))
    sorter.ask("calibrate belt")
    assert "too like overripe" in sorter.send("")["error"]


def test_such_a_belt_is_a_fault_even_if_it_is_never_calibrated(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(camera=Optics(belt_rgb=(58, 22, 30))))
    assert (sorter.ask("start")["fault"], sorter.run(1).machine.truth().fed) == ("belt-too-alike", 0)


def test_the_bare_belt_is_not_taken_for_the_sheet(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(camera=Optics(belt_rgb=(120, 120, 120))))
    sorter.ask("calibrate light", "")
    assert "same picture" in sorter.send("")["error"]


def test_relearning_the_belt_keeps_the_sheets_corrections(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(camera=Optics(belt_rgb=(40, 100, 180))))
    sorter.calibrate_light()
    sorter.ask("sim set light 0.8", "calibrate belt", "")
    assert np.median(sorter.desk.now.belt.corrected, axis=(0, 1)) == pytest.approx((180, 100, 40), abs=3)


def test_nothing_starts_the_feeder_during_a_step_and_cancel_restores_the_camera(tmp_path):
    press = Mishap(kind="button-pressed", at_s=2, for_s=0.2)
    sorter = Bin(tmp_path, press, Mishap(kind="no-air", at_s=0, for_s=1), rig=RIG_TEXT + "auto_start = true").run(0.5)
    sorter.ask("sim set light 0.7", "sim lay white", "calibrate light", "")
    assert "still under way" in sorter.send("start")["error"]
    assert (FEEDER in sorter.run(6).high, sorter.machine.truth().fed) == (False, 0)
    bright = sorter.machine.read(1).pixels.mean()
    assert sorter.ask("stop")["state"] == "stopped"
    assert sorter.machine.read(1).pixels.mean() < 0.8 * bright


def test_a_power_cut_at_any_point_of_a_save_leaves_the_old_or_the_new(tmp_path, monkeypatch):
    """The state folder is looked at as a next boot would, before and after each call that changes the disk."""
    sorter, seen, turns = Bin(tmp_path), set(), count()
    sorter.ask("sim set light 0.7", "calibrate belt", "", "sim set light 0.5")

    def boot():
        now = Memory(Store(sorter.state), safely_wired).now
        return now.rig.camera.gain, now.belt.colour.tobytes(), now.index.calibration.from_sheet, now.model.name

    def watched(call):
        def run(*args, **keys):
            seen.add(boot())
            call(*args, **keys)
            seen.add(boot())
            next(turns)

        return run

    old = boot()
    for name in ("fsync", "replace"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    sorter.calibrate_light()
    assert (seen, old != boot(), next(turns) >= 9) == ({old, boot()}, True, True)
