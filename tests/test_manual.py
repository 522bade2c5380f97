"""The manual names all that the product has, and its links lead somewhere."""

import re

import msgspec
import pytest

from edge.commands.main import main
from edge.console.commands.table import COMMANDS
from edge.console.steps.calibrate import STEPS
from edge.inference.stages import AnyStage
from edge.rig import Belt, CameraSettings, Control, Outlet
from edge.service.faults import ADVICE
from edge.vision.features import FAMILIES
from models.built_in import BUILT_IN
from models.learners import Learner
from tests.pictures import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def tags_of(union):
    return [each.__struct_config__.tag for each in union.__args__]


def keys_of(*tables):
    return [field.name for table in tables for field in msgspec.structs.fields(table)]


NAMED_IN = {
    "commands.md": main.list_commands(None),
    "console.md": list(COMMANDS),
    "field.md": [f"calibrate {step}" for step in STEPS],
    "faults.md": list(ADVICE),
    "rig-file.md": keys_of(Belt, Outlet, CameraSettings, Control),
    "model-file.md": tags_of(AnyStage),
    "recipes.md": [*BUILT_IN, *(tag for tag in tags_of(Learner) if tag != "thresholds")],
    "features.md": [family for family in FAMILIES if not family.startswith("cooccurrence-")],
}


@pytest.mark.parametrize("page", NAMED_IN)
def test_a_reference_is_complete(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert [name for name in NAMED_IN[page] if not re.search(f"`{name}[` ]", text)] == []


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.casefold()).replace(" ", "-") for heading in headings]


def test_every_link_leads_somewhere_and_every_page_has_one():
    reached = set()
    for page in PAGES:
        for path, anchor in re.findall(r'(?:]\(|src=")([^#)":]*)#?([\w-]*)[)"]', page.read_text(encoding="utf-8")):
            reached.add(target := (page.parent / path).resolve() if path else page)
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors_of(target), (page.name, path, anchor)
    assert set(PAGES[1:]) <= reached
