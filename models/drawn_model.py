"""Train again the models of drawn cherries and timber that ship with the virtual rig."""

import tempfile
from pathlib import Path

from edge.inference.model_file import save
from edge.photo_set import list_photos
from edge.virtual import DRAWN_MODEL, TIMBER_MODEL
from models.demo import write_drawn_photos
from models.samples import no_progress
from models.surface.demo import train_for_demo
from models.training import Options, train

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_drawn_photos(Path(folder), per_class=40, seed=0)
        save(
            train(list_photos(Path(folder)), Options(recipe="mlp", keep=["ripe"])).chosen.classifier.model, DRAWN_MODEL
        )
    save(train_for_demo(None, Options("surface"), no_progress).model, TIMBER_MODEL)
