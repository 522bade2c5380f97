from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from edge.valves.timetable import Limit, Timetable

LOOSE = Limit(10**6, 0.9)


def run(spans, limit=LOOSE, now=0, woke=None):
    edges = []
    timetable = Timetable({9: limit}, lambda pin, level, due: edges.append((level, due)))
    for on, off in spans:
        timetable.add((9, on, off), now)
    timetable.run_until(10**9, woke)
    assert [level for level, _ in edges] == [True, False] * (len(edges) // 2)
    return [(on, off) for (_, on), (_, off) in zip(edges[::2], edges[1::2], strict=True)], timetable.misses


shots = st.lists(st.tuples(st.integers(0, 2000), st.integers(1, 300)).map(lambda s: (s[0], s[0] + s[1])), max_size=30)


@given(shots)
def test_a_valve_is_open_just_when_some_shot_wants_it(spans):
    pulses, _ = run(spans)
    assert {t for span in pulses for t in range(*span)} == {t for span in spans for t in range(*span)}
    assert all(first[1] < second[0] for first, second in pairwise(pulses))


@given(shots)
def test_no_shots_can_pass_a_valves_limits(spans):
    pulses, _ = run(spans, Limit(100, 0.25))
    assert all(0 < off - on <= 100 for on, off in pulses)
    assert sum(off - on for on, off in pulses) <= 100 + 0.25 * 2300


def test_a_shot_that_is_too_long_is_cut_and_counted():
    pulses, misses = run([(10, 10**8)], Limit(100, 0.5))
    assert (pulses, misses.cut) == ([(10, 110)], 1)


def test_late_shots_are_counted_and_not_fired():
    for when in ({"now": 11}, {"woke": 16}):
        pulses, misses = run([(10, 20), (30, 40)], **when)
        assert (pulses, misses.late) == ([(30, 40)], 1)
