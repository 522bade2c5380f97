"""How far the conveyor has come, from its encoder's pulses."""

import math
from collections import deque

from edge.valves.timetable import Pulses

_NEWS_S = 0.04  # a pulse may take this long to be reported
_SPAN_NS = 80_000_000  # speed is measured over at least this, and at least one pulse
_CHECK_MM = 1000.0
_MISS_MM = 50.0  # at the farthest gate
_MISMATCH = 0.04, 0.2  # the camera's scale is no surer than the first


class Odometer:
    """Between pulses it goes by the speed that the camera sees, if it sees any. That matters with a pulse per cup."""

    def __init__(self, mm_per_pulse: float, farthest_mm: float) -> None:
        self._mismatch = min(max(_MISS_MM / farthest_mm, _MISMATCH[0]), _MISMATCH[1])
        self._step_mm = mm_per_pulse
        self._pulses: deque[Pulses] = deque(maxlen=256)
        self._places: deque[tuple[int, float]] = deque(maxlen=1024)
        self._seen_mm = self._counted_mm = 0.0
        self.speed_mm_s, self.is_wrong = 0.0, False

    def update(self, pulses: Pulses, frame_ns: int, seen_mm_s: float) -> None:
        """`seen_mm_s` is NaN if nothing is in view."""
        is_new = not self._pulses or pulses.number != self._pulses[-1].number
        if is_new:
            self._pulses.append(pulses)
        by_pulses = self._pulsed_speed(frame_ns)
        is_coarse = by_pulses * _SPAN_NS < 1e9 * self._step_mm
        self.speed_mm_s = max(seen_mm_s, 0.0) if is_coarse and not math.isnan(seen_mm_s) else by_pulses
        last_ns, last_mm = self._places[-1] if self._places else (frame_ns, pulses.number * self._step_mm)
        if is_new and len(self._pulses) > 1:
            place_mm = pulses.number * self._step_mm + self.speed_mm_s * (frame_ns - pulses.last_ns) / 1e9
        else:
            place_mm = last_mm + self.speed_mm_s * (frame_ns - last_ns) / 1e9
        place_mm = min(place_mm, (pulses.number + 1) * self._step_mm + self.speed_mm_s * _NEWS_S)
        self._places.append((frame_ns, place_mm))
        if not math.isnan(seen_mm_s):
            self._check(seen_mm_s * (frame_ns - last_ns) / 1e9, place_mm - last_mm)

    def place_mm(self, time_ns: int) -> float:
        """Return how far it had come at an earlier frame, or will have soon."""
        known_ns, known_mm = next((each for each in reversed(self._places) if each[0] <= time_ns), self._places[0])
        return known_mm + self.speed_mm_s * (time_ns - known_ns) / 1e9

    def _pulsed_speed(self, frame_ns: int) -> float:
        last = self._pulses[-1]
        earlier = next((each for each in reversed(self._pulses) if last.last_ns - each.last_ns >= _SPAN_NS), None)
        if not earlier:
            return 0.0
        speed = self._step_mm * (last.number - earlier.number) * 1e9 / (last.last_ns - earlier.last_ns)
        overdue = speed * ((frame_ns - last.last_ns) / 1e9 - _NEWS_S) > 1.5 * self._step_mm
        return 0.0 if overdue else speed

    def _check(self, seen_mm: float, counted_mm: float) -> None:
        self._seen_mm, self._counted_mm = self._seen_mm + seen_mm, self._counted_mm + counted_mm
        if (longer_mm := max(self._seen_mm, self._counted_mm)) > _CHECK_MM + 10 * self._step_mm:
            self.is_wrong = abs(self._seen_mm - self._counted_mm) > self._mismatch * longer_mm + self._step_mm
            self._seen_mm = self._counted_mm = 0.0
