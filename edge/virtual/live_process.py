"""The process in which the virtual rig runs in real time. See edge.virtual.live."""

import gc
import mmap
import os
import select
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from edge.virtual import hands
from edge.virtual.bank import EDGE, open_bank
from edge.virtual.board_world import world_of
from edge.virtual.render import rehearse
from edge.virtual.world import Simulation, World

SLOTS = 8  # frames in shared memory


def slots_in(descriptor: int, simulation: Simulation) -> np.ndarray:
    shape = (SLOTS, *simulation.frames_shape)
    os.posix_fallocate(descriptor, 0, int(np.prod(shape)))
    return np.frombuffer(mmap.mmap(descriptor, 0), np.uint8).reshape(shape)


def _serve(world: World, control: Connection, wire: int, until_ns: int) -> None:
    """Take in edges and requests until a time."""
    while ready := select.select([wire, control.fileno()], [], [], max(until_ns - time.monotonic_ns(), 0) / 1e9)[0]:
        if wire in ready:
            if not (edges := os.read(wire, 256 * EDGE.size)):
                raise EOFError
            for edge in EDGE.iter_unpack(edges):
                world.edge(*edge)
        if control.fileno() in ready:
            match control.recv():
                case "marked", *sighting:
                    world.note_marked(*sighting)
                case "adjust", settings:
                    world.adjust(settings)
                case "act", words:
                    control.send(hands.act(world, words))
                case "truth":
                    control.send((world.truth, world.is_clear))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when the sorter hangs up
    control_fd, frames_fd, memory_fd, wire = map(int, sys.argv[2:])
    control, frames = Connection(control_fd), Connection(frames_fd)
    rehearse()
    with suppress(EOFError, ConnectionError):
        simulation, first_ns = control.recv()
        world, bank = world_of(simulation, first_ns), open_bank(Path(sys.argv[1]))
        slots, stale_ns = slots_in(memory_fd, simulation), (SLOTS - 2) * world.scene.period_ns
        gc.freeze()
        for count, (exposed_ns, delivered_ns) in enumerate(world.exposures()):
            if time.monotonic_ns() > delivered_ns + stale_ns:
                continue  # this process was held up, and the frame is lost
            delivered = world.photograph(exposed_ns, slots[count % SLOTS])
            for pin in simulation.control.inputs:
                bank[pin] = pin in world.closed_switches
            _serve(world, control, wire, delivered_ns)
            if delivered and select.select([], [frames], [], 0)[1]:
                frames.send((count % SLOTS, exposed_ns, delivered_ns + stale_ns))


if __name__ == "__main__":
    main()
