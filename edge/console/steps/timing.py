"""Finding the valves' delay, and their distance, by blowing at test objects that a person counts."""

from collections import deque

import numpy as np

from calibration.timing import PROBE_OBJECTS, search, split
from edge.console.desk import Desk
from edge.console.pouring import watch_belt
from edge.console.steps.saving import of_outlet, save, take_outlet
from edge.console.talk import Talk, agrees, ask
from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import Outlet
from edge.service.service import Service
from edge.sorting.aim import Aimer
from edge.teaching.handful import Handful
from edge.typed import Words

_JET_MM = 5.0  # along the belt, roughly
_OTHER_SPEED = 1.25


class _Gun:
    """Fires at the next few objects, each with its own lead."""

    def __init__(self, outlet: Outlet) -> None:
        self.outlet, self.aimer = outlet, Aimer([outlet])
        self.leads_ms: deque[float] = deque()
        self.motions: list[tuple[float, float]] = []
        self.late = 0

    def fire(self, service: Service, verdicts: np.ndarray) -> None:
        for row in range(min(len(verdicts), len(self.leads_ms))):
            self.aimer.outlets["valve_delay_ms"] = self.outlet.valve_delay_ms + self.leads_ms.popleft()
            shots = self.aimer.shots(verdicts[row : row + 1])
            self.late += any(on_ns < service.clock() for _pin, on_ns, _off_ns in shots)
            service.panel.outputs.schedule(shots)
            self.motions.append(verdicts["motion"][["speed", "length_mm"]][row].item())


def _round(desk: Desk, gun: _Gun, handful: Handful, leads_ms: list[float]) -> Talk[int]:
    """Return how many objects were hit."""
    earliest = Aimer([gun.outlet]).outlets
    earliest["valve_delay_ms"] += max(leads_ms)
    handful.outlets, gun.leads_ms, count = earliest, deque(leads_ms), len(leads_ms)

    def read(words: Words) -> int:
        hits = words.whole_number(0, count)
        if gun.leads_ms:
            raise SortbinError(
                _("Only {} were seen. Drop {} more, and type the total.", count - len(gun.leads_ms), len(gun.leads_ms))
            )
        return hits

    hits = yield from ask(_("Drop {} objects on the belt, one by one. Type how many were blown off.", count), read)
    if gun.aimer.unaimed > count // 2:
        raise SortbinError(_("The objects do not move towards the nozzles. Type calibrate sheet, or calibrate coin."))
    if gun.late:
        raise SortbinError(_("The nozzles are too near the camera to fire so early. Move them, or slow the belt."))
    return hits


def _best_lead(desk: Desk, gun: _Gun, handful: Handful) -> Talk[tuple[float, float, int]]:
    """Return the right lead, the speed that it is for, and how many of the first round were hit without it."""
    gun.motions = []
    first = hits = yield from _round(desk, gun, handful, [0.0] * PROBE_OBJECTS)
    speed, length_mm = np.median(gun.motions, axis=0).tolist()
    pulse_ms = min(max(500 * length_mm / speed, gun.outlet.min_pulse_ms), gun.outlet.max_on_ms)
    rounds = search(pulse_ms + 1000 * (length_mm / 2 + _JET_MM) / speed)
    next(rounds)
    try:
        while True:
            hits = yield from _round(desk, gun, handful, rounds.send(hits))
    except StopIteration as end:
        if end.value is None:
            raise SortbinError(
                _("No timing fits those counts. Check the air with valve all, and the distance with a ruler.")
            ) from None
        return end.value, speed, first


def timing(desk: Desk, words: Words) -> Talk[None]:
    gun = _Gun(outlet := take_outlet(desk, words))
    handful = yield from watch_belt(desk, desk.now.product, False, gun.fire)
    yield _("Run the belt, with the air on. The feeder stays off. Keep your hands and eyes clear of the nozzles.")
    lead_ms, speed, before = yield from _best_lead(desk, gun, handful)
    delay_ms, distance_mm = lead_ms, 0.0
    yield _("The air must come {:+.1f} ms sooner. That is right for this belt speed.", lead_ms)
    if (yield from agrees(_("To suit every speed, change the belt's by a third or more. Have you?"))):
        other_ms, other_speed, before = yield from _best_lead(desk, gun, handful)
        if max(speed, other_speed) < _OTHER_SPEED * min(speed, other_speed):
            yield _("The speed has hardly changed, so the two results are averaged.")
            lead_ms = delay_ms = (lead_ms + other_ms) / 2
        else:
            delay_ms, distance_mm = split((lead_ms, other_ms), (speed, other_speed))
            lead_ms, speed = other_ms, other_speed
    after = yield from _round(desk, gun, handful, [lead_ms] * PROBE_OBJECTS)
    yield _("Hit before: {} of {}. After: {}.", before, PROBE_OBJECTS, after)
    if after < PROBE_OBJECTS - 1:
        raise SortbinError(
            _("No timing fits those counts. Check the air with valve all, and the distance with a ruler.")
        )
    shortfall_ms = min(outlet.valve_delay_ms + delay_ms, 0)  # no valve acts before it is told, so it is further off
    delay_ms = round(outlet.valve_delay_ms + delay_ms - shortfall_ms, 1)
    distance_mm = round(outlet.distance_mm + distance_mm - shortfall_ms * speed / 1000, 1)
    yield from save(desk, "timing", of_outlet(outlet, valve_delay_ms=delay_ms, distance_mm=distance_mm))
