"""The real valve process on gpiozero's mock pins. The tests wait for edges; how punctual those are is a benchmark."""

import os
import select
import signal
import time

import pytest

from edge import SortbinError
from edge.clock import SECOND_NS
from edge.valves.link import ValveLink
from edge.valves.messages import Setup
from edge.valves.outputs import ValvesDeadError
from edge.valves.timetable import Limit
from edge.virtual.bank import EDGE, open_bank, wired

pytestmark = pytest.mark.real_time

VALVE, FEEDER, ALARM = 17, 27, 4


class Bench:
    """A valve process with its feeder running and its valve open."""

    def __init__(self, bank, max_on_ns=60 * SECOND_NS, heartbeat_ns=60 * SECOND_NS):
        self._edges, wire = os.pipe()
        limits, steady = {VALVE: Limit(max_on_ns, 0.5)}, (FEEDER, ALARM)
        setup = Setup(limits=limits, feeder=FEEDER, alarm=ALARM, steady=steady, heartbeat_ns=heartbeat_ns)
        self.link, self.levels = ValveLink(wired(setup, bank, wire=wire), [wire]), open_bank(bank)
        self.link.set(FEEDER, True)
        on_ns = time.monotonic_ns() + SECOND_NS // 5
        self.link.schedule([(VALVE, on_ns, on_ns + 50 * SECOND_NS)])
        assert self.edges(2) == {(FEEDER, True), (VALVE, True)}
        assert time.monotonic_ns() >= on_ns

    def edges(self, count):
        return {EDGE.unpack(os.read(self._edges, EDGE.size))[:2] for _ in range(count) if self._has_edge()}

    def _has_edge(self):
        return select.select([self._edges], [], [], 10)[0]


@pytest.fixture
def start(tmp_path):
    benches = []
    yield lambda **options: benches.append(Bench(tmp_path / "bank", **options)) or benches[-1]
    for bench in benches:
        bench.link.process.kill()


OFF = {(VALVE, False), (FEEDER, False)}


def test_it_enforces_the_maximum_on_time_itself(start):
    bench = start(max_on_ns=SECOND_NS // 50)
    assert bench.edges(1) == {(VALVE, False)}
    bench.link.close()
    assert bench.link.misses.cut == 1


@pytest.mark.parametrize("end", [ValveLink.halt, ValveLink.close, lambda link: link.process.terminate()])
def test_a_halt_the_pipes_end_or_sigterm_turns_all_off(start, end):
    bench = start()
    end(bench.link)
    assert bench.edges(2) == OFF


def test_a_missed_heartbeat_turns_all_off_until_it_is_acknowledged(start):
    bench = start(heartbeat_ns=SECOND_NS // 2)
    assert bench.edges(3) == {*OFF, (ALARM, True)}
    bench.link.set(FEEDER, True)
    bench.link.halt()
    bench.link.set(ALARM, False)
    assert bench.edges(1) == {(ALARM, False)}


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_the_sorter_takes_the_pins_of_a_dead_or_hung_valve_process(start, number):
    bench = start(heartbeat_ns=SECOND_NS // 2)
    bench.link.process.send_signal(number)
    give_up_s = time.monotonic() + 10
    with pytest.raises(ValvesDeadError):
        while time.monotonic() < give_up_s:
            bench.link.schedule([])
            select.select([], [], [], 0.01)
    assert [bench.levels[pin] for pin in (VALVE, FEEDER, ALARM)] == [0, 0, 1]


def test_a_machine_with_no_pins_says_so():
    with pytest.raises(SortbinError, match="not a Raspberry Pi or a Jetson"):
        ValveLink(Setup(limits={}))
