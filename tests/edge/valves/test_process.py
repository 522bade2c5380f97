"""The real valve process on gpiozero's mock pins. The tests wait for edges; how punctual those are is a benchmark."""

import os
import select
import signal
import time

import pytest

from edge import SortbinError
from edge.valves.link import ValveLink
from edge.valves.messages import Setup
from edge.valves.timetable import Limit
from edge.virtual.wire import EDGE

SECOND = 10**9


@pytest.fixture
def start():
    reading, writing = os.pipe()
    links = []

    def next_edge():
        assert select.select([reading], [], [], 10)[0], "no edge came"
        return EDGE.unpack(os.read(reading, EDGE.size))

    def start(max_on_ns=60 * SECOND, heartbeat_ns=60 * SECOND):
        limits = {17: Limit(max_on_ns, 0.5)}
        setup = Setup("edge.virtual.wire:open_pins", {"descriptor": writing}, limits, heartbeat_ns=heartbeat_ns)
        links.append(link := ValveLink(setup, [writing]))
        on_ns = time.monotonic_ns() + SECOND // 5
        link.schedule([(17, on_ns, on_ns + 50 * SECOND)])
        pin, level, time_ns = next_edge()
        assert (pin, level, time_ns >= on_ns) == (17, True, True)
        return link, next_edge

    yield start
    for link in links:
        link.process.kill()
    os.close(reading)
    os.close(writing)


def test_it_enforces_the_maximum_on_time_itself(start):
    link, next_edge = start(max_on_ns=SECOND // 50)
    assert next_edge()[:2] == (17, False)
    link.close()
    assert link.misses.cut == 1


def test_it_closes_the_valves_when_the_pipe_ends(start):
    link, next_edge = start()
    link.close()
    assert next_edge()[:2] == (17, False)


def test_it_closes_the_valves_when_the_heartbeat_stops(start):
    _, next_edge = start(heartbeat_ns=SECOND // 2)
    assert next_edge()[:2] == (17, False)


def test_it_closes_the_valves_on_sigterm_and_the_sorter_learns_of_it(start):
    link, next_edge = start()
    link.process.send_signal(signal.SIGTERM)
    assert next_edge()[:2] == (17, False)
    link.process.wait()
    with pytest.raises(SortbinError, match="valve process"):
        link.schedule([])
