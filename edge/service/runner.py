"""Running the service until it is told to end."""

import fcntl
import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from edge.cameras.camera import Camera
from edge.cameras.kinds import open_camera
from edge.cameras.reopening import ReopeningCamera
from edge.errors import SortbinError
from edge.inference.model_file import load
from edge.records.intake import Intake
from edge.records.ledger import Ledger
from edge.rig import Rig
from edge.service.console import Console
from edge.service.keeper import Keeper
from edge.service.notify import notify
from edge.service.orders import Mailbox, reply_to
from edge.service.service import Service
from edge.sorting.rehearsal import rehearse
from edge.valves.link import ValveLink, setup_for
from edge.valves.outputs import Outputs, ValvesDeadError
from edge.virtual import DRAWN_MODEL

log = logging.getLogger(__name__)

Machine = Callable[[Rig], AbstractContextManager[tuple[Camera, Outputs]]]

_SHUTDOWN_S = 20  # to clear the belt; the unit allows 30


@contextmanager
def board(rig: Rig) -> Iterator[tuple[Camera, Outputs]]:
    with (
        closing(ValveLink(setup_for(rig))) as link,
        closing(ReopeningCamera(partial(open_camera, rig.camera), rig.camera.period_ns)) as camera,
    ):
        yield camera, link


@contextmanager
def sole_use_of(state: Path) -> Iterator[None]:
    state.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(state, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SortbinError(f"Another sortbin is running with {state}. Stop it first.") from None
        yield
    finally:
        os.close(descriptor)


def run(machine: Machine, intake: Intake, ledger: Ledger, port: str | None, practice_port: bool) -> None:
    """Serve until SIGTERM or SIGINT. A new rig file opens the machine anew."""
    signals: list[float] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: signals.append(time.monotonic()))
    sys.setswitchinterval(0.0005)  # how long the keeper or the console can hold up a frame
    mailbox = Mailbox()
    with ExitStack() as stack:
        if port or practice_port:
            console = stack.enter_context(closing(Console(port, partial(reply_to, mailbox=mailbox))))
            log.info("The console is on %s. Type start there.", console.port)
        while not signals and (rig := intake.rig):
            rehearse(intake.model.classifier if intake.model else load(DRAWN_MODEL), rig)
            keeper = Keeper(ledger, intake)
            keeper.start()
            with closing(keeper), machine(rig) as (camera, outputs):
                gc.freeze()  # so that a collection never has to walk the libraries
                _serve(Service(rig, camera, outputs, time.monotonic_ns, keeper), mailbox, signals)


def _serve(service: Service, mailbox: Mailbox, signals: list[float]) -> None:
    notify("READY=1")
    log.info("Ready, with %s.", f"the model {service.model.name}" if service.model else "no model")
    watchdog_s = 0.0
    try:
        while service.is_running or not (signals or service.keeper.intake.rig != service.rig):
            service.turn()
            mailbox.answer(service)
            if signals:
                service.stop()
                if len(signals) > 1 or time.monotonic() > signals[0] + _SHUTDOWN_S:
                    service.abandon()
            if time.monotonic() > watchdog_s:
                notify("WATCHDOG=1")
                watchdog_s = time.monotonic() + 0.5
    except ValvesDeadError:
        if not signals:
            raise
    finally:
        service.books.close("stopped-early")
