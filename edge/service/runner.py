"""Running the service until it is told to end."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from edge.cameras.camera import LiveCamera
from edge.cameras.kinds import open_camera
from edge.cameras.reopening import ReopeningCamera
from edge.cameras.several import Cameras
from edge.errors import SortbinError
from edge.files import write_bytes
from edge.garbage import collected_by_hand
from edge.inference.model_file import load
from edge.phrases import reason
from edge.rig import REFERENCE, Rig
from edge.service.faults import Fault
from edge.service.keeper import Keeper
from edge.service.mailbox import Mailbox
from edge.service.notify import notify
from edge.service.service import Service, Viewer
from edge.service.unplugged import unplugged
from edge.sorting.rehearsal import rehearse
from edge.valves.link import WIRING_NAME, ValveLink, setup_for
from edge.valves.outputs import Outputs, ValvesDeadError
from edge.virtual import DRAWN_MODEL

log = logging.getLogger(__name__)

Machine = Callable[[Rig], AbstractContextManager[tuple[LiveCamera, Outputs]]]

_SHUTDOWN_S = 20  # to clear the belt; the unit allows 30
_RETRY_PINS_S = 10


@contextmanager
def board(rig: Rig) -> Iterator[tuple[LiveCamera, Outputs]]:
    with closing(ValveLink(setup_for(rig))) as link:
        first, *sides = (ReopeningCamera(open_camera, each) for each in (rig.camera, *rig.side_camera))
        with closing(Cameras(first, sides)) as cameras:
            yield cameras, link


def run(machine: Machine, keeper: Keeper, mailbox: Mailbox, stay_up: bool, viewer: Viewer | None) -> None:
    """Serve until a signal or the console ends it. With `stay_up`, pins that cannot be opened are only a fault."""
    signals: list[float] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_args: signals.append(time.monotonic()))
    sys.setswitchinterval(0.0005)  # how long the keeper or the console can hold up a frame
    keeper.start()
    last: Service | None = None
    with closing(keeper):
        while not (signals or (last and last.is_ending)):
            with ExitStack() as stack:
                service = _open(machine, keeper, stack, stay_up)
                service.viewer = viewer
                _carry_on(service, last)
                _serve(last := service, mailbox, signals, stack.enter_context(collected_by_hand()))
    if not signals and (folder := os.environ.get("RUNTIME_DIRECTORY")):
        (Path(folder) / "poweroff").touch()  # the unit looks for it, since this user may not halt the board


def _open(machine: Machine, keeper: Keeper, stack: ExitStack, stay_up: bool) -> Service:
    now = keeper.memory.now
    fault = Fault("bad-rig", now.rig_problem)
    if now.rig:
        rehearse(now.model.classifier if now.model else load(DRAWN_MODEL), now.rig)
        with suppress(OSError, SortbinError):
            write_bytes(keeper.memory.store.state / WIRING_NAME, msgspec.json.encode(setup_for(now.rig)))
        try:
            return Service(now.rig, *stack.enter_context(machine(now.rig)), time.monotonic_ns, keeper)
        except SortbinError as error:
            if not stay_up:
                raise
            fault = Fault("no-pins", reason(error))
    return Service(now.rig or REFERENCE, *stack.enter_context(unplugged()), time.monotonic_ns, keeper, fault)


def _carry_on(service: Service, last: Service | None) -> None:
    """New wiring is no reason to start the feeder, or to forget a fault."""
    if service.standing and service.standing != (last and last.standing):
        service.keeper.note_fault(service.standing)
    if last is None:
        service.boot()
    elif last.fault and not (last.standing or service.standing):
        service.fail(last.fault)


def _serve(service: Service, mailbox: Mailbox, signals: list[float], collect: Callable[[], None]) -> None:
    notify("READY=1")
    if not service.standing:
        log.info("Ready, with %s.", f"the model {service.model.name}" if service.model else "no model")
    watchdog_s, retry_s = 0.0, time.monotonic() + _RETRY_PINS_S
    try:
        while service.is_running or not (service.is_ending or (service.is_outdated and not service.is_attended)):
            service.turn()
            mailbox.answer(service)
            collect()
            if signals:
                service.end()
                if len(signals) > 1 or time.monotonic() > signals[0] + _SHUTDOWN_S:
                    service.abandon()
            if time.monotonic() > watchdog_s:
                notify("WATCHDOG=1")
                watchdog_s = time.monotonic() + 0.5
            if service.standing and service.standing.name == "no-pins" and time.monotonic() > retry_s:
                break
    except ValvesDeadError:
        if not signals:
            raise
    finally:
        service.books.close("stopped-early")
