"""Light, dirt and crops that change with no one there."""

import pytest

from edge.virtual.scene import Dirt, Feed, Mishap, Optics, Scene
from tests.bins import FEEDER, RIG_TEXT, Bin


def test_a_fading_lamp_is_followed_then_reported_then_a_fault(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(camera=Optics(fade_per_min=3)))
    removed, lost = sorter.sort(7)
    assert (sorter.last["light"], removed > 0.97, lost < 0.02) == (pytest.approx(0.65, abs=0.025), True, True)
    assert "light has drifted" in sorter.last["warnings"][0]
    assert sorter.start().run(2).status.fault in ("light-changed", "lamp-dark")


def test_a_sudden_step_of_light_is_followed(tmp_path):
    sorter = Bin(tmp_path).start().run(1)
    sorter.ask("sim set cast_rgb 0.9 0.82 0.76")
    assert (sorter.run(2).status.light, sorter.finish().rejects_passed) == (pytest.approx(0.83, abs=0.01), 0)


@pytest.mark.parametrize("moving", [True, False])
@pytest.mark.long
def test_stains_are_not_counted_leave_the_light_alone_and_ask_for_cleaning(tmp_path, moving):
    sorter = Bin(tmp_path, scene=Scene(dirt=Dirt(stains_per_min=3, moving=moving)))
    removed, lost = sorter.sort(7)
    assert (removed > 0.97, lost < 0.02, sorter.last["light"]) == (True, True, pytest.approx(1, abs=0.006))
    assert sorter.lots[0].objects == pytest.approx(sorter.machine.truth().fed, rel=0.01)
    assert "Clean the belt" in sorter.last["warnings"][0]


@pytest.mark.long
def test_a_filthy_belt_is_a_fault(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(dirt=Dirt(stains_per_min=5))).start().run(14, lambda status: status.fault)
    assert sorter.status.fault == "dirty"


def test_marks_that_appear_and_stand_still_never_fire_or_count(tmp_path):
    sorter = Bin(tmp_path, rate=0.001).start().run(0.5)
    sorter.pour(3, "ripe").ask("sim set glare 3", "sim set drops 3", "sim set stuck 4", "sim set seam_mm 3")
    assert (sorter.run(3).status.objects, sorter.valve_edges, sorter.status.fault) == (3, 0, None)


def test_fruit_is_sorted_past_such_marks(tmp_path):
    sorter = Bin(tmp_path).start().run(0.5)
    sorter.ask("sim set glare 3", "sim set stuck 2", "sim set seam_mm 3")
    removed, lost = sorter.sort(5)
    assert (removed > 0.95, lost < 0.04) == (True, True)
    assert sorter.lots[0].objects == pytest.approx(sorter.machine.truth().fed + 20, abs=25)


def test_a_lens_that_was_dirty_before_the_start_is_noticed(tmp_path):
    sorter = Bin(tmp_path, Mishap(kind="lens-blocked", at_s=0)).start().run(5, lambda status: status.fault)
    assert sorter.status.fault in ("lens-blocked", "not-followed")


def test_gaps_between_frames_mark_the_lot_and_several_are_a_fault(tmp_path):
    gaps = [Mishap(kind="camera-silent", at_s=at_s, for_s=0.25) for at_s in (1, 2, 2.5, 3)]
    sorter = Bin(tmp_path, *gaps, rate=10).start().run(1.9)
    assert (sorter.status.state, sorter.lots[0].holds_unsorted) == ("sorting", True)
    assert sorter.run(2).status.fault == "camera-gaps"


def test_an_empty_feed_warns(tmp_path):
    sorter = Bin(tmp_path, rate=0.001).start().run(0.5).pour(1)
    assert (sorter.status.warnings, sorter.run(10).status.warnings) == ([], ["Nothing is coming. Check the hopper."])


def test_a_wrong_model_stops_the_feeder_for_good_unless_told_that_it_is_usual(tmp_path):
    sorter = Bin(tmp_path, scene=Scene(feed=Feed(variety="yellow")), rig=RIG_TEXT + "auto_start = true").run(9)
    assert (sorter.status.fault, "teach" in sorter.status.advice) == ("too-many-rejects", True)
    assert (FEEDER in sorter.high, sorter.machine.truth().fed < 300) == (False, True)
    sorter.ask("usual 100", "start")
    assert sorter.run(3).status.state == "sorting"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.long
def test_stuck_fruit_stays_background_through_a_step_of_light(tmp_path, seed):
    sorter = Bin(tmp_path, seed=seed)
    sorter.ask("calibrate belt", "", "sim set stuck 3", "start")
    sorter.run(2).ask("sim set light 0.62")
    assert sorter.run(3).finish().run(1).lots[0].objects == pytest.approx(sorter.machine.truth().fed, rel=0.025)
