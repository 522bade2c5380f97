import gc

from edge.garbage import collected_by_hand
from edge.sorting.load import Load, Shedding
from tests.bins import FEEDER, Bin


def slowed(sorter, work_ms):
    """Make finding, and each new object, take time on the virtual clock."""
    sorter.start().run(1)
    finder, clock = sorter.service.line.sorter.finder, sorter.machine.clock
    cut = finder.cut

    def slow_cut(blobs, *rest):
        clock.now_ns += round(work_ms * 1e6 * len(blobs))
        return cut(blobs, *rest)

    finder.cut = slow_cut
    return sorter


def test_work_is_shed_in_order_and_taken_up_again():
    load, seen = Load(1000), []
    for work_ns in [1050] * 20 + [100] * 20:
        load.note(work_ns)
        seen.append(load.shedding)
    assert (list(dict.fromkeys(seen)), seen[-1]) == (list(Shedding), Shedding.NOTHING)


def test_one_slow_frame_sheds_nothing():
    load = Load(1000)
    for work_ns in (200, 200, 50_000, 200):
        load.note(work_ns)
        assert not load.shedding


def test_a_board_that_is_busy_but_keeps_up_sorts_on(tmp_path):
    sorter = slowed(Bin(tmp_path), 1.5).run(4)
    assert (sorter.status.fault, sorter.status.troubles["unjudged"]) == (None, 0)


def test_a_board_that_cannot_keep_up_stops_the_feeder_and_marks_the_lot(tmp_path):
    sorter = slowed(Bin(tmp_path, rate=300), 6).run(4, lambda status: status.fault)
    assert (sorter.status.fault, FEEDER in sorter.high) == ("overloaded", False)
    assert sorter.status.troubles["shed_frames"] > 0
    assert sorter.lots[0].holds_unsorted


def test_status_tells_the_air_used(tmp_path):
    sorter = Bin(tmp_path).start().run(3)
    assert 0.9 < sorter.status.rates.open_valves * 3 / sorter.machine.truth().air_s < 1.1


def test_garbage_is_collected_only_when_asked():
    starts = []
    gc.callbacks.append(note := lambda phase, _: starts.append(phase))
    try:
        with collected_by_hand() as collect:
            starts.clear()
            for _ in range(5000):
                (cycle := []).append(cycle)
            assert not starts
            collect()
            assert starts == ["start", "stop"]
    finally:
        gc.callbacks.remove(note)
    assert gc.isenabled()
