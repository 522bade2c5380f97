import pytest
from msgspec.structs import replace

from edge import SortbinError
from edge.rig import REFERENCE
from edge.sorting.routing import PASS, routes

CLASSES = ("black", "green", "ripe")


@pytest.mark.parametrize(
    ("keep", "named", "expected"),
    [
        ((), [None], [PASS, PASS, PASS]),
        (("ripe",), [None], [0, 0, PASS]),
        (("ripe",), [("Ripe", "unknown")], [PASS, PASS, 0]),
        (("ripe",), [None, ("green",)], [0, 1, PASS]),
    ],
)
def test_an_outlets_classes_override_the_model(keep, named, expected):
    assert routes(CLASSES, keep, [replace(REFERENCE.outlet[0], classes=each) for each in named]).tolist() == expected


def test_a_misspelt_class_is_refused():
    with pytest.raises(SortbinError, match="Did you mean 'green'"):
        routes(CLASSES, (), [replace(REFERENCE.outlet[0], classes=("gren",))])
