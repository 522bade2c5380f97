"""gpiozero's mock pins, wired to the virtual rig.

Levels live in a small shared file, a byte per pin. Like a Pi's, they outlast the process that set them.
Each edge also goes down a pipe, with the time at which it happened.
"""

import hashlib
import json
import mmap
import os
import struct
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from gpiozero.pins.mock import MockFactory, MockPin
from msgspec.structs import replace

from edge.valves.messages import Setup
from edge.valves.pins import GpiozeroPins
from edge.virtual.travel import Travel

EDGE = struct.Struct("<q?q")  # pin, level, time_ns
_PINS = 28


def bank_path(owner: Path) -> Path:
    return Path("/dev/shm") / f"sortbin-pins-{hashlib.sha256(bytes(owner.resolve())).hexdigest()[:16]}"


def wired(setup: Setup, bank: Path, **options: int | str) -> Setup:
    return replace(setup, pins="edge.virtual.wire:open_pins", options={"bank": str(bank), **options})


def open_bank(path: Path) -> mmap.mmap:
    """An output's byte is its level. An input's is 1 while its switch is closed."""
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "rb") as file:
        os.ftruncate(file.fileno(), _PINS)
        return mmap.mmap(file.fileno(), _PINS)


def _turn_encoder(count: Callable[[], None], pulse_ns: int, first_ns: int, pauses: tuple) -> None:
    travel, sent = Travel(first_ns, pauses), None
    while True:
        number = (travel.belt_ns(time.monotonic_ns()) - first_ns) // pulse_ns
        for _ in range(0 if sent is None else number - sent):
            count()
        sent = number
        time.sleep(0.001)


def open_pins(
    outputs: Iterable[int], inputs: Iterable[int], bank: str, wire: int = -1, encoder: str = ""
) -> GpiozeroPins:
    levels = open_bank(Path(bank))

    class WiredPin(MockPin):
        def _get_state(self) -> bool:
            level = bool(levels[int(self.info.name.removeprefix("GPIO"))])
            return level if self.function == "output" else not level

        def _set_state(self, value: bool) -> None:
            pin = int(self.info.name.removeprefix("GPIO"))
            if levels[pin] != bool(value):
                levels[pin] = bool(value)
                with suppress(OSError):  # like a real pin, it does not care who listens
                    os.write(wire, EDGE.pack(pin, value, time.monotonic_ns()))

    class WiredPins(GpiozeroPins):
        def on_pulse(self, pin: int, count: Callable[[], None]) -> None:
            threading.Thread(target=_turn_encoder, args=(count, *json.loads(encoder)), daemon=True).start()

    return WiredPins(outputs, inputs, MockFactory(pin_class=WiredPin))
