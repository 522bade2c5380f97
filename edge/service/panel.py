"""The machine's outputs and switches, by what they mean."""

from collections import Counter
from collections.abc import Iterable

from edge.clock import SECOND_NS, Clock
from edge.rig import Control
from edge.service.meter import Meter
from edge.service.phase import Phase
from edge.valves.outputs import Outputs
from edge.valves.timetable import Misses, Pulses, Shot

_BOUNCE_NS = SECOND_NS // 25


class _Switch:
    def __init__(self, pin: int | None, closed: bool) -> None:
        self._pin, self.closed, self._agreed_ns = pin, closed, 0

    def read(self, outputs: Outputs, now_ns: int) -> None:
        if self._pin is None or (self._pin in outputs.closed_switches) == self.closed:
            self._agreed_ns = now_ns
        elif now_ns - self._agreed_ns >= _BOUNCE_NS:
            self.closed, self._agreed_ns = not self.closed, now_ns


class Panel:
    """The loop's valves. Shots reach the real ones only while it is `armed`."""

    def __init__(self, outputs: Outputs, control: Control, meter: Meter, clock: Clock) -> None:
        self.outputs, self._control, self._meter, self._clock = outputs, control, meter, clock
        self._button = _Switch(control.button_pin, closed=True)  # so that one stuck down at boot starts nothing
        self._pressure = _Switch(control.pressure_pin, closed=True)
        self._levels: dict[int, bool] = {}
        self.armed, self.busy_until_ns = False, 0
        self.shots: Counter[int] = Counter()  # by pin, since the last start

    @property
    def misses(self) -> Misses:
        return self.outputs.misses

    @property
    def pulses(self) -> Pulses:
        return self.outputs.pulses

    @property
    def has_air(self) -> bool:
        return self._pressure.closed

    def schedule(self, shots: Iterable[Shot]) -> None:
        shots = list(shots) if self.armed else []
        if shots:
            pins, ons_ns, offs_ns = zip(*shots, strict=True)
            self.shots.update(pins)
            self.busy_until_ns = max(self.busy_until_ns, *offs_ns)
            self._meter.count_shots(min(ons_ns), sum(offs_ns) - sum(ons_ns))
        self.outputs.schedule(shots)

    def poll(self) -> bool:
        """Read the switches, and say whether the button has just been pressed."""
        was_down = self._button.closed
        for switch in (self._button, self._pressure):
            switch.read(self.outputs, self._clock())
        return self._button.closed and not was_down

    def show(self, phase: Phase) -> None:
        """Set the feeder, the alarm and the lamp. That is steady while sorting, and blinks: quickly in a fault."""
        control, blink_ns = self._control, SECOND_NS // 8 if phase == Phase.FAULT else SECOND_NS
        lamp = phase not in (Phase.STOPPED, Phase.FAULT) or self._clock() // blink_ns % 2 == 0
        levels = phase == Phase.SORTING, phase == Phase.FAULT, lamp
        for pin, level in zip((control.feeder, control.alarm_pin, control.lamp_pin), levels, strict=True):
            if pin is not None and self._levels.get(pin) != level:
                self.outputs.set(pin, level)
                self._levels[pin] = level

    def halt(self) -> None:
        self.armed, self.busy_until_ns, self._levels = False, 0, {}
        self.outputs.halt()
