"""Write a small example of all that this release stores, from drawn objects: python -m tests.stored.make FOLDER

Run it once for each new format, into a new folder. What an earlier release wrote is never made again.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from edge.inference.model import Examples
from edge.inference.model_file import save
from edge.inference.stages import chain
from edge.inference.surface_model import StripExample
from edge.photo_set import list_photos
from edge.records.backup import pack_backup
from edge.records.defect_log import Logged
from edge.rig import Belt
from edge.surface.strips import Strip
from edge.virtual.scene import Mishap, Optics, Scene
from edge.vision.features import FAMILIES
from edge.vision.finder import as_frame
from models.course import Options
from models.demo import write_drawn_photos
from models.recipe import load_recipe
from models.samples import no_progress
from models.surface.boards import list_boards
from models.surface.demo import write_drawn_strips
from models.surface.training import SurfaceCourse
from models.training import train
from tests.bins import RIG_TEXT, Bin

FEW = 'patch_px = 16\ncopies = 1\nfeatures = ["colour"]\n'
OBJECTS = {  # between them, every feature and every stage
    "every-feature": f'patch_px = 40\ncopies = 0\nfeatures = {list(FAMILIES)}\nclassifier = [{{type = "lda"}}]',
    "mlp": FEW + 'unknown = 0.01\nclassifier = [{type = "mlp", hidden = [8]}]',
    "kernel-ridge": FEW + 'classifier = [{type = "kernel-ridge", vectors = 24}]',
    "linear-svm": FEW + 'scaling = "logistic"\nclassifier = [{type = "svm-linear", c = 10}]',
    "rbf-svm": FEW
    + 'projection = {type = "kernel-pca", components = 4, gamma = 0.01}\nclassifier = [{type = "svm-rbf"}]',
    "poly-svm": FEW + 'classifier = [{type = "svm-poly"}]',
    "gaussians": FEW + 'classifier = [{type = "bayes", pooling = 0.5}]',
    "forest": FEW + 'classifier = [{type = "forest", trees = 5}]',
    "prototypes": FEW + 'classifier = [{type = "nearest"}]',
    "rules": FEW + 'classifier = [{type = "rules-alone"}]\nrule = [{when = "hue_90 > 0.3", label = "unripe"}]',
}
SURFACES = {
    "tiles": 'copies = 0\nclassifier = [{type = "mlp", hidden = [4]}]',
    "discs": 'features = "set-a"\nclassifier = [{type = "lda"}]',
    "limits": 'features = "areas"\nclassifier = [{type = "thresholds"}]',
}


def write_models(folder, scratch):
    write_drawn_photos(scratch / "photos", 8, 0)
    for name, text in OBJECTS.items():
        (recipe := scratch / name).write_text(text)
        options = Options(str(recipe), ["ripe"], mm_per_px=0.3125)
        model = train(list_photos(scratch / "photos"), options).chosen.classifier.model
        rows = np.unique(model.examples.labels, return_index=True)[1]
        patches = model.examples.patches(model.patch_px).take(rows)
        examples = Examples.of(model.examples.labels[rows], patches, model.stages)
        save(replace(model, examples=examples), folder / f"{name}.sortbin")
    write_drawn_strips(scratch / "strips", 10, 0)
    for name, text in SURFACES.items():
        (scratch / name).write_text(f'mode = "surface"\n{text}')
        recipe, boards = load_recipe(str(scratch / name)), list_boards(scratch / "strips", ())
        model = SurfaceCourse(boards, recipe, Options(name), no_progress).best_of(recipe, 0).inspector.model
        strip = Strip(as_frame(model.examples[-1].pixels[:48, 32:96]), np.ones((12, 16), np.uint8))
        rows = model.stages[0].look(strip).rows
        example = StripExample(*strip, rows, chain(model.stages[1:], rows.shape[1])[0](rows))
        save(replace(model, examples=(example,)), folder / f"{name}.sortbin")


def write_bin(folder, scratch):
    rig = RIG_TEXT.replace("0.3125", "1.0").replace("fps = 120", "fps = 120\nwidth_px = 192\nheight_px = 128")
    scene = Scene(belt=Belt("down", 1.0), camera=Optics(width_px=192, height_px=128))
    sorter = Bin(scratch, rig=rig, scene=scene, rate=20, model=folder / "models" / "mlp.sortbin")
    sorter.calibrate_light()
    sorter.ask("set valve_delay_ms 2.5", "send overripe pass", "sensitivity unripe 2", "usual 25", "profile save café")
    sorter.ask("clock 2027-03-25 14:30", "lot new Finca 1")
    sorter.sort(3)
    sorter.ask("lot new =2+2", "start")
    world = sorter.run(1).machine.world
    world.scene = replace(world.scene, mishap=(Mishap("no-air", 0),))
    defect = Logged(None, sorter.lots[0].key, "2027-03-25T14:30:02", 120.5, -8.0, 12.0, 7.0, "dark", 0.75)
    sorter.keeper.defects.add(defect, None)
    sorter.run(1).ask("defect 1 real", "collect 5", "idioma es", "pin 1234")
    shutil.copytree(sorter.run(0).state, folder / "bin")
    (folder / "bin.sortbin-backup").write_bytes(pack_backup(sorter.keeper.memory))


if __name__ == "__main__":
    (models := Path(sys.argv[1]) / "models").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        write_models(models, Path(scratch))
        write_bin(models.parent, Path(scratch) / "card")
