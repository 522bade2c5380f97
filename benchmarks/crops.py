"""Measure the default recipe on each real photo set, and fail if a figure misses its target."""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from benchmarks.figures import sortbin
from benchmarks.targets import finish, report
from edge.photo_set import list_photos
from edge.rig import Belt
from edge.virtual.scene import Optics, Scene
from edge.virtual.sprites import Sprite, cut_out_all
from models.photos import read_photo
from tests.bins import Bin

GROUPS = "--group-by", "^[^_]+"
SETS = {
    "cherries": (0.98, (*GROUPS, "--keep", "ripe")),
    "beans": (0.9, ()),
    "apples": (0, GROUPS),
    "leaves": (0.994, ()),
}


def crop(data: Path, name: str, model: Path) -> float:
    (least, words), start_s = SETS[name], time.perf_counter()
    trained = sortbin("train", data / name / "train", "-o", model, *words)
    seconds, kinds = time.perf_counter() - start_s, {each["kind"] for each in trained["warnings"]}
    tested = sortbin("evaluate", model, data / name / "test")
    chosen = f"{trained['classifier']}, {len(trained['features'])} features at {trained['patch_px']} px"
    report(f"{name} ({chosen}; warnings {sorted(kinds)}): balanced accuracy", tested["balanced_accuracy"], least)
    report("  wrong", round((1 - tested["accuracy"]) * tested["objects"]), most=3 if name == "apples" else np.inf)
    gap, is_warned = trained["balanced_accuracy"] - tested["balanced_accuracy"], kinds & {"leak", "few-photos"}
    report(f"  under the printed {trained['balanced_accuracy']:.4f} by", gap, *(() if is_warned else (-0.03, 0.03)))
    report("  leak warnings", "leak" in kinds, name == "apples", name == "apples")
    report("  unknown", tested["unknown_share"])
    report("  training, s", seconds, most=300)
    report("  us an object, on a known belt", trained["us_per_object"], most=1000)
    report("  us an object, with learning each photo's background", tested["us_per_object"], most=1000)
    return tested["balanced_accuracy"]


def turned_leaves(data: Path, model: Path, upright: float) -> None:
    rng, folder = np.random.default_rng(0), model.with_name("turned")
    for photo in list_photos(data / "leaves/test"):
        pixels = read_photo(photo.path).pixels
        side, size = round(np.hypot(*pixels.shape[:2])), np.array(pixels.shape[1::-1])
        turn = cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(0, 360), 1)
        turn[:, 2] += (side - size) / 2
        (folder / photo.label).mkdir(parents=True, exist_ok=True)
        turned = cv2.warpAffine(pixels, turn, (side, side), borderValue=np.median(pixels[0], axis=0).tolist())
        cv2.imwrite(str(folder / photo.label / f"{photo.path.stem}.bmp"), turned)
    report("  turned at random", sortbin("evaluate", model, folder)["balanced_accuracy"], least=upright - 0.005)


def sprites_of(folder: Path, every: int = 1) -> list[Sprite]:
    photos = list_photos(folder)[::every]
    return cut_out_all(photos, None, (read_photo(each.path).pixels for each in photos))


def checked(sorter: Bin, count: int, label: str = "") -> dict[str, int]:
    sorter.ask("check")
    return sorter.pour(count, label).ask("")["counts"]


def on_the_rig(data: Path, model: Path, on_photos: float) -> None:
    """All simulated, and through the console."""
    cherries = sprites_of(data / "cherries/test")
    for name, sprites in (("beans", sprites_of(data / "beans/test", 4)), ("leaves", sprites_of(data / "leaves/test"))):
        counts = checked(Bin(model.with_name(name), model=model, sprites=sprites), len(sprites))
        report(f"cherry model, {sum(counts.values())} {name}: unknown", counts["unknown"] / sum(counts.values()), 0.95)
    sorter, labels = Bin(model.with_name("same"), model=model, sprites=cherries), sorted({e.label for e in cherries})
    sizes = {label: sum(each.label == label for each in cherries) for label in labels}
    rows = [checked(sorter, count, label) for label, count in sizes.items()]
    report(
        "  cherries: unknown", sum(row["unknown"] for row in rows) / sum(sum(row.values()) for row in rows), most=0.01
    )
    optics = Optics(belt_rgb=(60, 110, 190), light=0.7, cast_rgb=(1.2, 1.0, 0.75))
    other = replace(Scene(), belt=Belt("down", 0.4), camera=optics)
    sorter = Bin(model.with_name("other"), model=model, sprites=cherries, scene=other)
    sorter.calibrate_light()
    sorter.calibrate_sheet()
    rows = [checked(sorter, count, label) for label, count in sizes.items()]
    score = np.mean([row[label] / sum(row.values()) for label, row in zip(labels, rows, strict=True)])
    report("  a blue belt, another scale and a dim warm lamp, calibrated; unknown is wrong", score, on_photos - 0.02)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or SETS:
            score = crop(data, name, model := Path(scratch) / f"{name}.sortbin")
            if more := {"cherries": on_the_rig, "leaves": turned_leaves}.get(name):
                more(data, model, score)
    finish()
