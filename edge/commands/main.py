"""The `sortbin` command. Subcommands join it by entry point, and import what they need only when they run."""

import io
import json
import os
import sys
from importlib.metadata import distribution, entry_points
from typing import Any

import click

from edge.errors import SortbinError, printable
from edge.photo_set import MAX_PIXELS

_GROUP = "sortbin.commands"
_WITHOUT_SCIPY = ("bench", "classify", "inspect", "push", "replay", "run")
_HOST_ONLY = "PIL jinja2 joblib matplotlib pillow_heif scipy sklearn threadpoolctl yaml"
_EXTRAS = dict.fromkeys(_HOST_ONLY.split(), "host") | dict.fromkeys(("starlette", "uvicorn"), "web")


def _wanted(extra: str) -> str:
    """Name an extra by where pip got this sortbin. By its name alone, pip would look on PyPI."""
    record = json.loads(distribution("sortbin").read_text("direct_url.json") or "{}")
    url = record.get("url", "ITS_WHEEL_OR_GIT_URL")
    if vcs := record.get("vcs_info"):
        url = f"{vcs['vcs']}+{url.replace('file:///', 'file://localhost/')}@{vcs['commit_id']}"  # pip 23 needs a host
    return f'"sortbin[{extra}] @ {url}"'


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(entry_points(group=_GROUP).names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((point.load() for point in entry_points(group=_GROUP, name=cmd_name)), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SortbinError as error:
            raise click.ClickException(printable(error)) from None
        except MemoryError:
            raise click.ClickException(
                "This machine has run out of memory. Close other programs, or give less."
            ) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(
                printable(f"{error.strerror or error}: {error.filename or 'while writing'}.")
            ) from None
        except ModuleNotFoundError as error:
            if not (extra := _EXTRAS.get((error.name or "").partition(".")[0])):
                raise
            advice = f"Run: pip install {_wanted(extra)}"
            raise click.ClickException(f"'{ctx.invoked_subcommand}' needs the {extra} tools. {advice}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sortbin")
@click.pass_context
def main(ctx: click.Context) -> None:
    """An optical sorter: photos in, model out, valves firing on time. Try 'sortbin demo'."""
    if ctx.invoked_subcommand in _WITHOUT_SCIPY and "numba" not in sys.modules:
        # If these are installed, numba loads them though no kernel needs them: 35 MB, and a fifth of a second.
        sys.modules.update(dict.fromkeys({"scipy", "yaml"} - {*sys.modules}))  # type: ignore[arg-type]
    os.environ["OPENCV_IO_MAX_IMAGE_PIXELS"] = str(MAX_PIXELS)  # which it reads once, as it is imported
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a class name may not fit the terminal's encoding
