"""The loop on clips whose right answer can be worked out by hand."""

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from edge.cameras.camera import Frame
from edge.clock import VirtualClock
from edge.replay import replay
from edge.rig import REFERENCE
from edge.sorting.aim import Aimer
from edge.sorting.motion import MOTION
from edge.sorting.tracks import VERDICT
from tests.pictures import GREEN, RED, belt, oval

MM_PER_PX, FPS = 0.3125, 100
TURNS = {"down": lambda f: f, "up": np.flipud, "right": lambda f: f.swapaxes(0, 1)}
TURNS["left"] = lambda frame: np.fliplr(frame.swapaxes(0, 1))


class Shots:
    """A clip of objects (x, y at frame 0, colour, radii), each moving `pace` pixels a frame."""

    def __init__(self, objects, pace=30, length=30, direction="down", gain=0, drift=0, lost=(), latency_ms=0):
        self.length, self.period_ns, self.clock = length, 10**9 // FPS, VirtualClock()
        self.frames, self._latency_ns = {}, latency_ms * 10**6
        for index in set(range(length)) - set(lost):
            frame = belt(width=640, height=480)
            for x, y, *look in objects:
                oval(frame, x + drift * index, y + pace * index + gain * index**2 / 2, *look)
            self.frames[index] = TURNS[direction](frame)

    def __iter__(self):
        for index, frame in sorted(self.frames.items()):
            self.clock.now_ns = index * self.period_ns + self._latency_ns
            yield Frame(frame, index * self.period_ns)


def rig_with(direction="down", **changes):
    outlet = replace(REFERENCE.outlet[0], **changes)
    return replace(REFERENCE, belt=replace(REFERENCE.belt, direction=direction), outlet=(outlet,))


def arrival_s(y, pace, distance_mm=150):
    return (240 + distance_mm / MM_PER_PX - y) / pace / FPS


def middle_s(pulse):
    return (pulse.on_s + pulse.off_s) / 2 + 0.002


@pytest.mark.parametrize("direction", TURNS)
def test_one_nozzle_fires_on_arrival_and_only_for_the_reject(classifier, direction):
    result = replay(Shots([(140, -50, GREEN), (400, -90, RED)], direction=direction), classifier, rig_with(direction))
    assert [(each.label, each.outlet) for each in result.objects] == [("unripe", "reject"), ("ripe", None)]
    (pulse,) = result.pulses
    assert pulse.pin == 12
    assert middle_s(pulse) == pytest.approx(arrival_s(-50, 30), abs=0.0005)


@pytest.mark.parametrize(("half_length", "pace"), [(24, 30), (48, 30), (24, 60), (24, 7)])
def test_a_pulse_lasts_while_the_middle_goes_by(classifier, half_length, pace):
    clip = Shots([(140, -60, GREEN, (24, half_length))], pace, length=600 // pace)
    (pulse,) = replay(clip, classifier, REFERENCE).pulses
    assert pulse.off_s - pulse.on_s == pytest.approx(half_length / pace / FPS, rel=0.05)


def test_between_two_nozzles_one_is_enough_unless_the_object_is_tiny(classifier):
    assert len(replay(Shots([(159, -50, GREEN)]), classifier, REFERENCE).pulses) == 1
    thin = replay(Shots([(160, -50, GREEN, (4, 20))]), classifier, rig_with(classes=classifier.model.classes))
    assert [pulse.pin for pulse in thin.pulses] == [12, 13]


def test_overlapping_pulses_on_one_nozzle_merge(classifier):
    (pulse,) = replay(Shots([(140, -50, GREEN), (140, -110, GREEN)]), classifier, rig_with(min_pulse_ms=30)).pulses
    assert pulse.off_s - pulse.on_s == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize("pace", [45, 70, 100, 170])
def test_a_row_that_moves_further_in_a_frame_than_its_spacing(classifier, pace):
    starts = range(-40, -40 - 62 * 12, -62)
    clip = Shots([(140, y, GREEN if index % 3 else RED) for index, y in enumerate(starts)], pace, length=1400 // pace)
    result = replay(clip, classifier, rig_with(distance_mm=300))
    expected = [arrival_s(y, pace, 300) for index, y in enumerate(starts) if index % 3]
    assert len(result.objects) == 12
    assert [middle_s(pulse) for pulse in result.pulses] == pytest.approx(expected, abs=0.001)


def test_objects_in_the_first_and_last_frames_are_sorted(classifier):
    result = replay(Shots([(140, 300, GREEN), (300, -200, GREEN)], length=12), classifier, REFERENCE)
    expected = [arrival_s(300, 30), arrival_s(-200, 30)]
    assert [middle_s(pulse) for pulse in result.pulses] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(("pace", "length"), [(10, 6), (2, 30), (4, 10)])
def test_a_slow_object_in_a_short_clip_is_not_taken_for_belt(classifier, pace, length):
    (pulse,) = replay(Shots([(140, 100, GREEN)], pace, length), classifier, REFERENCE).pulses
    assert middle_s(pulse) == pytest.approx(arrival_s(100, pace), rel=0.02)


@pytest.mark.parametrize(("spacing", "length"), [(160, 192), (60, 24)])
def test_a_steady_stream_is_not_taken_for_belt(classifier, spacing, length):
    starts = range(-50, 100 - 40 * length, -spacing) if spacing > 100 else range(50, -800, -spacing)
    result = replay(Shots([(140, y, GREEN, (22, 22)) for y in starts], 40, length), classifier, REFERENCE)
    assert [middle_s(pulse) for pulse in result.pulses] == pytest.approx([arrival_s(y, 40) for y in starts], abs=0.001)


def test_an_object_at_twice_the_common_speed_is_followed(classifier):
    clip = Shots([(x, -50, RED) for x in (300, 380, 460, 540)], pace=40)
    for index, frame in clip.frames.items():
        oval(frame, 140, 80 * index - 400, GREEN)
    result = replay(clip, classifier, REFERENCE)
    assert [middle_s(pulse) for pulse in result.pulses] == pytest.approx([arrival_s(-400, 80)], abs=0.001)
    assert (len(result.objects), result.troubles.unjudged) == (5, 0)


def test_a_falling_object_is_met_where_it_will_be(classifier):
    (pulse,) = replay(Shots([(140, -40, GREEN)], pace=20, gain=3), classifier, REFERENCE).pulses
    assert middle_s(pulse) == pytest.approx((np.sqrt(20**2 + 2 * 3 * 760) - 20) / 3 / FPS, abs=0.001)


def test_an_object_that_drifts_is_met_in_its_new_lane(classifier):
    (pulse,) = replay(Shots([(140, -80, GREEN)], drift=3), classifier, REFERENCE).pulses
    assert pulse.pin == 16


def test_lost_frames_are_counted_and_lose_no_object(classifier):
    result = replay(Shots([(140, -50, GREEN)], lost=(7, 8, 12)), classifier, REFERENCE)
    assert (len(result.objects), result.troubles.dropped_frames) == (1, 3)
    assert middle_s(result.pulses[0]) == pytest.approx(arrival_s(-50, 30), abs=0.0005)


def test_latency_moves_no_deadline_and_hurries_the_verdict(classifier):
    (pulse,) = replay(Shots([(140, -50, GREEN)], latency_ms=40), classifier, rig_with(distance_mm=60)).pulses
    assert middle_s(pulse) == pytest.approx(arrival_s(-50, 30, 60), abs=0.001)


def test_a_late_shot_is_counted_and_not_fired(classifier):
    result = replay(Shots([(140, -50, GREEN)], latency_ms=300), classifier, REFERENCE)
    assert (result.pulses, result.troubles.late_shots) == ([], 1)


def test_what_cannot_be_sorted_is_counted(classifier):
    at_side = replay(Shots([(5, -50, GREEN)]), classifier, REFERENCE)
    backwards = replay(Shots([(140, -50, GREEN)]), classifier, rig_with("up"))
    no_nozzle = replay(Shots([(500, -50, GREEN)]), classifier, rig_with(pins=(9, 10)))
    assert (at_side.troubles.unjudged, backwards.troubles.unaimed, no_nozzle.troubles.unaimed) == (1, 1, 1)
    assert at_side.pulses == backwards.pulses == no_nozzle.pulses == []


def test_a_bounce_is_followed(classifier):
    clip = Shots([])
    for index, frame in clip.frames.items():
        after = max(index - 8, 0)
        oval(frame, 140 + 4 * after, 30 * index - 50 - 7 * after, GREEN)
    (pulse,) = replay(clip, classifier, REFERENCE).pulses
    assert (pulse.pin, middle_s(pulse)) == (16, pytest.approx(8 / FPS + arrival_s(190, 23), abs=0.001))


def test_of_two_that_touch_only_the_reject_is_shot(classifier):
    result = replay(Shots([(140, -50, GREEN), (170, -86, RED)]), classifier, REFERENCE)
    assert [each.label for each in result.objects] == ["unripe", "ripe"]
    assert [(pulse.pin, middle_s(pulse)) for pulse in result.pulses] == [
        (12, pytest.approx(arrival_s(-50, 30), abs=1e-3))
    ]


def test_the_next_nozzle_is_used_if_the_nearest_would_take_a_good_neighbour(classifier):
    alone, beside = (
        replay(Shots([(158, -50, GREEN), *more]), classifier, REFERENCE) for more in ([], [(111, -50, RED)])
    )
    assert ([pulse.pin for pulse in alone.pulses], [pulse.pin for pulse in beside.pulses]) == ([12], [13])


def test_a_pulse_is_shortened_to_spare_a_good_object_close_behind():
    verdicts, others = np.zeros(1, VERDICT), np.zeros(1, MOTION)
    fields = ["along_mm", "across_mm", "speed", "length_mm", "width_mm"]
    verdicts["motion"][fields], others[fields] = (0, -92, 1000, 40, 6), (-11, -98, 1000, 6, 6)
    aimer = Aimer(REFERENCE.outlet)
    assert aimer.shots(verdicts) == [(9, 138_000_000, 158_000_000)]
    assert aimer.shots(verdicts, others) == [(9, 143_000_000, 153_000_000)]


def test_a_clump_is_counted_and_blown_by_every_nozzle_under_it(classifier):
    clip = Shots([(x, -30, RED) for x in (400, 480, 560)])
    for index, frame in clip.frames.items():
        cv2.rectangle(frame, (70, 30 * index - 160), (250, 30 * index - 100), RED, cv2.FILLED)
    result = replay(clip, classifier, REFERENCE)
    assert (result.troubles.clumps, result.objects[-1].outlet) == (1, "reject")
    assert [pulse.pin for pulse in sorted(result.pulses, key=lambda pulse: pulse.pin)] == [10, 11, 12, 13, 16, 17]
