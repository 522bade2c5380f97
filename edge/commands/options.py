"""Options that several subcommands share."""

import math
from pathlib import Path
from typing import Any

import click
import platformdirs

PATH = click.Path(path_type=Path)


class Between(click.FloatRange):
    """Like its base, but it refuses 'nan'."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("it must be a number.", param, ctx)
        return number


class Share(click.ParamType):
    """Such as 2% or 0.02."""

    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip().replace(",", ".")
        try:
            share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            share = math.nan
        if not 0 < share < 1:
            self.fail("write a share between 0 and 1, such as 0.02, or a percentage, such as 2%.", param, ctx)
        return share


class Address(click.ParamType):
    """Where to listen. With no host, only this machine can connect."""

    name = "[HOST:]PORT"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, int]:
        host, _, port = str(value).strip().rpartition(":")
        if not (port.isdecimal() and len(port) < 6 and int(port) < 65536):
            self.fail("write a port, such as 8642, or a host and a port, such as 0.0.0.0:8642.", param, ctx)
        return host.strip("[]") or "127.0.0.1", int(port)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
keep = click.option("--keep", multiple=True, metavar="CLASS", help="A class that passes. Repeat it for more.")
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed gives the same result.")
video = click.option("--video", type=PATH, metavar="OUT", help="Write an annotated .mp4 or .avi.")
roc = click.option("--roc", type=PATH, metavar="OUT", help="Draw each class's ROC curve to a .png, .svg or .pdf.")
mm_per_px = click.option("--mm-per-px", type=Between(0.001, 100), help="The photos' scale, so that size can count.")


def line(command: Any) -> Any:
    """Add the options that describe a line of boards."""
    prevalence = click.option("--prevalence", type=Share(), help="Of a surface: strips with a defect. Default: 3%.")
    strips = click.option("--strips-per-hour", type=Between(1, 1e9), help="Of a surface. Default: as at 1 m/s.")
    return prevalence(strips(command))


def simulation(command: Any) -> Any:
    """Add the options of the virtual rig."""
    photos = click.option(
        "--photos", type=PATH, metavar="DIR", help="Feed cut-outs of these instead of drawn cherries."
    )
    rate = click.option("--rate", type=Between(0.01, 5000), default=100.0, help="Objects a second. Default: 100.")
    scene = click.option("--scene", type=PATH, metavar="FILE", help="The virtual rig's true geometry and optics.")
    sides = click.option("--group-by", metavar="REGEX", help="Photos whose names match alike are sides of one object.")
    return photos(rate(seed(scene(sides(command)))))


def _default_state() -> Path:
    """Return the installed service's folder if there is one, or else this user's own."""
    installed = Path("/var/lib/sortbin")
    return installed if installed.is_dir() else platformdirs.user_state_path("sortbin")


state = click.option("--state", type=PATH, default=_default_state, metavar="DIR", help="The bin's models and lots.")
rig = click.option("--rig", type=PATH, metavar="FILE", help="Default: the rig file that was pushed to the bin.")
serial = click.option("--serial", metavar="PORT", envvar="SORTBIN_SERIAL", help="The console's serial port.")
