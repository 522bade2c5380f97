from pathlib import Path

import click

from edge.commands import options
from edge.errors import SortbinError, suggest
from models.built_in import BUILT_IN


@click.command()
@click.argument("name", required=False)
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write that recipe to a new file.")
@options.as_json
def recipes(name: str | None, output: Path | None, as_json: bool) -> None:
    """List the built-in recipes, or print one, to copy and change."""
    from edge.commands.output import print_json
    from edge.files import write_bytes

    if (name or output) and name not in BUILT_IN:
        raise SortbinError(f"There is no built-in recipe '{name or ''}'. {suggest(name or '', BUILT_IN)}")
    texts = {each: BUILT_IN[each].read_text(encoding="utf-8") for each in ([name] if name else BUILT_IN)}
    rows = [{"name": each, "about": text.splitlines()[0].lstrip("# "), "text": text} for each, text in texts.items()]
    if output:
        if output.exists():
            raise SortbinError(f"{output} exists already. Give another name.")
        write_bytes(output, rows[0]["text"].encode())
    if as_json:
        print_json({"recipes": rows})
    elif not output:
        click.echo(rows[0]["text"].rstrip() if name else "\n".join(f"{row['name']:17}{row['about']}" for row in rows))
