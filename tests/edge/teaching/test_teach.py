import numpy as np
import pytest
from msgspec.structs import replace

from edge.inference.model_file import save
from edge.inference.stages import chain
from edge.teaching.learner import fit
from edge.virtual.scene import Feed, Scene
from tests.bins import Bin


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_learner_separates_clouds_of_unequal_size(classes):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(classes), 10 * np.arange(1, classes + 1))
    centres = rng.normal(0, 3000, (classes, 12))
    taught, unseen = ((centres[labels] + rng.normal(0, 1000, (len(labels), 12))).astype(np.int32) for _ in range(2))
    scores = chain(fit(taught, taught[None], labels, np.ones(12)), 12)[0](unseen)
    assert (scores.argmax(axis=1) == labels).all()


def test_a_product_is_taught_from_no_model(tmp_path):
    sorter = Bin(tmp_path, model=None)
    assert "at least 10" in sorter.teach("ripe", 6)["text"][1]
    assert "Nothing has been learned" in sorter.send("accept")["error"]
    assert sorter.teach("ripe", 6)["handfuls"] == {"ripe": 12}
    assert sorter.teach("unripe", 12)["balanced_accuracy"] == 1
    assert (sorter.status.model, sorter.valve_edges) == (None, 0)
    assert "not known" in sorter.ask("accept Café", "rpie")["ask"]
    sorter.ask("ripe")
    again = Bin(tmp_path)
    assert again.ask("rollback", "classes")["outlets"] == {"ripe": None, "unripe": "reject", "unknown": "reject"}
    again.ask("check unripe")
    assert (again.pour(10, "unripe").ask("")["counts"], again.valve_edges) == (
        {"ripe": 0, "unripe": 10, "unknown": 0},
        0,
    )


@pytest.mark.long
def test_teaching_adapts_a_model_and_a_push_keeps_it(tmp_path, classifier):
    sorter = Bin(tmp_path, scene=Scene(feed=Feed(variety="yellow")))
    assert "from the old model's examples" in "".join(sorter.teach("ripe", 24)["text"])
    assert "says nothing of half-ripe, overripe, unripe" in sorter.ask("accept yellow")["text"][0]
    assert "teach them too" in sorter.send("no")["error"]
    for label in ("half-ripe", "overripe"):
        sorter.teach(label, 12)
    sorter.ask("accept yellow", "yes")
    removed, lost = sorter.sort(3)
    assert (removed > 0.9, lost < 0.05, sorter.last["model"]) == (True, True, "yellow")
    for number in range(12):
        save(replace(classifier.model, recipe=str(number)), tmp_path / "sortbin" / "next.sortbin")
        sorter.run(0.05).run(0.05)
        assert number or "replaced the taught model yellow" in sorter.status.warnings[0]
    assert sorter.ask("models use yellow", "status")["model"] == "yellow"


@pytest.mark.parametrize("name", ["unknown", "../up", "a/b", "NUL", "x" * 41])
def test_a_name_that_cannot_be_a_class_is_refused(tmp_path, name):
    assert "error" in Bin(tmp_path).send(f"teach {name}")


def test_stains_are_not_learned_as_a_class(tmp_path):
    sorter = Bin(tmp_path)
    sorter.ask("sim set stains 0.03", "teach overripe")
    assert ("stains are going by" in sorter.pour(12, "overripe").send("")["error"], sorter.desk.lessons) == (True, None)


def test_a_new_class_goes_where_it_is_told_and_rollback_brings_back_the_old_choices(tmp_path):
    sorter = Bin(tmp_path)
    sorter.ask("set classes unripe", "usual 100", "send overripe reject", "teach rpie")
    assert "Press Enter" in sorter.pour(2).ask("cancle")["ask"]
    sorter.ask("", "teach forget rpie", "teach stone")
    sorter.pour(12, "overripe").ask("", "accept x", "ripe")
    assert [name for name, outlet in sorter.ask("classes")["outlets"].items() if not outlet] == ["ripe"]
    assert sorter.ask("usual")["usual_rejects"] is None
    assert sorter.ask("rollback", "classes")["outlets"]["overripe"] == "reject"
