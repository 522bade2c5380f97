"""Damaged and hostile models, and nonsense for the console. The tests try a few, and `make fuzz` many."""

import io
import json
import random
import re
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from edge import Grader, SortbinError
from edge.archives import as_npy, zipped
from edge.console.commands.rig import values_of
from edge.console.commands.table import COMMANDS
from edge.errors import is_plain
from edge.inference import stages
from edge.inference.confusion import Confusion
from edge.inference.model_file import load
from edge.phrases import catalogue
from edge.records.memory import Memory
from edge.records.store import Store
from edge.rig import REFERENCE
from edge.sorting.rehearsal import rehearse
from edge.wiring import safely_wired
from tests.bins import FEEDER, Bin
from tests.pictures import GREEN, RED, ROOT, belt, oval

MODELS = sorted((ROOT / "tests" / "stored").glob("format-*/models/*.sortbin"))
NAMES = (
    "../../up",
    "C:\\x",
    "con",
    "=1+1",
    "<b>",
    "'; DROP TABLE lots;--",
    "\x1b[2J",
    "{0}{x}",
    "%s",
    "ñ\u202e",
    "." * 70,
)
_NUMBERS = 0, 1, -1, 2, 3, 64, 65, 127, 128, 255, 4095, 2**31 - 1, -(2**31), 2**63, 1e-300, 1e300, 0.5
_KINDS = "u1", "i1", "<i4", ">i4", "<i8", "<u8", "<f4", "<f8", "?", "<c8", "U1"


@cache
def _members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _slots(node):
    """Yield each (list or dictionary, key) under a node, but only the ends of a long list."""
    keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys if len(keys) < 30 else (keys[0], keys[-1]):
        yield node, key
        yield from _slots(node[key])


def _change_manifest(members, rng):
    manifest = json.loads(members["manifest.json"]) or {"model": None}
    (node, key), (other, other_key) = rng.choices(list(_slots(manifest)), k=2)
    turn, own = rng.randrange(6), manifest["model"].get("stages") if isinstance(manifest.get("model"), dict) else None
    if turn == 0:
        del node[key]
    elif turn == 1:
        node[key] = json.loads(json.dumps(other[other_key]))
    elif turn == 2 and isinstance(own, list):  # a stage of another model
        theirs = _members(rng.choice(MODELS))
        members |= {f"x{name}": content for name, content in theirs.items()}
        stage = json.dumps(rng.choice(json.loads(theirs["manifest.json"])["model"]["stages"]))
        place = rng.randrange(len(own) + 1)
        own[place : place + rng.randrange(2)] = [json.loads(re.sub(r'"(\w+\.(npy|tflite))', r'"x\1', stage))]
    elif isinstance(node[key], list):
        node[key] *= rng.choice([0, 2, 300])
    else:
        node[key] = rng.choice((*NAMES, "", None) if isinstance(node[key], str) else _NUMBERS)
    members["manifest.json"] = json.dumps(manifest).encode()


def _change_array(members, rng):
    name = rng.choice([name for name in members if name.endswith(".npy")])
    array, turn = np.load(io.BytesIO(members[name])), rng.randrange(6)
    if turn < 3 and array.size and array.dtype.kind in "uif":
        places = np.s_[rng.randrange(array.size) :: rng.choice([1, 2, 3, 7, array.size])] if turn else np.s_[:]
        values = np.resize(rng.choices([*_NUMBERS, 8192, -8192, np.nan], k=rng.choice([1, 5, 50])), array.shape)
        array.flat[places] = values.astype(array.dtype).flat[places]
    elif turn == 3:
        array = np.resize(array, [rng.choice([0, 1, n, n, n, max(n - 1, 0), n + 1]) for n in array.shape])
    elif turn == 4:
        array = np.zeros(array.shape, rng.choice(_KINDS))
    else:
        array = rng.choice([array.T, array.ravel(), array[None], np.asfortranarray(array), np.zeros((), array.dtype)])
    members[name] = as_npy(array)


def _flipped(content, rng, reach):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 8])):
        content[rng.randrange(-min(reach, len(content)), min(reach, len(content)))] = rng.choice(
            [0, 255, rng.randrange(256)]
        )
    return bytes(content)


def mutant(rng):
    """Return a model file with a few changes, under right checksums unless the zip itself is changed."""
    members = dict(_members(rng.choice(MODELS)))
    with np.errstate(all="ignore"):
        for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
            rng.choice([_change_manifest, _change_array])(members, rng)
    for name in members:
        if rng.random() < (0.5 if name.endswith(".tflite") else 0.005):
            members[name] = _flipped(members[name], rng, 4096 if name.endswith(".tflite") else 128)
    return _flipped(zipped(members), rng, 1500) if rng.random() < 0.1 else zipped(members)


def fuzz_models(folder, seeds):
    """Each must be refused with a message, or else run. Return how many did which."""
    frame, outcomes, path = oval(oval(belt(), 80, 80, RED), 200, 120, GREEN), Counter(), Path(folder) / "mutant.sortbin"
    # Someone who meant harm would store the scores that the changed numbers give.
    with patch.object(stages, "SCORE_TOLERANCE", np.inf), np.errstate(all="ignore"):
        for seed in seeds:
            path.write_bytes(mutant(random.Random(seed)))
            try:
                rehearse(classifier := load(path), REFERENCE)
                Grader(path, belt()).grade(frame)
                assert Confusion(classifier.model.classes, classifier.model.held_out.confusion).balanced_accuracy >= 0
                outcomes["ran"] += 1
            except SortbinError as error:
                assert not isinstance(error.__context__, IndexError), (seed, error)  # as a checked kernel raises
                outcomes["refused"] += 1
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
    return outcomes


def fuzz_console(folder, seed, lines):
    """No line may break a command, steer the terminal, leave a valve open, or store what cannot be read again."""
    sorter, rng, outcomes = Bin(folder / "a" / "b" / "card", rate=20), random.Random(seed), Counter()
    names = [name for name in COMMANDS if name not in ("shutdown", "doctor", "pin")]  # these would end or slow it
    keywords = [word for english, own in catalogue("es")["words"].items() for word in (english, *own.split("|"))]
    numbers = [*map(str, _NUMBERS), "9", "20", "1,5", "1,500", "nan", "inf", "٣", "²", "9" * 150, "2027-13-45", "25:61"]
    keys = [*values_of(sorter.desk.now), "outlet.x.pins", "outlet..", "side_camera", "light", "size_mm", "cast_rgb"]
    kinds = keywords, numbers, numbers, keys, [*NAMES, '"', '""', "=", "[", ","], ["ripe", "unknown", "reject"]
    for _ in range(lines):
        name = rng.choice([*names, "set", "set", "sim set", "lot new", "profile save", "cancel"])
        words = [rng.choice(keys)] if name.endswith("set") else []
        words += [rng.choice(rng.choice(kinds)) for _ in range(rng.choice([0, 1, 1, 1, 2, 3]))]
        line = " ".join([name, *words, *["--json"] * (rng.random() < 0.3)]).encode()
        sorter.screen.clear()
        sorter.session.hear((_flipped(line, rng, 200) if rng.random() < 0.1 else line) + b"\r")
        shown = sorter.run(0.02 * (rng.random() < 0.3)).screen.decode()
        assert is_plain(re.sub("[\r\n\b]", "", shown)), (line, shown)
        assert not re.search("That failed|Eso fall", shown), (line, shown)
        outcomes[name] += 1
    sorter.type("cancel")
    sorter.finish().run(1)
    assert not sorter.high & {FEEDER, *sorter.service.rig.limits}
    assert Memory(Store(sorter.state), safely_wired).now.rig == sorter.desk.now.rig
    assert all(sorter.card in path.parents for path in folder.rglob("*") if path.is_file())
    return outcomes
