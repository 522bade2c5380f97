from pathlib import Path

import click

from edge.commands import options

_EJECT = "Eject the card before you pull it out."


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("card", type=options.PATH)
@click.option("--rig", type=options.PATH, metavar="FILE", help="A rig file to go with it.")
def push(file: Path, card: Path, rig: Path | None) -> None:
    """Check a model or a backup, and write it to the boot partition of a bin's card."""
    from edge.commands.output import say, warn
    from edge.errors import SortbinError
    from edge.files import read_bytes
    from edge.inference.model_file import MAX_BYTES, parse
    from edge.records import backup, inbox
    from edge.records.memory import check_pair
    from edge.rig import Rig
    from edge.settings import parse_toml
    from edge.wiring import safely_wired

    if file.suffix.casefold() == inbox.BACKUP_SUFFIX:
        if rig:
            raise SortbinError("A backup holds its own rig file. Leave out --rig.")
        backup.parse_backup(content := read_bytes(file, "backup", backup.MAX_BYTES), file)
        say(f"Wrote {inbox.push(card, file.stem, content, None, inbox.BACKUP_SUFFIX)}. {_EJECT}")
        return
    model, rig_content = read_bytes(file, "model", MAX_BYTES), read_bytes(rig, "rig file") if rig else None
    classifier = parse(model, file)
    if rig and rig_content is not None:
        check_pair(classifier, geometry := parse_toml(rig_content, rig, Rig, "rig file"))
        try:
            safely_wired(geometry)
        except SortbinError as error:
            warn(f"Only the virtual rig may take this rig file. {error}")
    if not classifier.model.keep:
        warn("This model keeps every class. Unless an outlet names classes, train it again with --keep.")
    say(f"Wrote {inbox.push(card, file.stem, model, rig_content)}. {_EJECT}")
