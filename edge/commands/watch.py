import os
import sys
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.commands import options
from edge.errors import SortbinError

if TYPE_CHECKING:
    from edge.inference.classifier import Classifier
    from edge.watching.album import Album

_SIM_RATE = 8.0


@click.command()
@click.argument("source", required=False)
@click.option("--folder", type=options.PATH, default="sortbin-watch", metavar="DIR", help="For photos and the model.")
@click.option(
    "--model", type=options.PATH, metavar="FILE", help="Label by this model, and add to it. It is not changed."
)
@click.option(
    "--listen", type=options.Address(), default="8642", help="[HOST:]PORT. Default: 8642, on this machine only."
)
@click.option("--fps", type=options.Between(0.01, 10_000), help="Of a clip. A folder of frames needs it.")
@click.option("--sim", is_flag=True, help="Watch the virtual rig. The next four options are for it.")
@click.option("--photos", type=options.PATH, metavar="DIR", help="Feed cut-outs of these instead of drawn cherries.")
@click.option("--rate", type=options.Between(0.01, 500), help="Objects a second. Default: 8.")
@click.option("--scene", type=options.PATH, metavar="FILE", help="Default: a slow belt.")
@options.seed
def watch(
    source: str | None,
    folder: Path,
    model: Path | None,
    listen: tuple[str, int],
    fps: float | None,
    sim: bool,
    photos: Path | None,
    rate: float | None,
    scene: Path | None,
    seed: int,
) -> None:
    """Show what a camera sees on a web page, and teach a model there.

    SOURCE is a camera's number (by default 0), a clip, a rig file whose camera to use, or 'sim'.
    """
    from edge.virtual import DRAWN_MODEL
    from edge.watching import sources
    from edge.watching.album import Album
    from edge.watching.spotter import rehearse
    from edge.watching.studio import Studio
    from edge.web.server import application, serving

    sim = source == "sim" or sim or bool(not source and (photos or rate or scene))
    if source not in (None, "sim") and (sim or photos or rate or scene):
        raise SortbinError(f"--sim, --photos, --rate and --scene are for the virtual rig. Leave them out, or {source}.")
    if folder.exists() and not folder.is_dir():
        raise SortbinError(f"{folder} is a file. Give --folder a folder.")
    album = Album(folder)
    click.echo("Preparing. The first run also compiles, for about a minute.", err=True)
    classifier, base = _models(album, model)
    rehearse(classifier or _load(DRAWN_MODEL))
    if sim:
        from edge.virtual.scene import load_scene
        from edge.virtual.stock import stock_of

        true_scene = load_scene(scene) if scene else sources.SLOW_SCENE
        camera: sources.Source = sources.Virtual(true_scene, stock_of(photos, None, seed, 60), rate or _SIM_RATE, seed)
    elif source is None or (source.isdecimal() and len(source) < 3):
        camera = sources.Webcam(int(source or 0))
    else:
        camera = (
            sources.RigCamera(Path(source)) if source.lower().endswith(".toml") else sources.Loop(Path(source), fps)
        )
    studio = Studio(camera, album, classifier, base)
    with closing(camera), serving(application(studio.state, studio.actions), *listen) as address:
        click.echo(f"Open {address} in a browser. Photos and the model go to {folder}. Ctrl-C ends it.")
        if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
            webbrowser.open(address)
        with suppress(KeyboardInterrupt):
            while True:
                studio.turn()


def _models(album: "Album", given: Path | None) -> tuple["Classifier | None", "Classifier | None"]:
    """Return the model to label by, and the one that teaching adds to."""
    if given:
        base, is_own = _load(given), album.model_path.exists() and given.samefile(album.model_path)
        if not is_own and album.remember_base(given.read_bytes()):
            return base, base
    kept = _load(album.base_path) if album.base_path.exists() else None
    try:
        return _load(album.model_path) if album.model_path.exists() else kept, kept
    except SortbinError:
        click.echo(f"{album.model_path} cannot be used. Press Train to make it again from the photos.", err=True)
        return kept, kept


def _load(path: Path) -> "Classifier":
    from edge.inference.classifier import Classifier
    from edge.inference.model_file import load

    if not isinstance(classifier := load(path), Classifier):
        raise SortbinError(f"{path} is a model of a surface, and 'watch' is for objects. Use 'sortbin run --web'.")
    return classifier
