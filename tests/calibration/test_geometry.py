import pytest

from calibration.geometry import View


@pytest.mark.parametrize(
    ("direction", "place"), [("down", (5, 20)), ("up", (-5, 20)), ("right", (20, 5)), ("left", (-20, 5))]
)
def test_across_rises_with_the_pixel_index_whatever_the_direction(direction, place):
    view = View(direction, 0.5, 640, 480)
    assert view.to_belt(360, 250) == place
    assert view.to_image(*place) == (360, 250)
