"""Measure grading and sorting on real cherries, and fail if a figure misses its target."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.targets import finish, report

RIG_FILE = Path(__file__).parent.parent / "examples" / "rig.toml"


def sortbin(*words: object) -> Any:
    command = [Path(sys.executable).with_name("sortbin"), *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def grading(cherries: Path, model: Path) -> None:
    start = time.perf_counter()
    trained = sortbin("train", cherries / "train", "--keep", "ripe", "--group-by", "^[^_]+", "-o", model)
    report("training, s", time.perf_counter() - start, most=120)
    report(f"held-out balanced accuracy ({trained['classifier']})", trained["balanced_accuracy"])
    report("test balanced accuracy", sortbin("evaluate", model, cherries / "test")["balanced_accuracy"], least=0.97)


def sorting(cherries: Path, model: Path) -> None:
    demo = ["demo", "--photos", cherries, "--seconds", 60]
    for name, words in (("virtual clock", []), ("real time", ["--real-time", "--model", model])):
        result = sortbin(*demo, *words)
        report(f"simulated, {name}: fed", result["fed"])
        report("  rejects removed", result["rejects_removed"], least=0.97)
        report("  good lost", result["good_lost"], most=0.05)
        report("  marked objects hit", result["marked_hit"], least=0.995)
        report("  late shots", result["late_shots"], most=0)
    wrong = model.with_name("wrong.toml")
    wrong.write_text(RIG_FILE.read_text().replace("valve_delay_ms = 2.0", "valve_delay_ms = 17.0"))
    removed = sortbin(*demo, "--model", model, "--rig", wrong)["rejects_removed"]
    report("simulated, valve delay 15 ms wrong: rejects removed", removed, most=0.1)


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "cherries.sortbin"
        grading(data / "cherries", model)
        sorting(data / "cherries", model)
    finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
