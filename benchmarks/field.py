"""Repairs and drift on the virtual rig with real cherries, driven only through the console. About ten minutes.

python -m benchmarks.field DATA [repairs] [drift] [teaching] [stills]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figures import sortbin
from benchmarks.targets import finish, report
from calibration.background import from_frames
from edge.photo_set import list_photos, pictures_in
from edge.virtual.scene import Feed, Scene
from edge.virtual.sprites import Sprite, cut_out
from edge.vision.finder import Finder, whole
from edge.vision.sizing import ROUNDED
from models.photos import read_photo
from tests.bins import Bin

SECONDS = 126  # over 12,000 objects
GUIDED = Scene(feed=Feed(width_mm=168))  # the side guides leave room for the camera to shift

HARMS = {
    "light dimmed to 45%": ["light 0.45"],
    "a warm cast": ["cast_rgb 1.25 1 0.7"],
    "vignetting of 55%": ["vignetting 0.55"],
    "camera shifted 15 mm across": ["shift_across_mm 15"],
    "camera shifted 15 mm along": ["shift_along_mm 15"],
    "valves 12 ms slower": ["valve_delay_ms 14"],
}
HARMS["all together"] = [change for changes in HARMS.values() for change in changes]
_BINS = count()


@dataclass
class Bench:
    data: Path
    scratch: Path
    model: Path
    lessons: list[Sprite]
    exam: list[Sprite]

    def bin(self, scene: Scene = GUIDED, **options: object) -> Bin:
        options = {"model": self.model, "sprites": self.exam, **options}
        return Bin(self.scratch / str(next(_BINS)), scene=scene, **options)


def _sort(name: str, sorter: Bin, untouched: tuple[float, float] | None = None) -> tuple[float, float]:
    removed, lost = sorter.sort(SECONDS)
    report(f"{name}: objects", sorter.machine.truth().fed, least=12_000)
    report("  rejects removed", removed, least=untouched[0] - 0.01 if untouched else 0)
    report("  good lost", lost, most=untouched[1] + 0.01 if untouched else 1)
    print(
        f"  light {sorter.last['light']}, dirt {sorter.last['dirt']}, {sorter.last['fault'] or sorter.last['warnings']}"
    )
    return removed, lost


def _commissioned(bench: Bench, changes: list[str]) -> Bin:
    sorter = bench.bin()
    sorter.calibrate_light()
    for change in changes:
        sorter.ask(f"sim set {change}")
    return sorter


def repairs(bench: Bench) -> None:
    untouched = _sort("untouched", _commissioned(bench, []))
    for name, changes in HARMS.items():
        harmed = _commissioned(bench, changes)
        removed, lost = harmed.sort(20)
        fault = harmed.last["fault"]
        cost = 1 if fault else max(untouched[0] - removed, lost - untouched[1])
        report(f"{name}, not repaired: {f'fault {fault}' if fault else 'share lost'}", cost, least=0.05)
        sorter = _commissioned(bench, changes)
        sorter.calibrate_light()
        sorter.calibrate_sheet()
        assert "error" not in (answer := sorter.calibrate_timing()), answer
        _sort("  after light, sheet and timing", sorter, untouched)


def drift(bench: Bench) -> None:
    untouched, minutes = _sort("untouched", bench.bin()), SECONDS / 60
    cases = {
        "light fading 25%": [f"fade_per_min {0.25 / minutes}"],
        "stains growing over 30% of the belt": [f"stains_per_min {0.3 / minutes}"],
        "the same on a chute": ["moving no", f"stains_per_min {0.3 / minutes}"],
        "a seam and glare": ["seam_mm 3", "glare 3"],
    }
    for name, changes in cases.items():
        sorter = bench.bin()
        sorter.ask(*(f"sim set {change}" for change in changes))
        _sort(name, sorter, untouched)


def _taught(bench: Bench, sorter: Bin, classes: list[str], *answers: str) -> Bin:
    """Teach from the training photos, and return a bin that has the new model and is fed the test photos."""
    for label in classes:
        sorter.ask(f"teach {label}")
        sorter.pour(30, label)
        began_s, answer = time.perf_counter(), sorter.ask("")
    report("  from Enter to the accuracy, computing, s", time.perf_counter() - began_s, most=5)
    report("  cross-validated on the board", answer["balanced_accuracy"])
    sorter.ask("accept taught", *answers)
    return Bin(sorter.card, scene=sorter.machine.world.scene, model=None, sprites=bench.exam)


def _check(sorter: Bin, classes: list[str]) -> None:
    recalls = []
    for label in classes:
        sorter.ask(f"check {label}")
        fed = sum(sprite.label == label for sprite in sorter.sprites)
        recalls.append(sorter.pour(fed, label).ask("")["counts"][label] / fed)
    report("  balanced accuracy by check, on the test photos", float(np.mean(recalls)), least=0.93)


def teaching(bench: Bench) -> None:
    classes, yellow = sorted({sprite.label for sprite in bench.exam}), Scene(feed=Feed(variety="yellow"))
    sorter = bench.bin(yellow, sprites=bench.lessons)
    sorter.sort(10)
    assert sorter.last["fault"] == "too-many-rejects", sorter.last
    report("a yellow variety: objects fed before the feeder stopped", sorter.machine.truth().fed, most=300)
    sorter = _taught(bench, sorter, classes)
    _check(sorter, classes)
    _sort("  sorting", sorter, (0.94, 0.06))
    for seed in range(3):
        print(f"From no model, handfuls no. {seed + 1}:")
        _check(_taught(bench, bench.bin(model=None, sprites=bench.lessons, seed=seed), classes, "ripe"), classes)


def stills(bench: Bench) -> None:
    pictures = [cv2.imread(str(path)) for path in pictures_in(bench.data / "rig-stills" / "one")]
    finder = Finder(from_frames(pictures), ROUNDED)
    counts = np.array([len(whole(finder.find(picture))) for picture in pictures])
    report(f"of {len(counts)} stills, with exactly one object", float(np.mean(counts == 1)), least=0.95)


def _sprites(folder: Path, stride: int) -> list[Sprite]:
    cut = (cut_out(read_photo(photo.path).pixels, photo.label) for photo in list_photos(folder)[::stride])
    return [sprite for sprite in cut if sprite]


def main(data: Path, names: list[str]) -> None:
    parts: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (repairs, drift, teaching, stills)}
    with tempfile.TemporaryDirectory() as scratch:
        cherries, model = data / "cherries", Path(scratch) / "cherries.sortbin"
        sortbin("train", cherries / "train", "--keep", "ripe", "--group-by", "^[^_]+", "-o", model)
        bench = Bench(data, Path(scratch), model, _sprites(cherries / "train", 3), _sprites(cherries / "test", 1))
        for name in names or parts:
            parts[name](bench)
    finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
