import io
import json
import zipfile

import numpy as np
import pytest
from msgspec.structs import replace

from edge import SortbinError
from edge.inference.model_file import MAX_BYTES, load, save


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {**members, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return target


def test_a_model_is_saved_again_to_the_byte(classifier, model_path, tmp_path):
    save(classifier.model, tmp_path / "again.sortbin")
    assert (tmp_path / "again.sortbin").read_bytes() == model_path.read_bytes()
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(model_path).namelist()} == {"json", "npy", "tflite"}


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.999])
def test_a_cut_off_model_is_refused(model_path, tmp_path, share):
    content = model_path.read_bytes()
    (tmp_path / "m").write_bytes(content[: int(len(content) * share)])
    with pytest.raises(SortbinError, match="cut off"):
        load(tmp_path / "m")


def test_a_flipped_bit_is_refused_or_changes_nothing(model_path, tmp_path):
    content = model_path.read_bytes()
    for place in np.random.default_rng(0).integers(len(content), size=300):
        (tmp_path / "m").write_bytes(content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :])
        try:
            save(load(tmp_path / "m").model, tmp_path / "m")
        except SortbinError:
            continue
        assert (tmp_path / "m").read_bytes() == content


def test_foreign_files_are_refused(tmp_path):
    (tmp_path / "text").write_text("hello")
    np.savez(tmp_path / "zip.npz", np.arange(3))
    for name in ("text", "zip.npz"):
        with pytest.raises(SortbinError, match="not a sortbin model"):
            load(tmp_path / name)


def pickled(manifest, members):
    np.save(buffer := io.BytesIO(), np.array([{}]), allow_pickle=True)
    members[manifest["model"]["trained_on"]] = buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(sortbin_format=99), "format 99.*Update sortbin"),
        (lambda manifest, _: manifest["model"]["stages"][0]["names"].append("aroma"), "feature 'aroma'"),
        (lambda manifest, _: manifest["model"]["stages"][0]["names"].pop(), "an array is"),
        (lambda manifest, _: manifest["model"]["keep"].append("stone"), "classes do not match"),
        (lambda manifest, _: manifest["model"].update(patch_px=64), "an array is"),
        (lambda _, members: members.update(padding=bytes(MAX_BYTES)), "larger than 64 MB"),
        (pickled, "cannot be used"),
    ],
)
def test_a_model_that_does_not_hang_together_is_refused(model_path, tmp_path, change, message):
    with pytest.raises(SortbinError, match=message):
        load(rewritten(model_path, tmp_path / "m", change))


@pytest.mark.parametrize(("field", "error", "message"), [("features", 1, "measures"), ("scores", 0.06, "scores")])
def test_a_model_that_this_machine_computes_differently_is_refused(classifier, tmp_path, field, error, message):
    examples = classifier.model.examples
    examples = replace(examples, **{field: getattr(examples, field) + error})
    save(replace(classifier.model, examples=examples), tmp_path / "m")
    with pytest.raises(SortbinError, match=f"{message} its example patches differently"):
        load(tmp_path / "m")
