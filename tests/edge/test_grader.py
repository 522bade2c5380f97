import pytest

from edge import Grader
from tests.pictures import GREEN, RED, belt, oval


@pytest.mark.parametrize("background", [belt(), None])
def test_whole_objects_are_labelled_with_their_boxes(model_path, background):
    frame = oval(oval(oval(belt(), 80, 60, RED), 200, 160, GREEN), 315, 40, RED)
    found = sorted(Grader(str(model_path), background=background).grade(frame))
    assert [each[:2] for each in found] == [((56, 36, 104, 84), "ripe"), ((176, 136, 224, 184), "unripe")]
    assert all(0.5 < each.confidence <= 1 for each in found)


def test_an_empty_belt_gives_nothing(model_path):
    assert Grader(model_path).grade(belt()) == []


def test_more_objects_than_one_batch_from_a_padded_frame(model_path):
    frame = belt(width=700, height=640)
    for index in range(100):
        oval(frame, 40 + index % 10 * 60, 40 + index // 10 * 60, RED if index % 3 else GREEN)
    labels = [each.label for each in Grader(model_path, belt(width=640, height=640)).grade(frame[:, :640])]
    assert labels == ["ripe" if index % 3 else "unripe" for index in range(100)]
