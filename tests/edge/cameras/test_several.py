from types import SimpleNamespace

import numpy as np

from edge.cameras import several
from edge.cameras.camera import Frame


def test_a_side_camera_may_miss_a_frame_but_its_silence_is_everyones(monkeypatch):
    frame, now_s = Frame(np.zeros((8, 8, 3), np.uint8), 0), [100.0]
    monkeypatch.setattr(several, "time", SimpleNamespace(monotonic=lambda: now_s[0]))
    first, side = (SimpleNamespace(read=lambda timeout_s: frame, period_ns=10**7, problem="") for _ in range(2))
    cameras = several.Cameras(first, [side])
    assert cameras.read(1).sides[0] is frame
    side.read, side.problem = lambda timeout_s: None, "Unplugged."
    assert cameras.read(1).sides == (None,)
    now_s[0] += 0.2
    assert (cameras.read(1), cameras.problem) == (None, "Side camera 1: Unplugged.")
