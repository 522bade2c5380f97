"""Measure the recipes for surfaces on real timber, and fail if a figure misses its target."""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figures import sortbin
from benchmarks.targets import finish, report
from edge.inference.model_file import load
from edge.inference.sights import Discs
from edge.surface import disc_features
from edge.surface.strips import Strip, board_mask
from edge.vision.finder import as_frame

BY_RUN = "--group-by", "^[^_]+"


def plain_opencv(pixels: np.ndarray, discs: Discs, kernels: list[np.ndarray]) -> list[float]:
    """Set B of a strip that is already cropped, by the calls that a careful user of OpenCV would make."""
    grey, levels = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.arange(256)
    light = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, kernels[0])
    dark = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, kernels[1])
    marks = [
        cv2.threshold(*each, 255, cv2.THRESH_BINARY)[1] for each in zip((light, dark), discs.thresholds, strict=True)
    ]
    row = [1000 * cv2.countNonZero(each) / grey.size for each in marks]
    for picture in (cv2.add(light, dark), cv2.max(*marks)):
        row += list(np.log1p(cv2.dct(picture.astype(np.float32))[:8, :8].ravel()[:30] ** 2))
    for picture in (grey, light, dark):
        shares = cv2.calcHist([picture], [0], None, [256], [0, 256]).ravel() / grey.size
        gaps = levels - shares @ levels
        spread = shares @ gaps**2 + 1e-6
        row += [shares @ levels, spread, shares @ gaps**3 / spread**1.5, shares @ gaps**4 / spread**2 - 3]
        row += list(np.searchsorted(shares.cumsum(), [0.1, 0.5, 0.9]))
    return row


def feature_speed(model: Path, photos: list[Path]) -> None:
    cv2.setNumThreads(1)
    levels, tuned = (loaded := load(model).model).levels, loaded.stages[0]
    for discs in (tuned, Discs((16, 16), tuned.thresholds, tuned.names)):
        kernels = [cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * n + 1,) * 2) for n in discs.radii_px]
        times_s = []
        for pixels in (cv2.imread(str(path)) for path in photos):
            strip = Strip(as_frame(pixels), board_mask(pixels, levels))
            cropped = pixels[np.ix_(*disc_features.board_lines(strip))]
            start_s = time.process_time()
            discs.look(strip)
            middle_s = time.process_time()
            plain_opencv(cropped, discs, kernels)
            times_s.append((middle_s - start_s, time.process_time() - middle_s))
        ours, peer = 1e6 * np.median(times_s, axis=0)
        name = f"features with discs of {discs.radii_px}, {ours:.0f} us against OpenCV's {peer:.0f}: times faster"
        report(name, peer / ours, least=4 * (discs is tuned))


def published(boards: Path, model: Path) -> None:
    words = "--recipe", "board-surface", *BY_RUN, "--compare", "--test", boards / "test"
    for row in sortbin("train", boards / "train", "-o", model, *words)["comparison"]:
        print(f"| {row['name']} | {row['held_out']:.1%} | {row['test']:.1%} | {row['auc']:.3f} |")
    tested = sortbin("evaluate", model, boards / "test")
    report("board-surface: balanced accuracy", tested["balanced_accuracy"], least=0.9)
    report("  AUC", tested["auc"])
    feature_speed(model, sorted(boards.glob("test/*/*.jpg"))[::6])


def our_own(data: Path, model: Path) -> None:
    def tested(folder: str, *words: str) -> dict:
        start_s = time.perf_counter()
        trained = sortbin("train", data / folder, "-o", model, "--recipe", "surface", *BY_RUN, *words)
        print(f"({time.perf_counter() - start_s:.0f} s; held out {trained['balanced_accuracy']}, AUC {trained['auc']})")
        return sortbin("evaluate", model, data / "boards/test")

    report("surface from clear strips alone: AUC", tested("boards/train/clear")["auc"], least=0.93)
    result = tested("boards/train", "--false-alarms", "2%")
    report("surface set for 2% false alarms: caught", result["sensitivity"], least=0.92)
    report("  false alarms", result["false_alarms"])
    result = tested("boards/train")
    report("surface: balanced accuracy", result["balanced_accuracy"], least=0.97)
    report(f"  AUC, from {result['intervals']['auc']}", result["auc"], least=0.995)
    report("  us a strip", result["us_per_object"])
    boxes = sortbin("evaluate", model, data / "board-frames")["boxes"]
    report("board-frames: boxes touched", boxes["touched"], least=0.8)
    report("  area flagged", boxes["area_flagged"], most=0.15)
    report("  false boxes a frame", boxes["false_per_frame"])
    for name, words in (("virtual clock", ()), ("real time", ("--real-time",))):
        marking = sortbin("demo", "--model", model, "--photos", data / "board-frames", "--seconds", 9, *words)[
            "marking"
        ]
        report(f"simulated at 1 m/s, {name}, {marking}: marked", marking["marked"] / marking["reports"], least=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        published(Path(sys.argv[1]) / "boards", Path(scratch) / "published.sortbin")
        our_own(Path(sys.argv[1]), Path(scratch) / "surface.sortbin")
    finish()
