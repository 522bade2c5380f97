"""Gates far from the camera, conveyors that pause, and several views."""

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from edge.inference.classifier import Classifier
from edge.rig import REFERENCE, Rig
from edge.sorting import aim, following, settling
from edge.sorting.tracks import VERDICT
from edge.sorting.triggers import ByClock
from edge.valves.timetable import Pulses
from edge.virtual.drawn import draw_cherries
from edge.virtual.scene import Mishap, load_scene
from edge.virtual.sprites import Sprite
from edge.virtual.stepped import SteppedRig
from edge.virtual.trial import run_trial
from edge.virtual.world import Simulation
from tests.bins import SPRITES, Bin
from tests.pictures import ROOT

APPLE_RIG = (ROOT / "examples" / "apple-rig.toml").read_text()
RIG_TEXT = (
    APPLE_RIG.replace('["rot"]', '["overripe"]')
    .replace('["small"]', '["unripe"]')
    .replace('["large"]', '["half-ripe"]')
)
RIG = msgspec.toml.decode(RIG_TEXT, type=Rig)
SCENE = load_scene(ROOT / "examples" / "apple-scene.toml")
SCENE = replace(
    SCENE, camera=replace(SCENE.camera, belt_rgb=(190, 190, 190)), feed=replace(SCENE.feed, reject_share=0.75)
)
NO_ENCODER = RIG_TEXT.partition("encoder_pin")[0]


def stops(*times_s):
    return tuple(Mishap(kind="belt-stops", at_s=at_s, for_s=for_s) for at_s, for_s in times_s)


def trial(classifier, rig, scene, sprites=SPRITES, seconds=10, rate=9):
    simulation = Simulation(scene, sprites, frozenset(["ripe"]), rate, 0, rig.control, sides=len(rig.side_camera))
    return run_trial(SteppedRig(simulation), classifier, ["ripe"], rig, seconds)


@pytest.mark.parametrize("mm_per_pulse", [1, 5, 100])
@pytest.mark.parametrize("late_s", [0, 0.03, 0.07])
def test_with_an_encoder_each_goes_to_its_gate_through_stops(classifier, mm_per_pulse, late_s):
    rig = replace(RIG, side_camera=(), control=replace(RIG.control, mm_per_pulse=mm_per_pulse))
    result = trial(classifier, rig, replace(SCENE, mishap=stops((4 + late_s, 2), (7.5, 0.25), (9, 0.7))))
    assert result.truth.marked_hit == result.truth.marked > 40
    assert (result.truth.strays, result.troubles.late_shots, result.troubles.unjudged, result.fault) == (0, 0, 0, "")


@pytest.mark.long
def test_without_one_a_stop_sends_fruit_astray_and_a_steady_belt_does_not(classifier):
    rig = msgspec.toml.decode(NO_ENCODER, type=Rig)
    steady, stopped = (trial(classifier, rig, replace(SCENE, mishap=each), seconds=5) for each in ((), stops((3, 1))))
    assert (steady.truth.marked_hit, steady.fault) == (steady.truth.marked, "")
    assert (stopped.truth.marked_hit < stopped.truth.marked - 5, stopped.fault) == (True, "speed-changed")


def service(tmp_path, *mishaps, rig=RIG_TEXT, scene=SCENE):
    sorter = Bin(tmp_path, *mishaps, rig=rig, scene=scene, rate=9)
    sorter.ask("usual 100", "start")
    return sorter


@pytest.mark.long
def test_the_service_sorts_through_a_stop_and_clears_the_last_gate(tmp_path):
    sorter = service(tmp_path, *stops((3, 5))).run(10)
    assert (sorter.status.state, sorter.finish().status.phase) == ("sorting", "clearing")
    assert (sorter.run(4).status.state, sorter.rejects_passed, sorter.lots[0].holds_unsorted) == ("stopped", 0, False)


def test_a_stop_calls_no_kernel_with_new_types_which_would_compile_in_mid_run(tmp_path):
    service(tmp_path, *stops((1, 1))).run(3)
    kernels = following.follow, following.pair_side, settling.settle, settling.add_scores, settling.find_marks, aim._aim
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)


def test_a_stop_with_no_encoder_is_a_fault_at_once(tmp_path):
    sorter = service(tmp_path, *stops((3, 5)), rig=NO_ENCODER).run(3.6)
    assert (sorter.status.fault, sorter.lots[0].holds_unsorted) == ("speed-changed", True)


@pytest.mark.parametrize("true_mm", [5.4, 7.5, 1000])
def test_a_wrong_or_dead_encoder_is_a_fault(tmp_path, true_mm):
    scene = replace(SCENE, feed=replace(SCENE.feed, mm_per_pulse=true_mm))
    assert service(tmp_path, scene=scene).run(3).status.fault == "encoder-wrong"


def one_bad_side():
    """Every object has two ripe sides. A reject's third is unripe."""
    ripe, unripe = ([each for each in draw_cherries(3, 1) if each.label == name] for name in ("ripe", "unripe"))
    sides = {"ripe": ripe, "unripe": [*ripe[:2], unripe[0]]}
    return [Sprite(label, e.colour, e.cover, e.shadow, "one") for label, own in sides.items() for e in own]


@pytest.mark.parametrize(
    ("cameras", "rolling", "fuse", "least", "most"),
    [(3, False, "worst", 1, 1), (1, True, "worst", 1, 1), (3, False, "mean", 0, 0), (1, False, "worst", 0.1, 0.6)],
)
@pytest.mark.long
def test_the_worst_of_three_views_finds_what_one_view_or_the_mean_does_not(
    classifier, cameras, rolling, fuse, least, most
):
    model = Classifier(replace(classifier.model, views=3 if rolling else 1, fuse=fuse))
    scene = replace(SCENE, mishap=(), feed=replace(SCENE.feed, rolling=rolling, speed_mm_s=500))
    truth = trial(model, replace(RIG, side_camera=RIG.side_camera[: cameras - 1]), scene, one_bad_side(), 6).truth
    assert (least <= truth.ejected_share(good=False) <= most, truth.ejected_share(good=True)) == (True, 0)


def test_a_side_camera_that_looks_elsewhere_marks_the_lot(tmp_path):
    sorter = service(tmp_path, rig=RIG_TEXT.replace("device = 1\n", "device = 1\nalong_mm = 700\n")).run(5)
    assert (sorter.status.fault, sorter.lots[0].unsorted > 10) == ("not-followed", True)


@pytest.mark.parametrize("seed", range(4))
def test_a_belt_that_stops_is_a_fault_with_near_nozzles_too(tmp_path, seed):
    assert Bin(tmp_path, *stops((1, 5)), seed=seed).start().run(1.6).status.fault == "speed-changed"


def test_one_false_match_is_no_change_of_speed():
    trigger, verdicts = ByClock(REFERENCE.outlet), np.zeros(1, VERDICT)
    verdicts["motion"][["speed", "length_mm", "width_mm"]] = 1500, 15, 15
    assert trigger.shots(verdicts, 0)
    for frame, pace in enumerate([1500] * 5 + [16_600] + [1500] * 8):
        trigger.follow(frame * 8_333_333, pace, 6, Pulses())
    assert not trigger.problem
    for frame in range(14, 20):
        trigger.follow(frame * 8_333_333, 300, 6, Pulses())
    assert trigger.problem == "speed-changed"
