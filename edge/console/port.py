"""The serial port. It has a thread of its own, so an unplugged cable or a stalled reader disturbs nothing."""

import logging
import os
import select
import threading
import time
import tty
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

import serial

from edge.console import BAUD
from edge.console.session import Session

log = logging.getLogger(__name__)

_TICK_S = 0.05
_PATIENCE_S = 1.0  # for a reader to take anything at all


class Port:
    """Holds a session on `name`, or on a new pseudo-terminal if that is None. A hang-up ends the session."""

    def __init__(self, name: str | None, open_session: Callable[[Callable[[bytes], None]], Session]) -> None:
        self._open_session, self._closing = open_session, threading.Event()
        self._terminal = None if name else os.openpty()
        if self._terminal:
            os.set_blocking(self._terminal[0], False)
            tty.setraw(self._terminal[1])
        self.name = name or os.ttyname(self._terminal[1] if self._terminal else 0)
        self._problem, self._is_stalled = "", False
        self._serial = None if self._terminal else self._open()  # now, since opening discards what was typed before
        self._thread = threading.Thread(target=self._run, name="console", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)
        for descriptor in self._terminal or ():
            os.close(descriptor)

    def _open(self) -> serial.Serial | None:
        try:
            return serial.Serial(self.name, BAUD)
        except (OSError, ValueError) as error:
            if str(error) != self._problem:
                log.warning("The console cannot open %s, and will keep trying: %s", self.name, error)
            self._problem = str(error)
            return None

    def _run(self) -> None:
        if self._terminal:
            self._converse(self._terminal[0])
        while not self._closing.is_set():
            if self._serial:
                with self._serial:
                    self._converse(self._serial.fileno())
            self._serial = None if self._closing.wait(1) else self._open()

    def _converse(self, descriptor: int) -> None:
        with suppress(OSError), closing(self._open_session(partial(self._send, descriptor))) as session:
            while not self._closing.is_set():
                if select.select([descriptor], [], [], _TICK_S)[0]:
                    if not (data := os.read(descriptor, 256)):
                        return
                    session.hear(data)
                    time.sleep(0.001)  # a flood must leave Python's lock to the frame loop
                session.tick()

    def _send(self, descriptor: int, data: bytes) -> None:
        """Write what the reader will take. The rest is dropped, so that 'stop' is still heard."""
        while data:
            self._is_stalled = not select.select([], [descriptor], [], 0 if self._is_stalled else _PATIENCE_S)[1]
            if self._is_stalled:
                return
            with suppress(BlockingIOError):
                data = data[os.write(descriptor, data) :]
