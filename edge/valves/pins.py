"""Output pins through gpiozero, with a pin factory that the caller chose."""

from collections.abc import Iterable
from typing import Any

from gpiozero import OutputDevice


class GpiozeroPins:
    """Active high, and low from the start."""

    def __init__(self, outputs: Iterable[int], factory: Any) -> None:
        self._outputs = {pin: OutputDevice(pin, initial_value=False, pin_factory=factory) for pin in outputs}

    def write(self, pin: int, level: bool) -> None:
        self._outputs[pin].value = level
