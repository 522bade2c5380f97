"""Timing the frame loop on the virtual rig. Drawing the frames is left out of the times."""

import math
import time
from collections.abc import Callable
from itertools import islice

import numpy as np
from msgspec.structs import replace

from calibration.background import from_frames
from edge.cameras.camera import Frame, frames_of
from edge.garbage import collected_by_hand
from edge.inference.classifier import Classifier
from edge.rig import Control, Rig
from edge.sorting.loop import Sorter
from edge.sorting.rehearsal import rehearse
from edge.virtual.drawn import draw_cherries
from edge.virtual.scene import Scene
from edge.virtual.sprites import Sprite
from edge.virtual.stepped import SteppedRig
from edge.virtual.world import Simulation

TIMED = np.dtype([("us", np.float64), ("cpu_us", np.float64), ("objects", np.int64)])  # a frame; objects in view


class Stopwatch:
    """The belt is empty until `feed`."""

    def __init__(
        self, classifier: Classifier, rig: Rig, scene: Scene, rate: float, sprites: list[Sprite] | None = None
    ) -> None:
        rig, self._scene = replace(rig, control=Control(), side_camera=()), scene
        rehearse(classifier, rig)
        simulation = Simulation(scene, sprites or draw_cherries(8, 0), frozenset(["ripe"]), rate, 0, rig.control)
        self._machine = machine = SteppedRig(simulation)
        self._frames = frames_of(machine)
        self.empty = next(self._frames).pixels.copy()
        background, keep = from_frames(frame.pixels for frame in islice(self._frames, 4)), classifier.model.keep
        self._sorter = Sorter(classifier, keep, rig, background, scene.period_ns, machine.valves(rig), machine.clock)

    def feed(self) -> None:
        """Start the feeder, and sort until the view is full."""
        scene, world = self._scene, self._machine.world
        world.feeder.switch(True, self._machine.clock(), world.bodies)
        self.run(math.ceil(1.5 * scene.view.length_mm / scene.feed.speed_mm_s * scene.camera.fps))

    def run(self, frames: int, watch: Callable[[Frame], object] = lambda frame: None) -> np.ndarray:
        """Return a TIMED row for each frame."""
        rows = np.empty(frames, TIMED)
        with collected_by_hand() as collect:
            for index, frame in enumerate(islice(self._frames, frames)):
                start_ns, start_cpu_ns = time.perf_counter_ns(), time.thread_time_ns()
                self._sorter.step(frame)
                cpu_ns, took_ns = time.thread_time_ns() - start_cpu_ns, time.perf_counter_ns() - start_ns
                rows[index] = took_ns / 1000, cpu_ns / 1000, len(self._sorter.tracker.tracks)
                watch(frame)
                collect()
        return rows
