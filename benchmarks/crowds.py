"""Crowded and fast belts, trays and the yardstick. A second argument names a folder to keep the models in."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from msgspec.structs import replace

from benchmarks.figures import RIG_FILE, sortbin
from benchmarks.targets import finish, report
from edge.inference.model_file import load
from edge.rig import REFERENCE
from edge.virtual.scene import Feed, Scene
from edge.virtual.stopwatch import Stopwatch
from models.demo import prepare
from models.samples import no_progress
from models.sightings import overlaps

FAST = "[feed]\nspeed_mm_s = 3000\n"
HARD = {
    "a third bouncing": "[feed]\nbouncing = 0.33\nwidth_mm = 160\n",
    "in free fall, a third touching": "[feed]\nspeed_mm_s = 800\nacceleration_mm_s2 = 9810\ntouching = 0.33\n",
    "rolling, a fifth of frames lost": "[feed]\nrolling = true\n[camera]\nloss = 0.2\n",
    "nine in ten touching": "[feed]\ntouching = 0.9\n",
}


def trained(models: Path, photos: Path, *words: str) -> Path:
    if not (model := models / f"{photos.name}.sortbin").exists():
        sortbin("train", photos / "train", "-o", model, *words)
    return model


def yardstick(script: Path, model: Path) -> None:
    for line in subprocess.run([sys.executable, script, model], check=True, stdout=subprocess.PIPE).stdout.splitlines():
        row = json.loads(line)
        ours, peer = row["sortbin"], row["opencv"]
        name = f"{row['objects']} objects, {ours['us']} us against OpenCV's {peer['us']}: times faster"
        report(name, peer["us"] / ours["us"], least=5 if row["objects"] == 4 else 10)
        report(f"  accuracy, against {peer['accuracy']}", ours["accuracy"], least=peer["accuracy"] - 0.005)


def belts(cherries: Path, model: Path) -> None:
    near, far = RIG_FILE.read_text(), RIG_FILE.read_text().replace("distance_mm = 150", "distance_mm = 250")
    assert near != far

    def run(name: str, rig: str, scene: str, rate: int, lost: float, hit: float, *more: str) -> None:
        (rig_file := model.with_name("rig.toml")).write_text(rig)
        (scene_file := model.with_name("scene.toml")).write_text(
            rig.partition("[control]")[0].partition("[camera]")[0] + scene
        )
        words = ["--rig", rig_file, "--scene", scene_file, "--rate", rate, "--seconds", 30, *more]
        result = sortbin("demo", "--model", model, "--photos", cherries, *words)
        report(f"simulated, {name}: fed a second", result["fed"] / 30, least=0.97 * rate)
        report("  touching", result["touching"] / result["fed"])
        report("  rejects removed", result["rejects_removed"], least=0.97)
        report("  good lost", result["good_lost"], most=lost)
        report("  marked objects hit", result["marked_hit"], least=hit)
        report("  late shots", result["late_shots"], most=0 if hit else np.inf)
        report("  valves open, on average", result["air_s"] / 30)

    run("fast", far, FAST, 465, 0.06, 0.995)  # some find no room, and 450 are fed
    run("a third touching", near, "[feed]\ntouching = 0.333\n", 200, 0.07, 0)
    run("fast, seen twice", far, FAST + "[camera]\nfps = 50\n", 200, 0.07, 0)
    for name, scene in HARD.items():
        run(name, near, scene, 200, 0.07, 0)


def loop_work(cherries: Path, model: Path) -> None:
    classifier, sprites = prepare(load(model), cherries, 0, None, no_progress)
    outlet = (replace(REFERENCE.outlet[0], distance_mm=250),)
    scene = Scene(outlet=outlet, feed=Feed(speed_mm_s=3000))
    watch = Stopwatch(classifier, replace(REFERENCE, outlet=outlet), scene, 465, sprites)
    watch.feed()
    report("simulated, fast: the loop's share of one core", watch.run(3000)["cpu_us"].mean() * 120 / 1e6, most=0.1)


def cherry_boxes(trays: Path) -> dict[Path, np.ndarray]:
    keys = "xmin", "ymin", "xmax", "ymax"
    files = (
        (path, ElementTree.parse(path.with_suffix(".xml")).iter("bndbox")) for path in (trays / "test").glob("*.jpg")
    )
    return {path: np.array([[float(box.findtext(key)) for key in keys] for box in boxes]) for path, boxes in files}


def bean_boxes(trays: Path) -> dict[Path, np.ndarray]:
    coco, boxes = json.loads((trays / "test.coco.json").read_text()), {}
    for image in coco["images"]:
        own = np.array([each["bbox"] for each in coco["annotations"] if each["image_id"] == image["id"]], float)
        boxes[trays / image["file_name"]] = np.hstack([own[:, :2], own[:, :2] + own[:, 2:]])
    return boxes


def finding(name: str, model: Path, truth: dict[Path, np.ndarray], recall: float, precision: float) -> None:
    """Each true box is given to one found box at most. What is called unknown counts as not found."""
    found = [each for each in sortbin("classify", model, *truth)["objects"] if each["label"] != "unknown"]
    free = {str(path): np.ones(len(boxes), bool) for path, boxes in truth.items()}
    for each in found:
        shares = overlaps(truth[Path(each["photo"])], np.array(each["box"])) * free[each["photo"]]
        free[each["photo"]][shares.argmax()] &= shares.max() < 0.5
    missed, total = sum(map(np.count_nonzero, free.values())), sum(map(len, free.values()))
    report(f"{name}, {total} objects: recall", 1 - missed / total, least=recall)
    report("  precision", (total - missed) / len(found), least=precision)


def main(data: Path, models: Path) -> None:
    model = trained(models, data / "cherries", "--keep", "ripe", "--group-by", "^[^_]+")
    yardstick(data.parent / "yardstick.py", model)
    loop_work(data / "cherries", model)
    belts(data / "cherries", model)
    cherries, beans = data / "cherry-trays", data / "bean-trays"
    finding("cherry trays", trained(models, cherries), cherry_boxes(cherries), 0.96, 0.98)
    finding("cherry trays, by the model of single cherries", model, cherry_boxes(cherries), 0, 0)
    finding("bean trays", trained(models, beans), bean_boxes(beans), 0.985, 0.985)
    finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path([*sys.argv, scratch][2]))
