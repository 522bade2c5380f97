"""The pins of each kind of board. Outputs are active high and low from the start; a switch closes to ground."""

import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import chdir
from pathlib import Path
from typing import Any, Protocol

from gpiozero import DigitalInputDevice, InputDevice, OutputDevice

from edge.errors import SortbinError

MODEL_FILE = Path("/proc/device-tree/model")


class Pins(Protocol):
    def write(self, pin: int, level: bool) -> None: ...

    def is_closed(self, pin: int) -> bool: ...

    def on_pulse(self, pin: int, count: Callable[[], None]) -> None:
        """Call `count` each time that a pin closes to ground."""


class GpiozeroPins:
    def __init__(self, outputs: Iterable[int], inputs: Iterable[int], factory: Any) -> None:
        self._factory = factory
        self._outputs = {pin: OutputDevice(pin, initial_value=False, pin_factory=factory) for pin in outputs}
        self._inputs = {pin: InputDevice(pin, pull_up=True, pin_factory=factory) for pin in inputs}

    def write(self, pin: int, level: bool) -> None:
        self._outputs[pin].value = level

    def is_closed(self, pin: int) -> bool:
        return bool(self._inputs[pin].is_active)

    def on_pulse(self, pin: int, count: Callable[[], None]) -> None:
        self._encoder = DigitalInputDevice(pin, pull_up=True, pin_factory=self._factory)
        self._encoder.when_activated = count


def pi_pins(outputs: Iterable[int], inputs: Iterable[int]) -> Pins:
    """Name lgpio's factory, the only one that drives a Pi 5: left to choose, gpiozero falls back with a warning."""
    # Importing lgpio makes a FIFO in LG_WD, and moves the whole process there.
    os.environ["LG_WD"] = os.environ.get("RUNTIME_DIRECTORY") or tempfile.mkdtemp(prefix="sortbin-")
    with chdir(os.environ["LG_WD"]):
        from gpiozero.pins.lgpio import LGPIOFactory
    return GpiozeroPins(outputs, inputs, LGPIOFactory())


class JetsonPins:
    """gpiozero needs a Pi's revision code. Jetson.GPIO cannot set a pull-up, so each switch needs a resistor."""

    def __init__(self, outputs: Iterable[int], inputs: Iterable[int]) -> None:
        from Jetson import GPIO

        self._gpio = GPIO
        GPIO.setmode(GPIO.BCM)
        for pin in outputs:
            GPIO.setup(pin, GPIO.OUT, initial=GPIO.LOW)
        for pin in inputs:
            GPIO.setup(pin, GPIO.IN)

    def write(self, pin: int, level: bool) -> None:
        self._gpio.output(pin, int(level))

    def is_closed(self, pin: int) -> bool:
        return not self._gpio.input(pin)

    def on_pulse(self, pin: int, count: Callable[[], None]) -> None:
        self._gpio.setup(pin, self._gpio.IN)
        self._gpio.add_event_detect(pin, self._gpio.FALLING, callback=lambda _pin: count())


def board_pins(outputs: Iterable[int], inputs: Iterable[int]) -> Pins:
    board = MODEL_FILE.read_text(errors="replace").strip("\0") if MODEL_FILE.exists() else ""
    if "Raspberry Pi" not in board and "NVIDIA" not in board and "Jetson" not in board:
        raise SortbinError("This machine is not a Raspberry Pi or a Jetson, so it has no pins. Try 'run --sim'.")
    try:
        return pi_pins(outputs, inputs) if "Raspberry Pi" in board else JetsonPins(outputs, inputs)
    except Exception as error:  # lgpio and Jetson.GPIO raise classes of their own, even on import
        advice = "Stop any other program that uses them, or run the installer again."
        raise SortbinError(f"Cannot use the pins of this {board}: {error}. {advice}") from None
