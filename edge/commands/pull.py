from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from edge.commands import options
from edge.errors import SortbinError


@click.command()
@click.argument("source")
@click.argument("folder", type=options.PATH, default=Path("pulled"))
@click.option("--no-patches", is_flag=True, help="Leave the pictures, which are slow over a cable.")
@options.as_json
def pull(source: str, folder: Path, no_patches: bool, as_json: bool) -> None:
    """Bring a bin's pictures, lots, log and backup into FOLDER.

    SOURCE is the bin's serial port, or a USB stick that its 'usb' command wrote. Pulling again adds what is new.
    """
    from edge.commands.output import print_json, progress, say
    from edge.console.client import Client, opened
    from edge.console.pulling import fetch, list_files
    from edge.records.exports import PATCHES, STICK_FOLDER, deliver
    from edge.records.inbox import any_case

    with ExitStack() as stack:
        if Path(source).is_dir():
            stick = Path(source) if Path(source).name == STICK_FOLDER else any_case(Path(source) / STICK_FOLDER)
            if not stick.is_dir():
                raise SortbinError(f"{source} has no folder {STICK_FOLDER}. Put the stick in the bin, and type usb.")
            paths = {path.relative_to(stick).as_posix(): path for path in sorted(stick.rglob("*")) if path.is_file()}
            jobs = [(name, p.stat().st_size, partial(p.read_bytes)) for name, p in paths.items() if p.name[0] != "."]
        else:
            client = Client(stack.enter_context(opened(source)))
            jobs = [(*file, partial(fetch, client, number, *file)) for number, file in enumerate(list_files(client))]
        jobs = [job for job in jobs if not (no_patches and job[0].startswith(f"{PATCHES}/"))]
        fetched = sum(deliver(folder, *job) for job in progress(jobs, "Pulling"))
    backups = [str(folder / name) for name, *_ in jobs if name.startswith("backups/")]
    if as_json:
        print_json({"folder": str(folder), "files": len(jobs), "fetched": fetched, "backups": backups})
        return
    say(f"{folder} has the bin's {len(jobs)} files; {fetched} were fetched now.")
    for backup in backups:
        say(f"To restore: sortbin push {backup} CARD")
