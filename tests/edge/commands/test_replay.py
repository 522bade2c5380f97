import json

import cv2
import pytest

from tests.pictures import GREEN, RIG_FILE, belt, oval


@pytest.fixture
def clips(tmp_path):
    (tmp_path / "frames").mkdir()
    video = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 50, (640, 480))
    for index in range(24):
        frame = oval(belt(width=640, height=480), 140, 30 * index - 60, GREEN)
        cv2.imwrite(str(tmp_path / "frames" / f"f{index}.png"), frame)
        video.write(frame)
    video.release()
    return tmp_path


@pytest.mark.parametrize("words", [["clip.avi"], ["frames", "--fps", 50]])
def test_a_video_and_a_folder_give_the_same_pulse(sortbin, model_path, clips, words):
    options = ["--model", model_path, "--rig", RIG_FILE, "--json", "--video", clips / "out.mp4"]
    result = json.loads(sortbin("replay", clips / words[0], *words[1:], *options).stdout)
    assert [(each["label"], each["outlet"]) for each in result["objects"]] == [("unripe", "reject")]
    assert result["pulses"] == [pytest.approx({"pin": 12, "on_s": 0.51, "off_s": 0.526}, abs=0.001)]
    assert cv2.VideoCapture(str(clips / "out.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 24


@pytest.mark.parametrize(
    ("name", "cause"),
    [("none.mp4", "no clip"), ("junk.mp4", "not a video"), ("half.avi", "cut off"), ("frames", "--fps")],
)
def test_an_unreadable_clip_is_named_and_the_old_video_is_kept(refused, model_path, clips, name, cause, capfd):
    (clips / "junk.mp4").write_bytes(b"not a video" * 99)
    (clips / "half.avi").write_bytes((clips / "clip.avi").read_bytes()[: (clips / "clip.avi").stat().st_size // 2])
    (clips / "out.mp4").write_text("old")
    before = set(clips.iterdir())
    message = refused("replay", clips / name, "--model", model_path, "--rig", RIG_FILE, "--video", clips / "out.mp4")
    assert name in message
    assert cause in message
    assert ((clips / "out.mp4").read_text(), set(clips.iterdir()), capfd.readouterr().err) == ("old", before, "")


def test_the_video_never_overwrites_its_clip(refused, model_path, clips):
    clip = clips / "clip.avi"
    assert "overwrite" in refused("replay", clip, "--model", model_path, "--rig", RIG_FILE, "--video", clip)
