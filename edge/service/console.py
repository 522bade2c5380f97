"""The serial console. It has a thread of its own, so an unplugged cable or a stalled reader disturbs nothing."""

import logging
import os
import re
import select
import threading
import tty
from collections.abc import Callable
from contextlib import suppress

import serial

from edge.errors import printable

log = logging.getLogger(__name__)

BAUD = 115_200
MAX_LINE = 200


class Console:
    """Answers lines on `port`, or on a new pseudo-terminal if that is None."""

    def __init__(self, port: str | None, reply_to: Callable[[str], str]) -> None:
        self._reply_to, self._closing = reply_to, threading.Event()
        self._terminal = None if port else os.openpty()
        if self._terminal:
            os.set_blocking(self._terminal[0], False)
            tty.setraw(self._terminal[1])
        self.port = port or os.ttyname(self._terminal[1] if self._terminal else 0)
        self._problem = ""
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
            return serial.Serial(self.port, BAUD)
        except (OSError, ValueError) as error:
            if str(error) != self._problem:
                log.warning("The console cannot open %s, and will keep trying: %s", self.port, error)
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
        """Answer until the other end hangs up."""
        unread = b""
        with suppress(OSError):
            while not self._closing.is_set():
                if not select.select([descriptor], [], [], 0.1)[0]:
                    continue
                if not (data := os.read(descriptor, 256)):
                    return
                *lines, unread = re.split(rb"[\r\n]", unread + data)
                unread = unread[: MAX_LINE + 1]
                for line in filter(bytes.strip, lines):
                    text = (
                        "The line is too long."
                        if len(line) > MAX_LINE
                        else self._reply_to(line.decode(errors="replace"))
                    )
                    self._send(descriptor, "".join(f"{printable(each)}\r\n" for each in text.split("\n")).encode())

    def _send(self, descriptor: int, data: bytes) -> None:
        """Write what the reader will take. The rest is dropped, so that 'stop' is still heard."""
        while data and select.select([], [descriptor], [], 0.1)[1]:
            with suppress(BlockingIOError):
                data = data[os.write(descriptor, data) :]
