"""Past a limit of docs/limits.md there is one message, with no great use of memory."""

import io
import struct
import subprocess
import sys
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import astuple, replace

from calibration.background import from_frames
from edge import Grader, SortbinError
from edge.archives import MAX_MEMBERS, zipped
from edge.console.client import Client
from edge.inference import model_file
from edge.inference.classifier import Classifier
from edge.inference.forest import Forest
from edge.inference.mlp import Mlp
from edge.inference.model import MAX_EXAMPLES, Examples
from edge.inference.projection import Projection
from edge.inference.prototypes import Prototypes
from edge.inference.stage import MAX_VECTORS
from edge.inference.stages import chain
from edge.inference.tflite import Dense, Quantised, write
from edge.records.backup import parse_backup
from edge.records.belt_file import parse_belt
from edge.rig import REFERENCE, load_rig
from edge.sorting.tracker import MAX_TRACKS, Tracker
from edge.virtual import DRAWN_MODEL
from edge.vision.blobs import MAX_OBJECTS
from edge.vision.finder import Finder
from models.rules import Grading, RuleText
from tests.fuzzing import fuzz_console, fuzz_models
from tests.pictures import RED, RIG_FILE, belt, oval
from tests.soaking import Soak


def peak_mb_of_refusal(work, message):
    tracemalloc.start()
    try:
        with pytest.raises(SortbinError, match=message):
            work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def bomb(name, method):
    """A zip whose member says that it is 100 bytes, and is 40 MB."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method, compresslevel=1) as archive:
        archive.writestr(name, bytes(40 << 20))
    return packed.getvalue().replace(struct.pack("<I", 40 << 20), struct.pack("<I", 100))


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize(
    ("name", "parse"),
    [
        ("manifest.json", model_file.parse),
        ("index.json", parse_backup),
        ("sortbin_format.npy", lambda c, _: parse_belt(c)),
    ],
)
def test_a_zip_that_lies_about_its_size_is_not_unpacked(name, parse, method):
    content = bomb(name, method)
    assert peak_mb_of_refusal(lambda: parse(content, Path("x")), "damaged") < 2


def test_a_file_that_is_too_large_is_not_read(tmp_path):
    with (path := tmp_path / "large").open("wb") as file:
        file.truncate(model_file.MAX_BYTES + 1)
    assert peak_mb_of_refusal(lambda: model_file.load(path), "larger than 64 MB") < 1
    assert peak_mb_of_refusal(lambda: load_rig(path), "larger than 1 MB") < 1


def test_a_zip_of_too_many_files_is_refused():
    with pytest.raises(SortbinError, match="more than 4096 files"):
        model_file.parse(zipped(dict.fromkeys(map(str, range(MAX_MEMBERS + 1)), b"")), Path("x"))


def test_stages_that_would_take_without_end_are_refused(classifier):
    with pytest.raises(ValueError, match="more than 250000 rows"):
        Prototypes(np.zeros((MAX_VECTORS + 1, 1), np.float32), np.array([MAX_VECTORS + 1], np.int32)).build(1)
    nodes, ones = np.array([[0, 1, 1], [-1, 0, 0]], np.int32), np.ones((2, 1), np.float32)
    assert Forest(np.zeros(1, np.int32), nodes, ones[:, 0], ones).build(1)[1] == 1
    with pytest.raises(ValueError, match="trees are impossible"):
        Forest(np.zeros(9, np.int32), nodes, ones[:, 0], ones).build(1)  # one tree, many times over
    with pytest.raises(SortbinError, match="over 64 MB"):
        model_file.pack(replace(classifier.model, trained_on=np.zeros(9 << 20, np.uint64)))


@pytest.mark.parametrize(("layers", "width"), [(9, 4), (3, 2048)])
def test_a_net_of_too_many_layers_or_weights_is_refused(layers, width):
    def net(count):
        dense = [Dense(np.zeros((width, width), np.int8), np.zeros(width, np.int32), 0.1, 0.1) for _ in range(count)]
        return Mlp(np.frombuffer(write(Quantised(0.1, dense)), np.uint8))

    assert net(layers - 1).build(width)[1] == width
    with pytest.raises(ValueError, match="within the limits"):
        net(layers).build(width)


def test_many_objects_against_many_stored_rows_take_little_memory():
    stage = Prototypes(np.arange(100_000, dtype=np.float32)[:, None], np.array([50_000, 50_000], np.int32))
    classify, rows = chain([stage], 1)[0], np.arange(0, 100_000, 100, dtype=np.int32)[:, None]
    tracemalloc.start()
    labels, peak = classify(rows).argmax(axis=1), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (labels.tolist(), peak < 100e6) == ([0] * 500 + [1] * 500, True)


def test_too_many_examples_and_scores_that_are_no_shares_are_refused(classifier):
    model, rows = classifier.model, np.arange(MAX_EXAMPLES + 1) % len(classifier.model.examples.labels)
    with pytest.raises(ValueError, match="4097 example patches"):
        Classifier(replace(model, examples=Examples(*(each[rows] for each in astuple(model.examples)))))
    stages = (
        model.stages[0],
        Projection(np.zeros((len(classifier.feature_names), 4), np.float32), np.full(4, 900, np.float32)),
    )
    examples = Examples.of(model.examples.labels, model.examples.patches(model.patch_px), stages)
    with pytest.raises(ValueError, match="not shares"):
        Classifier(replace(model, stages=stages, examples=examples))


def test_a_model_that_could_not_be_opened_is_not_made(classifier):
    with pytest.raises(SortbinError, match="65 classes, and the limit is 64"):
        Grading.of(tuple(map(str, range(64))), (), [RuleText("mean_r > 9", "new")], False, False)
    with pytest.raises(SortbinError, match="cannot be saved"):
        model_file.pack(replace(classifier.model, classes=tuple(map(str, range(65)))))


def test_the_client_refuses_a_line_that_the_bin_would_cut():
    with pytest.raises(SortbinError, match="the limit is 193 letters"):
        Client.ask(None, "x" * 194)


def huge_png(side):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    head, rows = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0), zlib.compress(bytes(side * (side // 8 + 1)), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory as Linux does")
@pytest.mark.parametrize("command", ["classify", "replay"])
def test_a_picture_of_900_megapixels_is_refused_under_a_memory_cap(tmp_path, command):
    (photo := tmp_path / "1.png").write_bytes(huge_png(30_000))
    words = {
        "classify": [DRAWN_MODEL, photo],
        "replay": [tmp_path, "--fps=1", "--model", DRAWN_MODEL, "--rig", RIG_FILE],
    }
    cap = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (800 << 20,) * 2)"
    capped = f"{cap}; from edge.commands.main import main; main()"
    result = subprocess.run([sys.executable, "-c", capped, command, *words[command]], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (
        1,
        f"Error: The picture {photo} is over 120 megapixels. Make it smaller.\n",
    )


def test_too_many_classes_are_refused_before_a_photo_is_read(tmp_path, refused):
    for number in range(65):
        (tmp_path / str(number)).mkdir()
        (tmp_path / str(number) / "broken.jpg").touch()
    assert "up to 64 classes, and found 65" in refused("train", tmp_path, "-o", tmp_path / "m.sortbin")


def crowd(rows):
    return np.tile(oval(belt(width=32, height=32), 16, 16, RED, (7, 7)), (rows, 64, 1))


def test_a_frame_is_graded_whole_up_to_the_limit_of_objects_and_refused_past_it(model_path):
    assert len(Grader(model_path, belt(width=2048, height=2048)).grade(crowd(64))) == MAX_OBJECTS
    with pytest.raises(SortbinError, match="4160 objects in view, and the limit is 4096"):
        Grader(model_path, belt(width=2048, height=2080)).grade(crowd(65))


def test_the_loop_counts_each_object_that_it_has_no_room_to_follow():
    blobs = Finder(from_frames([belt(width=2048, height=2080)])).find(crowd(65))
    tracker = Tracker(REFERENCE.belt.view((2048, 2080)), 1)
    assert (len(tracker.follow(blobs, 1, 1)), tracker.unjudged) == (MAX_TRACKS, 4160 - MAX_TRACKS)


def test_a_changed_model_is_refused_or_runs(tmp_path):
    outcomes = fuzz_models(tmp_path, range(150))
    assert outcomes["refused"] > 60
    assert outcomes["ran"] > 20


def test_nonsense_on_the_console_does_no_harm(tmp_path):
    assert fuzz_console(tmp_path, 0, 300).total() == 300


@pytest.mark.long
def test_a_short_soak_accounts_for_every_object(tmp_path):
    soak = Soak(tmp_path)
    while not soak.events["faults"]:
        soak.sort_a_while(longest_s=2)
    assert soak.fates.total() == soak.bin.machine.truth().fed > 200
    assert soak.verdicts == sum(lot.objects for lot in soak.bin.lots)
    assert (soak.fates["no verdict"], soak.false_verdicts) == (0, 0)
