"""What `sortbin bench` measures: the whole loop and `Grader.grade`, from small frames to large and crowded ones."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from edge.cameras.camera import Frame
from edge.grader import Grader
from edge.inference.classifier import Classifier
from edge.rig import REFERENCE
from edge.virtual.scene import Feed, Optics, Scene
from edge.virtual.stopwatch import Stopwatch

Case = tuple[int, int, int, float]  # width, height, objects in view, and the share of them that touch

CASES: tuple[Case, ...] = (
    *((320, 240, count, 0) for count in (1, 8)),
    *((640, 480, count, 0) for count in (3, 30)),
    (640, 480, 30, 1 / 3),
    *((1456, 1088, count, 0) for count in (3, 30, 300)),
)


@dataclass(frozen=True)
class Timing:
    width_px: int
    height_px: int
    objects: float  # in view, on average
    touching: float
    loop_us: int  # the median frame
    slowest_us: int
    grade_us: int
    core_share: float  # of the time that the loop takes, at 120 frames a second
    objects_per_s: int  # that went by


def time_case(path: Path, classifier: Classifier, case: Case, frames: int) -> Timing:
    """Drawn cherries of 48 pixels pass at the reference speed."""
    width_px, height_px, objects, touching = case
    scene = Scene(camera=Optics(width_px=width_px, height_px=height_px), feed=Feed(touching=touching))
    rate = objects * scene.feed.speed_mm_s / (scene.view.length_mm - scene.feed.size_mm)
    view, outlet = scene.view, REFERENCE.outlet[0]
    pitch_mm = view.width_mm / len(outlet.pins)
    spanning = replace(
        outlet, distance_mm=view.length_mm, pitch_mm=pitch_mm, first_nozzle_mm=(pitch_mm - view.width_mm) / 2
    )
    watch = Stopwatch(classifier, replace(REFERENCE, outlet=(spanning,)), scene, rate)
    grader, grades_ns = Grader(path, watch.empty, view.mm_per_px), []

    def grade(frame: Frame) -> None:
        start_ns = time.perf_counter_ns()
        grader.grade(frame.pixels)
        grades_ns.append(time.perf_counter_ns() - start_ns)

    watch.feed()
    rows = watch.run(frames)
    watch.run(min(frames, 50), grade)
    seen = float(rows["objects"].mean())
    return Timing(
        width_px=width_px,
        height_px=height_px,
        objects=round(seen, 1),
        touching=round(touching, 2),
        loop_us=round(np.median(rows["us"])),
        slowest_us=round(rows["us"].max()),
        grade_us=round(np.median(grades_ns) / 1000),
        core_share=round(float(rows["us"].mean()) * scene.camera.fps / 1e6, 4),
        objects_per_s=round(rate * min(seen / objects, 1)),
    )
