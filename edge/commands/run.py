import logging
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from edge.commands import options
from edge.errors import SortbinError

if TYPE_CHECKING:
    from edge.service.mailbox import Mailbox
    from edge.service.service import Viewer


def _given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT


@click.command()
@options.rig
@options.state
@click.option("--inbox", type=options.PATH, metavar="DIR", envvar="SORTBIN_INBOX", help="Where pushes arrive.")
@options.serial
@click.option("--stick", type=options.PATH, metavar="DIR", envvar="SORTBIN_STICK", help="Where a USB stick appears.")
@click.option("--web", type=options.Address(), envvar="SORTBIN_WEB", help="Serve a read-only page at [HOST:]PORT.")
@click.option("--sim", is_flag=True, help="Run on the virtual rig, in real time. The next five options are for it.")
@options.simulation
def run(
    rig: Path | None,
    state: Path,
    inbox: Path | None,
    serial: str | None,
    stick: Path | None,
    web: tuple[str, int] | None,
    sim: bool,
    photos: Path | None,
    rate: float,
    seed: int,
    scene: Path | None,
    group_by: str | None,
) -> None:
    """Sort unattended. The feeder waits for the button, or for 'start' on the console."""
    if sys.platform != "linux":
        raise SortbinError("'run' needs Linux. Try 'sortbin demo'.")
    if not sim and any(map(_given, ("photos", "rate", "seed", "scene", "group_by"))):
        raise SortbinError("--photos, --rate, --seed, --scene and --group-by are for the virtual rig. Add --sim.")
    from edge.console.desk import Desk
    from edge.console.port import Port
    from edge.console.session import Session
    from edge.files import read_bytes
    from edge.records.lock import sole_use_of
    from edge.records.memory import Memory
    from edge.records.store import Store
    from edge.rig import RIG_FILE
    from edge.service import runner
    from edge.service.keeper import Keeper
    from edge.service.mailbox import Mailbox
    from edge.wiring import safely_wired

    logging.basicConfig(format="%(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)
    fixed_rig = (rig, read_bytes(rig, RIG_FILE)) if rig else None
    with ExitStack() as stack:
        if sim and not _given("state"):
            state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        state.mkdir(parents=True, exist_ok=True)
        stack.enter_context(sole_use_of(state, patience_s=0.2))
        if sim:
            from edge.virtual.practice import Practice

            practice = stack.enter_context(closing(Practice(scene, photos, rate, seed, state, group_by)))
            memory = practice.memory(Store(state), fixed_rig, with_drawn_model=not _given("state"))
            machine: runner.Machine = partial(practice.machine, memory)
        else:
            memory, machine = Memory(Store(state), safely_wired, fixed_rig), runner.board
        keeper, mailbox = Keeper(memory, inbox), Mailbox()
        keeper.intake.look(may_change_rig=True)
        if memory.now.rig is None and not serial and (rig or not sim):
            raise SortbinError(memory.now.rig_problem)
        if serial or sim:
            desk = Desk(keeper, mailbox.ask, time.monotonic_ns, stick)
            port = stack.enter_context(closing(Port(serial, partial(Session, desk))))
            logging.getLogger(__name__).info(
                "The console is on %s. Once it is ready, type start there, or help.", port.name
            )
        runner.run(
            machine, keeper, mailbox, bool(serial), _serve_page(web, mailbox, stack, bool(serial)) if web else None
        )


def _serve_page(address: tuple[str, int], mailbox: "Mailbox", stack: ExitStack, stay_up: bool) -> "Viewer | None":
    """A bin in the field must sort even if its network is down."""
    from edge.web.of_bin import BinPage
    from edge.web.server import application, serving

    page, log = BinPage(mailbox), logging.getLogger(__name__)
    try:
        log.info("The page is at %s", stack.enter_context(serving(application(page.state, {}), *address)))
    except SortbinError as error:
        if not stay_up:
            raise
        log.error("There is no page. %s", error)
        return None
    return page.see
