import json


def test_bench_times_every_case(sortbin, monkeypatch):
    monkeypatch.setattr("edge.bench.CASES", [(320, 240, 2, 0), (640, 480, 20, 0.3)])
    small, large = json.loads(sortbin("bench", "--frames", 40, "--json").stdout)["cases"]
    assert small["objects"] < 5 < 14 < large["objects"]
    assert 0 < large["loop_us"] <= large["slowest_us"]
    assert "640x480" in sortbin("bench", "--frames", 10).stdout
