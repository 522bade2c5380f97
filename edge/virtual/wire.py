"""gpiozero's mock pins, wired to the virtual rig. Each edge goes into the bank, and with its time down a pipe."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from gpiozero.pins.mock import MockFactory, MockPin

from edge.valves.pins import GpiozeroPins
from edge.virtual.bank import EDGE, open_bank
from edge.virtual.travel import Travel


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
