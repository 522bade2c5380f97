"""What a release has stored opens whole in every later one. Never change a file under stored/ to pass these."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import msgspec
import numpy as np
import pytest

from edge import Grader, SortbinError
from edge.archives import as_npy, zipped
from edge.inference import model_file
from edge.inference.stages import AnyStage
from edge.records import belt_file, index, ledger
from edge.records.backup import parse_backup
from edge.records.defect_log import DefectLog, Logged
from edge.records.memory import Memory
from edge.records.store import Store
from edge.rig import Belt
from edge.virtual.drawn import draw_cherry, photograph
from edge.virtual.scene import Optics, Scene
from edge.wiring import safely_wired
from tests.bins import Bin
from tests.fuzzing import MODELS
from tests.pictures import ROOT

FIRST = ROOT / "tests" / "stored" / "format-1"


@pytest.fixture
def state(tmp_path):
    return shutil.copytree(FIRST / "bin", tmp_path / "state")


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_stored_model_opens_and_still_grades(path):
    """Opening replays its examples, so this fails if the arithmetic of any stored feature or stage has changed."""
    grader = Grader(path)
    if grader.model.mode == "surface":
        assert grader.model.classes == ("clear", "defect")
        return
    assert (grader.model.classes, grader.model.keep) == (("half-ripe", "overripe", "ripe", "unripe"), ("ripe",))
    for label in ("ripe", "unripe"):
        assert [each.label for each in grader.grade(photograph(draw_cherry(label, np.random.default_rng(1))))] == [
            label
        ]


def test_the_stored_models_hold_every_kind_of_stage_and_all_the_released_features():
    models = [model_file.load(path) for path in MODELS]
    assert {type(stage) for each in models for stage in each.model.stages} >= set(AnyStage.__args__)
    assert len(model_file.load(FIRST / "models" / "every-feature.sortbin").feature_names) == 637


def test_each_format_that_is_written_has_a_stored_example():
    newest = max(each.FORMAT for each in (model_file, belt_file, index, ledger))
    assert FIRST.with_name(f"format-{newest}").is_dir()


def test_stored_settings_and_calibration_open_whole(state):
    now, stored = Memory(Store(state), safely_wired).now, json.loads((state / "index.json").read_bytes())
    del stored["sortbin_format"]
    assert holds(json.loads(msgspec.json.encode(now.index)), stored)
    assert (now.model.name, now.rig.outlet[0].valve_delay_ms, now.rig.camera.gain) == ("mlp", 2.5, 4.21)
    with np.load(state / "files" / now.index.calibration.belt) as belt:
        assert np.array_equal([now.belt.colour, now.belt.corrected], belt["colours"])
        assert [now.belt.noise, now.belt.grain] == belt["figures"].tolist()
    assert now.belt.size_px == (192, 128)


def test_a_stored_ledger_opens_whole(state):
    first, second = (records := ledger.Ledger(state)).lots()
    assert (first.name, first.started, first.seconds, first.model) == ("Finca 1", "2027-03-25T14:30:00", 3.6, "mlp")
    assert first.counts == {("half-ripe", "reject"): 6, ("overripe", ""): 4, ("ripe", ""): 56, ("unripe", "reject"): 2}
    assert (second.name, second.objects, second.unsorted, second.faults) == ("=2+2", 17, 1, ("no-air",))
    assert [event.kind for event in records.events()] == ["change"] * 11 + ["fault", "change", "change"]
    assert records.events()[2].text.texts["es"] == "Calibrado: luz."
    assert DefectLog(records).latest() == [
        Logged(1, 1, "2027-03-25T14:30:02", 120.5, -8, 12, 7, "dark", 0.75, "", "real")
    ]


def test_a_stored_bin_sorts_on_under_its_own_pin(state):
    rig = (state / "files" / Store(state).index.rig).read_text()
    scene = Scene(belt=Belt("down", 1.0), camera=Optics(width_px=192, height_px=128))
    sorter = Bin(state.parent, rig=rig, scene=scene, rate=20, model=None)
    assert "bloqueada" in sorter.send("start")["error"]
    sorter.ask("unlock 1234")
    sorter.sort(2)
    assert [lot.objects > 15 for lot in sorter.lots] == [True] * 3


def test_a_stored_backup_opens_whole(state):
    saved, files = parse_backup((path := FIRST / "bin.sortbin-backup").read_bytes(), path)
    own = Store(state).index
    assert (saved.model, saved.calibration, saved.profiles) == (own.model, own.calibration, own.profiles)
    assert sorted(files) == sorted(each.read_bytes() for each in (state / "files").iterdir())


def test_newer_settings_are_refused_by_name_and_left_alone(state):
    (path := state / "index.json").write_text(text := path.read_text().replace('format":1', 'format":7'))
    with pytest.raises(SortbinError, match=r"index.json has format 7, .* up to 1. Update sortbin"):
        Store(state)
    assert path.read_text() == text


def test_a_newer_calibration_is_refused_by_name(state):
    with zipfile.ZipFile(state / "files" / Store(state).index.calibration.belt) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with pytest.raises(SortbinError, match="calibration has format 7"):
        belt_file.parse_belt(zipped(members | {"sortbin_format.npy": as_npy(np.array(7))}))


def test_a_newer_ledger_is_refused_by_name_and_left_alone(state, refused):
    with closing(sqlite3.connect(path := state / "lots.sqlite")) as database:
        database.execute("PRAGMA user_version = 7")
    content = path.read_bytes()
    assert "lots.sqlite has format 7" in refused("lots", "--state", state)
    with pytest.raises(SortbinError, match="format 7"):
        ledger.Ledger(state).save([])
    assert path.read_bytes() == content
