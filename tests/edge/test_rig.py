import pytest

from edge import SortbinError
from edge.rig import REFERENCE, load_rig
from tests.pictures import RIG_FILE

TEXT = RIG_FILE.read_text()


def test_the_example_is_the_reference_also_as_notepad_saves_it(tmp_path):
    (tmp_path / "rig.toml").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_rig(RIG_FILE) == (rig := load_rig(tmp_path / "rig.toml"))
    assert (rig.belt, rig.outlet) == (REFERENCE.belt, REFERENCE.outlet)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pitch_mm", "pich_mm", r"unknown key 'pich_mm' \(in outlet no. 1\). Did you mean 'pitch_mm'"),
        ("[belt]", "[Belt]", "unknown key 'Belt'. Did you mean 'belt'"),
        ("pitch_mm = 12.5", "", "'pitch_mm' is missing"),
        ('"down"', '"donw"', "Did you mean 'down'"),
        ("12.5", "12,5", "line 11.*decimals with a point"),
        ("12.5", "0", "> 0.*pitch_mm"),
        ("0.3125", "nan", "mm_per_px"),
        ("= 150", "= inf", "distance_mm"),
        ("[9,", "[10,", "pin 10 is used 2 times"),
        ("[9,", "[40,", "<= 27.*pins no. 1"),
        ("[[outlet]]", "[outlet]", "double brackets"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    (tmp_path / "rig.toml").write_text(TEXT.replace(old, new))
    with pytest.raises(SortbinError, match=message):
        load_rig(tmp_path / "rig.toml")
