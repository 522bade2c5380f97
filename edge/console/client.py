"""The host's end of the console, for scripts."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import serial

from edge.console import BAUD, MAX_LINE
from edge.errors import SortbinError

_GREETINGS = 3


@contextmanager
def opened(port: str) -> Iterator[serial.Serial]:
    try:
        with serial.Serial(port, BAUD, timeout=0.2, write_timeout=5) as line:
            yield line
    except (serial.SerialException, ValueError) as error:
        raise SortbinError(f"Cannot use the port {port}: {error}. Check its name and the cable.") from None


class GarbledError(SortbinError):
    pass


class Client:
    def __init__(self, line: serial.Serial) -> None:
        """Clear whatever was half typed. A guided step that is under way goes on."""
        self._line = line
        for _ in range(_GREETINGS):
            try:
                self.ask("help help", patience_s=3)
                return
            except GarbledError:
                continue
        raise SortbinError(f"No bin answers on {line.port}. Check that it is on, and that TX and RX are crossed.")

    def ask(self, text: str, patience_s: float = 120) -> dict[str, Any]:
        """Send a line, and return the answer. Patience runs only while nothing comes."""
        if len(text) > (most := MAX_LINE - len(" --json")):
            raise SortbinError(f"The line is too long: the limit is {most} letters.")
        self._line.reset_input_buffer()
        self._line.write(f"\x15{text} --json\r".encode())
        unread, until_s, end_s = bytearray(), time.monotonic() + patience_s, time.monotonic() + patience_s + 10
        while time.monotonic() < min(until_s, end_s):
            if data := self._line.read(self._line.in_waiting or 1):
                until_s = time.monotonic() + patience_s
                *lines, unread = (unread + data).split(b"\n")
                for line in lines:
                    if line.startswith(b'{"'):
                        try:
                            return json.loads(line)
                        except ValueError:
                            raise GarbledError("The bin's answer was garbled. Check the cable.") from None
        raise GarbledError("The bin does not answer. Check the cable.")
