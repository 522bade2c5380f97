import logging
import sys
import tempfile
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import click
from click.core import ParameterSource

from edge.commands import options
from edge.errors import SortbinError


def _given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT


@click.command()
@options.rig
@options.state
@click.option("--inbox", type=options.PATH, metavar="DIR", envvar="SORTBIN_INBOX", help="Where pushes arrive.")
@options.serial
@click.option("--sim", is_flag=True, help="Run on the virtual rig, in real time. The next four options are for it.")
@options.simulation
def run(
    rig: Path | None,
    state: Path,
    inbox: Path | None,
    serial: str | None,
    sim: bool,
    photos: Path | None,
    rate: float,
    seed: int,
    scene: Path | None,
) -> None:
    """Sort unattended. The feeder waits for the button, or for 'start' on the console."""
    if sys.platform != "linux":
        raise SortbinError("'run' needs Linux. Try 'sortbin demo'.")
    if not sim and any(map(_given, ("photos", "rate", "seed", "scene"))):
        raise SortbinError("--photos, --rate, --seed and --scene are for the virtual rig. Add --sim.")
    if "numba" not in sys.modules:
        # Where scipy is installed, numba would load 30 MB of linear algebra that no kernel uses.
        sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
    from edge.records.intake import Intake
    from edge.records.ledger import Ledger
    from edge.records.store import Store
    from edge.rig import load_rig, safely_wired
    from edge.service import runner

    logging.basicConfig(format="%(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)
    fixed_rig = load_rig(rig) if rig else None
    with ExitStack() as stack:
        if sim and not _given("state"):
            state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(runner.sole_use_of(state))
        store = Store(state)
        if sim:
            from edge.virtual.practice import Practice

            practice = stack.enter_context(closing(Practice(scene, photos, rate, seed, state)))
            intake = practice.intake(store, inbox, fixed_rig, with_drawn_model=not _given("state"))
            machine: runner.Machine = partial(practice.machine, intake)
        else:
            intake, machine = Intake(store, inbox, safely_wired, fixed_rig), runner.board
            intake.look(may_change_rig=True)
        if intake.rig is None:
            raise SortbinError("There is no rig file. Give --rig, or put one on the card with 'sortbin push --rig'.")
        runner.run(machine, intake, Ledger(state), serial, practice_port=sim)
