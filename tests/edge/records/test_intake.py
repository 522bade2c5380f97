import shutil

import pytest
from msgspec.structs import replace

from edge import SortbinError
from edge.inference.model_file import save
from edge.records import store
from edge.records.intake import Intake
from edge.records.memory import Memory
from edge.wiring import safely_wired
from tests.pictures import RIG_FILE

RIG_TEXT = RIG_FILE.read_text()


@pytest.fixture
def models(classifier, tmp_path):
    (tmp_path / "card").mkdir()
    for name in "az":
        save(replace(classifier.model, recipe=name), tmp_path / f"{name}.sortbin")
    return tmp_path / "a.sortbin", tmp_path / "z.sortbin"


class Booted:
    def __init__(self, folder, may_change_rig):
        self.memory, self.events = Memory(store.Store(folder / "state"), safely_wired), []
        self._intake = Intake(self.memory, folder / "card" / "sortbin", lambda *event: self.events.append(event))
        self.look(may_change_rig)

    def look(self, may_change_rig):
        self._intake.look(may_change_rig)
        now = self.memory.now
        self.model, self.rig, self.index, self.refusal = now.model, now.rig, now.index, self._intake.refusal


def boot(folder, may_change_rig=True):
    return Booted(folder, may_change_rig)


def test_the_last_push_wins_whatever_its_name_and_the_other_is_kept(sortbin, models, tmp_path):
    for model in reversed(models):
        assert sortbin("push", model, tmp_path / "card").exit_code == 0
    assert boot(tmp_path).model.name == "a"
    assert (tmp_path / "card/sortbin/older/z.sortbin").read_bytes() == models[1].read_bytes()


def test_a_file_copied_by_hand_works(models, tmp_path):
    (inbox := tmp_path / "card" / "SORTBIN").mkdir()
    shutil.copy(models[0], inbox / "Cafe\u0301.SORTBIN")
    (inbox / "._Cafe\u0301.SORTBIN").write_bytes(b"\0\5\26\7")
    (inbox / "Rig.TOML.txt").write_bytes(RIG_TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    intake = boot(tmp_path)
    assert (intake.model.name, intake.rig.control.feeder, intake.refusal) == ("Caf\u00e9", 27, "")


def test_a_file_is_never_taken_twice_so_a_rollback_lasts(sortbin, models, tmp_path):
    for model in models:
        sortbin("push", model, tmp_path / "card")
        intake = boot(tmp_path)
    assert intake.memory.change(lambda index: index.with_model(index.previous)).model.name == "a"
    shutil.copy(models[1], tmp_path / "card/sortbin/renamed.sortbin")
    assert boot(tmp_path).model.name == "a"


def test_a_file_that_was_still_being_copied_is_taken_once_whole(models, tmp_path):
    (inbox := tmp_path / "card" / "sortbin").mkdir()
    (inbox / "a.sortbin").write_bytes(models[0].read_bytes()[:5000])
    intake = boot(tmp_path)
    assert (intake.model, "cut off" in intake.refusal) == (None, True)
    shutil.copy(models[0], inbox)
    intake.look(True)
    assert (intake.model.name, intake.refusal) == ("a", "")


@pytest.mark.parametrize("writes", [0, 1])
def test_a_failure_between_writes_leaves_the_old_model(sortbin, models, tmp_path, monkeypatch, writes):
    sortbin("push", models[0], tmp_path / "card")
    boot(tmp_path)
    sortbin("push", models[1], tmp_path / "card")
    allowed, write = iter(range(writes)), store.write_bytes

    def write_until_full(path, content):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(store, "write_bytes", write_until_full)
        intake = boot(tmp_path)
    assert (intake.model.name, "No space" in intake.refusal) == ("a", True)
    assert boot(tmp_path).model.name == "z"


def test_a_rig_file_waits_until_sorting_stops(sortbin, models, tmp_path):
    sortbin("push", models[0], tmp_path / "card", "--rig", RIG_FILE)
    intake = boot(tmp_path, may_change_rig=False)
    assert (intake.rig, intake.model) == (None, None)
    intake.look(may_change_rig=True)
    assert (intake.rig.control.feeder, intake.model.name) == (27, "a")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[9,", "[8,", "high at power-up"),
        ("feeder_pin = 27", "feeder_pin = 3", "high at power-up"),
        ("[9,", "[14,", "serial console"),
        ("feeder_pin = 27", "", 'feeder_pin = "none"'),
        ("feeder_pin = 27", "feeder_pin = 9", "used 2 times"),
        ('name = "reject"', 'name = "reject"\nclasses = ["stone"]', "no class 'stone'"),
    ],
)
def test_an_unsafe_rig_file_is_refused_and_the_old_one_stays(sortbin, models, tmp_path, old, new, cause):
    sortbin("push", models[0], tmp_path / "card", "--rig", RIG_FILE)
    before = boot(tmp_path).rig
    (tmp_path / "card/sortbin/rig.toml").write_text(RIG_TEXT.replace(old, new))
    intake = boot(tmp_path)
    assert cause in intake.refusal
    assert intake.rig == before


def test_push_refuses_a_bad_model_or_card_and_writes_nothing(refused, models, tmp_path):
    assert "not a sortbin model" in refused("push", RIG_FILE, tmp_path / "card")
    assert "no folder" in refused("push", models[0], tmp_path / "none")
    assert not list((tmp_path / "card").iterdir())


def test_a_newer_index_is_refused(tmp_path):
    (tmp_path / "index.json").write_text('{"sortbin_format": 2}')
    with pytest.raises(SortbinError, match="has format 2"):
        store.Store(tmp_path)


def test_a_model_pushed_a_second_time_says_why_it_is_not_used(sortbin, models, tmp_path):
    for model in (*models, models[0]):
        sortbin("push", model, tmp_path / "card")
        intake = boot(tmp_path)
    assert (intake.model.name, [entry.name for entry in intake.index.models]) == ("z", ["a", "z"])
    assert "a.sortbin was taken once before" in intake.index.notices[0]["en"]


def test_a_model_that_was_dropped_is_listed_again_when_it_is_pushed_again(sortbin, models, tmp_path):
    for model in models:
        sortbin("push", model, tmp_path / "card")
        memory = boot(tmp_path).memory
    memory.change(lambda index: index.without_model(index.previous))
    sortbin("push", models[0], tmp_path / "card")
    intake = boot(tmp_path)
    assert (intake.model.name, [entry.name for entry in intake.index.models]) == ("z", ["z", "a"])
    assert intake.memory.store.read(intake.index.models[1].digest, "model") == models[0].read_bytes()


def test_after_two_new_models_at_once_the_previous_is_the_one_that_ran(sortbin, models, model_path, tmp_path):
    sortbin("push", model_path, tmp_path / "card")
    boot(tmp_path)
    for model in models:
        shutil.copy(model, tmp_path / "card/sortbin")
    index = boot(tmp_path).index
    assert (index.model.name, index.previous.name, len(index.models)) == ("z", "drawn", 3)


def test_a_damaged_index_is_mended_from_its_spare_or_else_from_the_card(sortbin, models, tmp_path):
    sortbin("push", models[0], tmp_path / "card", "--rig", RIG_FILE)
    before = boot(tmp_path).index
    (tmp_path / "state/index.json").write_bytes(b"\0\xff" * 40)
    assert boot(tmp_path).index == before
    (tmp_path / "state/index-spare.json").write_text("")
    intake = boot(tmp_path)
    assert (intake.model.name, "settings are lost" in intake.memory.store.problem) == ("a", True)
    assert len(list((tmp_path / "state/files-damaged").iterdir())) == 2
