from pathlib import Path

import click

from edge.commands import options
from edge.errors import SortbinError

_PX_PER_MM = 12
_PAGE_MM = (210, 279)  # as wide as A4 and as tall as Letter, so that both hold it


@click.command()
@click.option(
    "-o", "--output", type=options.PATH, default=Path("sheet.pdf"), metavar="FILE", help="Default: sheet.pdf."
)
def sheet(output: Path) -> None:
    """Draw the page for the console's 'calibrate sheet'."""
    from PIL import Image, ImageOps

    from calibration.sheet import draw_sheet
    from edge.commands.output import say
    from edge.files import replacing

    if output.suffix.lower() not in (".pdf", ".png"):
        raise SortbinError(f"Cannot write {output}. Give a name that ends in .pdf or .png.")
    drawn = Image.fromarray(draw_sheet(_PX_PER_MM))
    margins = [(mm * _PX_PER_MM - px) // 2 for mm, px in zip(_PAGE_MM, drawn.size, strict=True)]
    page = ImageOps.expand(drawn, (margins[0], margins[1]), 255).convert("1", dither=Image.Dither.NONE)
    with replacing(output) as draft:
        page.save(draft, dpi=(25.4 * _PX_PER_MM,) * 2)
    say(f"Wrote {output}. Print it at its actual size, on A4 or Letter.")
