import numpy as np
import pytest
from msgspec.structs import replace

from edge.rig import REFERENCE, Belt
from edge.virtual.bodies import Body
from edge.virtual.drawn import draw_cherries
from edge.virtual.jets import Jets
from edge.virtual.scene import Feed, Optics, Scene
from edge.virtual.stepped import SteppedRig
from edge.virtual.trial import run_trial
from edge.virtual.world import Simulation
from edge.wiring import with_feeder

SPRITES = draw_cherries(10, seed=3)
SIDEWAYS = Belt(direction="left", mm_per_px=0.3125)


def trial(classifier, scene=None, rig=REFERENCE, seconds=4):
    rig = with_feeder(rig)
    machine = SteppedRig(Simulation(scene or Scene(), SPRITES, frozenset(["ripe"]), 100, 0, rig.control))
    return run_trial(machine, classifier, ["ripe"], rig, seconds)


@pytest.mark.parametrize(
    "scene",
    [
        Scene(),
        Scene(belt=SIDEWAYS),
        Scene(feed=Feed(speed_mm_s=1000, acceleration_mm_s2=7000)),
        Scene(camera=Optics(loss=0.1, jitter_ms=8, noise=5)),
        Scene(camera=Optics(belt_rgb=(30, 90, 190), cast_rgb=(1, 1, 1))),
        Scene(camera=Optics(belt_rgb=(20, 20, 20), cast_rgb=(1, 1, 1))),
        Scene(feed=Feed(touching=0.6)),
        Scene(feed=Feed(bouncing=0.4, width_mm=150)),
        Scene(feed=Feed(speed_mm_s=600, acceleration_mm_s2=9810, touching=0.3)),
    ],
    ids=["reference", "leftwards", "chute", "poor camera", "blue belt", "dark belt", "touching", "bouncing", "falling"],
)
def test_rejects_are_removed_and_good_fruit_is_not(classifier, scene):
    result = trial(classifier, scene, replace(REFERENCE, belt=scene.belt))
    assert result.truth.fed == pytest.approx(400, rel=0.15)
    assert result.truth.ejected_share(good=False) >= 0.97
    assert result.truth.ejected_share(good=True) <= 0.05
    assert result.troubles.late_shots == 0
    assert (result.troubles.dropped_frames > 0) == (scene.camera.loss > 0)


def test_a_valve_delay_15_ms_wrong_removes_under_a_tenth(classifier):
    wrong = replace(REFERENCE, outlet=(replace(REFERENCE.outlet[0], valve_delay_ms=17.0),))
    truth = trial(classifier, rig=wrong, seconds=8).truth
    assert truth.marked > 100
    assert truth.ejected_share(good=False) < 0.1


def test_a_slow_camera_makes_late_shots(classifier):
    result = trial(classifier, Scene(camera=Optics(latency_ms=200)), seconds=1)
    assert result.troubles.late_shots > 10
    assert result.truth.ejected_share(good=False) == 0


def test_the_same_seed_gives_the_same_run(classifier):
    assert trial(classifier, seconds=1) == trial(classifier, seconds=1)


@pytest.mark.parametrize(
    ("across_mm", "edge_ms", "hit"),
    [(-93.75, 148, True), (-83.6, 148, True), (-83.4, 148, False), (-93.75, 154.4, True), (-93.75, 154.6, False)],
)
def test_a_jet_hits_what_has_its_middle_in_the_air(across_mm, edge_ms, hit):
    angles = np.linspace(0, 2 * np.pi, 361)
    outline = 8 * np.column_stack([np.cos(angles), np.sin(angles)])
    body, jets = Body("ripe", np.zeros(0), outline, 1000, 0, across_mm=across_mm), Jets(REFERENCE.outlet)
    jets.edge(9, True, round(edge_ms * 1e6))
    jets.edge(9, False, round(edge_ms * 1e6) + 1000)
    assert (jets.outlet_of(body) is not None) == hit
