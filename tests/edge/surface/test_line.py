"""Boards on the virtual rig, and clips made without it."""

import json

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from edge import Grader
from edge.inference.model_file import load
from edge.records.inbox import push
from edge.rig import BOARD_REFERENCE, Belt, CameraSettings, SideCamera
from edge.service.exporting import exports_of
from edge.surface.shift import shift_px, sketch_of
from edge.virtual import DRAWN_MODEL, TIMBER_MODEL
from edge.virtual.boards import Plank, board_line
from edge.virtual.scene import Mishap
from edge.virtual.stepped import SteppedRig
from edge.virtual.timber import BELT_BGR, draw_timber
from edge.virtual.trial import run_trial
from edge.virtual.world import Simulation
from edge.wiring import with_feeder
from tests.bins import FEEDER, Bin
from tests.pictures import noisy, oval

RIG = """
[belt]
direction = "down"
mm_per_px = 0.3125
[[outlet]]
name = "marker"
distance_mm = 300
pins = [9]
valve_delay_ms = 2.0
[control]
feeder_pin = 27
clear_s = 0.2
"""
KNOTS = [(120, 300), (400, 640), (260, 1100)]
BROWN = (30, 45, 70)


def knotty(width=520, length=1400):
    board = draw_timber(length, width, np.random.default_rng(1))
    for x, y in KNOTS:
        oval(board, x, y, BROWN, (26, 15))
    return board


PLANKS = (Plank(knotty(), tuple((x - 26, y - 15, x + 26, y + 15) for x, y in KNOTS)),)


def on_belt(board):
    return cv2.copyMakeBorder(board, 0, 0, 60, 60, cv2.BORDER_CONSTANT, value=BELT_BGR)


def trial(rig=BOARD_REFERENCE, planks=PLANKS, believed=None, **changes):
    scene = board_line(rig := with_feeder(rig), None, [], 0)[0]
    scene = replace(
        scene, **{k: replace(getattr(scene, k), **v) if isinstance(v, dict) else v for k, v in changes.items()}
    )
    machine = SteppedRig(
        Simulation(scene, [], frozenset(), 1, 0, rig.control, sides=len(rig.side_camera), planks=planks)
    )
    result = run_trial(machine, load(TIMBER_MODEL), (), with_feeder(believed or rig), 0.8)
    return result.truth.marking, result.troubles


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"rig": replace(BOARD_REFERENCE, belt=Belt("left", 0.3125))},
        {"rig": replace(BOARD_REFERENCE, belt=Belt("up", 0.3125)), "feed": {"speed_mm_s": 2500}},
        {"camera": {"loss": 0.2, "vignetting": 0.4}},
        {"mishap": (Mishap(kind="belt-stops", at_s=0.6, for_s=0.7),), "board": {"gap_mm": 20}},
    ],
)
def test_each_defect_is_counted_once_and_marked(changes):
    marking, troubles = trial(**changes)
    assert marking.defects == marking.caught == marking.reports == marking.marked >= 3
    assert (marking.worst_mm < 6, troubles.late_shots, troubles.unjudged) == (True, 0, 0)


def test_a_boards_edge_is_no_defect_wherever_it_falls_in_a_strip():
    board, inspector = draw_timber(128, 400, np.random.default_rng(4)), load(TIMBER_MODEL)
    for px in range(1, 16):
        for belt in (np.s_[:px], np.s_[-px:], np.s_[:, :px], np.s_[:, -px:]):
            (strip := board.copy())[belt] = BELT_BGR
            assert inspector.judge(cv2.blur(strip, (2, 2))).defects == [], belt


def test_a_wrong_distance_misses():
    wrong = replace(BOARD_REFERENCE, outlet=(replace(BOARD_REFERENCE.outlet[0], distance_mm=315),))
    assert trial(believed=wrong)[0].marked == 0


def test_striped_frames_are_counted_and_the_next_frames_make_up_for_them():
    marking, troubles = trial(board={"stripes": 0.3})
    assert (troubles.striped_frames > 10, marking.reports, marking.marked) == (True, marking.defects, marking.defects)


def test_cameras_side_by_side_count_a_defect_in_their_overlap_once():
    side = SideCamera(device=1, direction="down", mm_per_px=0.3125, across_mm=150)
    board = draw_timber(900, 1300, np.random.default_rng(2))
    knots = [(500, 200), (890, 450), (1200, 700)]  # under the first, both, and the second
    for x, y in knots:
        oval(board, x, y, BROWN, (26, 15))
    plank = Plank(board, tuple((x - 26, y - 15, x + 26, y + 15) for x, y in knots))
    marking, _ = trial(replace(BOARD_REFERENCE, side_camera=(side,)), (plank,))
    assert marking.defects == marking.caught == marking.reports == marking.marked >= 3


def test_a_blind_spot_is_not_judged():
    marking, _ = trial(replace(BOARD_REFERENCE, camera=CameraSettings(blind_px=((130, 0, 230, 480),))))
    assert 3 * marking.reports == 3 * marking.caught == 2 * marking.defects


def test_a_blind_spot_at_the_upstream_end_hides_no_lane():
    marking, _ = trial(replace(BOARD_REFERENCE, camera=CameraSettings(blind_px=((0, 0, 640, 150),))))
    assert marking.defects == marking.caught == marking.reports == marking.marked >= 3


@pytest.mark.parametrize("where", [np.s_[50:80, 60:-60], np.s_[:, 300:380]])
def test_a_black_break_is_a_dark_defect_and_not_belt(where):
    (strip := on_belt(knotty()[:128]))[where] = BELT_BGR
    assert {each.kind for each in Grader(TIMBER_MODEL).grade(strip)} == {"dark"}


def test_places_count_from_the_first_frame_though_it_shows_only_belt(sortbin, tmp_path):
    picture = cv2.copyMakeBorder(on_belt(knotty()), 0, 900, 0, 0, cv2.BORDER_CONSTANT, value=BELT_BGR)
    first = replayed(sortbin, tmp_path, picture, 100)["objects"][0]
    assert first["along_mm"] == pytest.approx((2060 - 1100) * 0.3125, abs=8)


def test_a_crack_of_any_length_counts_once_and_is_marked_all_along(sortbin, tmp_path):
    board = draw_timber(5000, 300, np.random.default_rng(3))
    board[300:4700, 145:155] = BROWN
    result = replayed(sortbin, tmp_path, on_belt(board), 150)
    assert (len(result["objects"]), len(result["pulses"]) >= 2) == (1, True)


def replayed(sortbin, folder, picture, step_px, more=""):
    (folder / "frames").mkdir()
    for index, top in enumerate(range(len(picture) - 480, -1, -step_px)):
        cv2.imwrite(str(folder / "frames" / f"{index}.bmp"), picture[top : top + 480])
    (folder / "rig.toml").write_text(RIG + more)
    words = folder / "frames", "--model", TIMBER_MODEL, "--rig", folder / "rig.toml", "--fps", 10, "--json"
    return json.loads(sortbin("replay", *words).stdout)


@pytest.mark.parametrize(("step_px", "more"), [(96, ""), (320, ""), (480, "[camera]\nline_scan = true")])
def test_replay_fires_when_each_defect_reaches_the_marker(sortbin, tmp_path, step_px, more):
    result = replayed(sortbin, tmp_path, on_belt(knotty(length=1440)), step_px, more)
    assert result["unjudged"] == 0
    runs_mm, speed = [(1200 - y) * 0.3125 for _, y in KNOTS[::-1]], step_px * 3.125
    assert [each["along_mm"] for each in result["objects"]] == pytest.approx(runs_mm, abs=8)
    assert [each["across_mm"] for each in result["objects"]] == pytest.approx([0, 44, -44], abs=4)
    fired_mm = [((each["on_s"] + each["off_s"]) / 2 + 0.002) * speed - 300 for each in result["pulses"]]
    assert fired_mm == pytest.approx([each["along_mm"] for each in result["objects"]], abs=1)


def test_frames_that_do_not_overlap_are_all_judged_and_no_speed_is_made_up(sortbin, tmp_path):
    result = replayed(sortbin, tmp_path, on_belt(knotty(length=1440)), 480)
    assert (len(result["objects"]), result["pulses"], result["unaimed"]) == (3, [], 3)


def test_motion_is_found_behind_fixed_marks_and_stillness_in_spite_of_a_regular_pattern():
    board = knotty()
    old, new = board[100:580].copy(), board[63:543].copy()
    old[::12, :300] = new[::12, :300] = 90
    assert shift_px(sketch_of(old), sketch_of(new), np.nan) == pytest.approx(37, abs=0.3)
    assert shift_px(sketch_of(noisy(old)), sketch_of(noisy(old, seed=1)), np.nan) == pytest.approx(0, abs=0.3)


def test_the_grader_boxes_dark_and_light_defects_in_colour_and_in_grey():
    frame, grader = on_belt(knotty()[:512]), Grader(TIMBER_MODEL)
    oval(frame, 400, 100, (250, 255, 255), (30, 20))
    for picture in (frame, cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)):
        found = grader.grade(picture)
        assert [(each.label, each.kind) for each in found] == [("defect", "light"), ("defect", "dark")]
        centres = [np.reshape(each.box, (2, 2)).mean(axis=0) for each in found]
        assert np.ravel(centres) == pytest.approx([400, 100, 180, 300], abs=16)
    frame[200:203] = 0
    assert (grader.grade(frame), grader.striped_frames) == ([], 1)


def board_bin(folder, *mishaps):
    scene = board_line(BOARD_REFERENCE, None, [], 0)[0]
    return Bin(folder, *mishaps, rig=RIG, scene=scene, model=TIMBER_MODEL, sprites=[], planks=PLANKS)


def test_a_bin_logs_each_defect_with_a_picture_and_takes_the_operators_call(tmp_path):
    bin_ = board_bin(tmp_path).start().run(1).finish().run(0.5)
    logged, marking = bin_.ask("defects 50")["defects"], bin_.machine.truth().marking
    assert len(logged) == marking.defects == bin_.lots[0].counts["defect", "marker"] >= 3
    assert np.diff([each["along_mm"] for each in logged[:3]]) == pytest.approx([144, 106], abs=4)
    assert "@" in bin_.type("defect 2")
    assert "falso" in bin_.type("defecto 2 falso")
    assert "99" in bin_.send("defect 99")["error"]
    exports = exports_of(bin_.keeper, "en")
    assert exports["defects.csv"].decode().splitlines()[2].endswith(f"{logged[1]['picture']},false")
    assert cv2.imread(str(exports[f"defects/{logged[1]['picture']}"])).min() < 60
    assert all(
        "error" not in bin_.send(line) for line in ("classes", "sensitivity defect 2", "view", "status", "doctor")
    )
    assert "error" in bin_.send("teach knot")


@pytest.mark.parametrize(
    ("kind", "fault"),
    [("lamp-dark", "lamp-dark"), ("camera-silent", "camera-silent"), ("lens-blocked", "board-hidden")],
)
def test_a_bin_that_cannot_see_the_board_stops(tmp_path, kind, fault):
    bin_ = board_bin(tmp_path, Mishap(kind=kind, at_s=0.5)).start().run(2.5, lambda status: status.fault)
    assert (bin_.status.fault, FEEDER in bin_.high) == (fault, False)


@pytest.mark.parametrize(("change", "fault"), [("light 0.15", "lamp-dark"), ("stripes 1", "camera-stripes")])
def test_so_does_one_whose_pictures_spoil_and_again_after_a_start(tmp_path, change, fault):
    bin_ = board_bin(tmp_path).start().run(0.5)
    bin_.ask(f"sim set {change}")
    for _ in range(2):
        assert bin_.run(2, lambda status: status.fault).status.fault == fault
        bin_.start()


def test_a_model_of_the_other_mode_waits_for_a_stop(tmp_path):
    bin_ = board_bin(tmp_path).start().run(0.4)
    push(tmp_path, "drawn", DRAWN_MODEL.read_bytes(), None)
    status = bin_.run(0.05).run(0.05).status
    assert (status.model, status.state, "waits" in status.warnings[-1]) == ("timber", "sorting", True)
    assert bin_.finish().run(0.1).status.model == "drawn"
