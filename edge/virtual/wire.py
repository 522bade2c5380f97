"""gpiozero's mock pins, wired to the virtual rig: each edge goes down a pipe with the time at which it happened."""

import os
import struct
import time
from collections.abc import Iterable
from contextlib import suppress

from gpiozero.pins.mock import MockFactory, MockPin

from edge.valves.pins import GpiozeroPins

EDGE = struct.Struct("<q?q")  # pin, level, time_ns


def open_pins(outputs: Iterable[int], descriptor: int) -> GpiozeroPins:
    os.set_blocking(descriptor, False)

    class WiredPin(MockPin):
        def _change_state(self, value: bool) -> bool:
            if changed := super()._change_state(value):
                self.clear_states()  # the mock would remember every edge
                with suppress(BrokenPipeError, BlockingIOError):  # like a real pin, it does not care who listens
                    os.write(
                        descriptor, EDGE.pack(int(self.info.name.removeprefix("GPIO")), value, time.monotonic_ns())
                    )
            return changed

    return GpiozeroPins(outputs, MockFactory(pin_class=WiredPin))
