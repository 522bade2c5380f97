"""The process in which the virtual rig runs in real time. See edge.virtual.live."""

import mmap
import os
import select
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection

import numpy as np

from edge.virtual.scene import Scene
from edge.virtual.wire import EDGE
from edge.virtual.world import World

SLOTS = 8  # frames in shared memory


def slots_in(descriptor: int, scene: Scene) -> np.ndarray:
    shape = (SLOTS, scene.camera.height_px, scene.camera.width_px, 3)
    os.ftruncate(descriptor, int(np.prod(shape)))
    return np.frombuffer(mmap.mmap(descriptor, 0), np.uint8).reshape(shape)


def _serve(world: World, control: Connection, wire: int, until_ns: int) -> None:
    """Take in edges and requests until a time."""
    while ready := select.select([wire, control.fileno()], [], [], max(until_ns - time.monotonic_ns(), 0) / 1e9)[0]:
        if wire in ready:
            for edge in EDGE.iter_unpack(os.read(wire, 256 * EDGE.size)):
                world.jets.edge(*edge)
        if control.fileno() in ready:
            match control.recv():
                case "feed", running, time_ns:
                    world.feeder.switch(running, time_ns)
                case "marked", time_ns, x_px, y_px:
                    world.note_marked(time_ns, x_px, y_px)
                case "truth":
                    control.send((world.truth, len(world.bodies)))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when the sorter hangs up
    control_fd, frames_fd, memory_fd, wire = map(int, sys.argv[1:])
    control, frames = Connection(control_fd), Connection(frames_fd)
    with suppress(EOFError, ConnectionError):
        world = World(control.recv())
        slots = slots_in(memory_fd, world.scene)
        world.rehearse(slots[0])
        stale_ns = (SLOTS - 2) * world.scene.period_ns
        for count, (exposed_ns, delivered_ns) in enumerate(world.exposures(time.monotonic_ns())):
            if time.monotonic_ns() < delivered_ns + stale_ns:  # or this process was held up, and the frame is lost
                world.photograph(exposed_ns, slots[count % SLOTS])
                _serve(world, control, wire, delivered_ns)
                if select.select([], [frames], [], 0)[1]:
                    frames.send((count % SLOTS, exposed_ns, delivered_ns + stale_ns))


if __name__ == "__main__":
    main()
