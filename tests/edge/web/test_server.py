import socket

import numpy as np
import pytest

from edge.errors import SortbinError
from edge.phrases import _
from tests.bins import Bin
from tests.browsing import fetch

pytest.importorskip("starlette")

from edge.virtual.scene import Feed, Scene
from edge.web import window
from edge.web.of_bin import BinPage
from edge.web.server import application, serving


@pytest.fixture(scope="module")
def served():
    done = []
    with serving(application(lambda: {"problems": [_("Stopped")]}, {"do": done.append}), "127.0.0.1", 0) as address:
        yield address, done


def test_its_own_page_is_served_in_either_language(served):
    address, done = served
    assert fetch(f"{address}state?language=es") == (200, {"problems": ["Parada"]})
    assert fetch(f"{address}do/do", {"name": "x"}, Origin=address[:-1])[0] == 200
    assert done.pop().name == "x"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "[bad"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_another_page_can_neither_drive_nor_read_it(served, headers):
    address, done = served
    assert (fetch(f"{address}do/do", {}, **headers)[0], fetch(f"{address}state", **headers)[0], done) == (403, 403, [])


def test_a_form_and_nonsense_are_refused(served):
    address, done = served
    assert fetch(f"{address}do/do", {}, Content_Type="text/plain")[0] == 403
    orders = [{"name": 1}, {"other": ""}, [], {"name": "x" * 5000}]
    assert ([fetch(f"{address}do/do", order)[0] for order in orders], done) == ([400] * 4, [])


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SortbinError, match="Cannot listen"):
        serving(application(dict, {}), *taken.getsockname()).__enter__()


def viewed(sorter):
    page = BinPage(sorter.desk)
    sorter.service.viewer = page.see
    return page


def test_nothing_is_encoded_without_a_viewer_and_each_picture_once(tmp_path, monkeypatch):
    encoded = []
    monkeypatch.setattr(window, "data_url", lambda pixels, _: encoded.append(pixels.shape) or "")
    monkeypatch.setattr(window, "_FORGET_S", 1e6)
    page = viewed(sorter := Bin(tmp_path))
    sorter.start().run(1)
    assert ("picture" in page.state(), encoded) == (False, [])
    sorter.run(0.1)
    states = [page.state() for _ in range(5)]
    assert (encoded.count((480, 640, 3)), states[-1]["size"]) == (1, (640, 480))


def test_a_lane_that_never_fires_stands_out(tmp_path):
    page = viewed(sorter := Bin(tmp_path, scene=Scene(feed=Feed(width_mm=180, reject_share=0.4)), rate=250))
    sorter.start().run(3)
    (outlet,) = page.state()["bin"]["outlets"]
    assert np.flatnonzero([lane["is_dead"] for lane in outlet["lanes"]]).tolist() == [0, 15]
