"""How long each feature takes through each interface, and how that grows. It needs no photos: all is drawn.

Name some of the parts, or none for all: tail, growth, commands, console, photos.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figures import RIG_FILE, sortbin
from benchmarks.targets import finish, report
from edge.inference.model_file import load
from edge.rig import REFERENCE
from edge.virtual import DRAWN_MODEL
from edge.virtual.scene import Scene
from edge.virtual.stopwatch import Stopwatch
from models.demo import write_drawn_photos
from tests.bins import Bin

_ENOUGH = 2000  # frames with one count of objects, for a 99.9th percentile
_ABOUT_TEN = 11


def command(*words: object) -> tuple[float, float]:
    """Return the seconds that a command takes, and the megabytes of its largest process."""
    start = time.perf_counter()
    program = Path(sys.executable).with_name("sortbin")
    process = subprocess.Popen([program, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, words
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def tail(_: Path) -> None:
    watch = Stopwatch(load(DRAWN_MODEL), REFERENCE, Scene(), 100)
    watch.feed()
    rows = watch.run(100_000)
    report("100,000 frames at 100 objects a second: median us", np.median(rows["us"]))
    report("  slowest us", rows["us"].max())
    report("  slowest us of processor time", rows["cpu_us"].max())
    groups = [rows["us"][rows["objects"] == count] for count in np.flatnonzero(np.bincount(rows["objects"]) >= _ENOUGH)]
    report(
        "  p99.9 over the median, for the worst count of objects",
        max(np.quantile(e, 0.999) / np.median(e) for e in groups),
        most=3,
    )


def growth(_: Path) -> None:
    cases = sortbin("bench")["cases"]
    for each in cases:
        print(json.dumps(each))
    tiny, _, _, _, _, empty, some, crowd = cases
    for key in ("loop_us", "grade_us"):
        report(f"ten times the objects: {key}, times", crowd[key] / some[key], most=_ABOUT_TEN)
        report(f"twenty times the pixels: {key}, times", empty[key] / tiny[key], most=2 * _ABOUT_TEN)


def commands(folder: Path) -> None:
    write_drawn_photos(photos := folder / "photos", 10, 0)
    command("demo", "--model", DRAWN_MODEL, "--seconds", 2, "--video", clip := folder / "clip.mp4")
    one, large = next(photos.glob("*/*.png")), folder / "large.jpg"
    cv2.imwrite(str(large), np.tile(cv2.imread(str(one)), (30, 40, 1)))
    (card := folder / "card").mkdir()
    Bin(folder / "bin").sort(1)
    for name, most_s, words in (
        ("--help", 0.3, ["--help"]),
        ("classify, one photo", 1.5, ["classify", DRAWN_MODEL, one]),
        ("classify, a photo of 1,200 objects", 3, ["classify", DRAWN_MODEL, large]),
        ("inspect", 1.5, ["inspect", DRAWN_MODEL]),
        ("recipes", 0.5, ["recipes"]),
        ("push", 1.5, ["push", DRAWN_MODEL, card]),
        ("lots", 0.5, ["lots", "--state", folder / "bin" / "state"]),
        ("replay, 2 s of belt", 5, ["replay", clip, "--model", DRAWN_MODEL, "--rig", RIG_FILE]),
        ("demo, 2 s of belt", 5, ["demo", "--model", DRAWN_MODEL, "--seconds", 2]),
    ):
        report(f"{name}, s", np.median([command(*words)[0] for _ in range(5)]), most=most_s)


def console(folder: Path) -> None:
    sorter = Bin(folder).start().run(2)
    for line in (
        "status",
        "help",
        "classes",
        "sensitivity ripe",
        "send ripe pass",
        "models",
        "lots",
        "log",
        "rig",
        "view",
    ):
        start = time.perf_counter()
        sorter.ask(line)
        report(f"console {line}, ms", 1000 * (time.perf_counter() - start), most=250)
    sorter.finish().ask("teach new")
    sorter.teach("ripe", 100), sorter.ask("teach unripe"), sorter.pour(100, "unripe")
    start = time.perf_counter()
    sorter.ask("")
    report("console teach, learning from 200 objects, s", time.perf_counter() - start, most=5)


def photos(folder: Path) -> None:
    last: dict[str, float] = {}
    for count in (40, 400, 4000, 40_000):
        with ProcessPoolExecutor(1) as apart:  # a command's peak memory would include that of this process
            apart.submit(write_drawn_photos, own := folder / str(count), count // 4, 0).result()
        model = folder / "model.sortbin"
        if not last:  # so that compiling is not timed
            command("train", own, "-o", model)
            command("evaluate", model, own)
        for words in (["train", own, "-o", model], ["evaluate", model, own]):
            seconds, megabytes = command(*words)
            report(f"{words[0]}, {count} photos, s", seconds, most=_ABOUT_TEN * last.get(words[0], np.inf))
            report("  MB in the largest process", megabytes)
            last[words[0]] = seconds


if __name__ == "__main__":
    for part in (tail, growth, commands, console, photos):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
    finish()
