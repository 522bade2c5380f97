"""Trying the machine, and turning it off."""

import shutil
from collections.abc import Callable

from edge.clock import SECOND_NS
from edge.console.desk import Desk
from edge.console.seat import Seat
from edge.console.talk import Facts, Talk
from edge.errors import SortbinError
from edge.phrases import _
from edge.records.lot import CHANGE
from edge.service.checks import check_all
from edge.service.faults import Fault
from edge.service.service import Service
from edge.service.status import status_of
from edge.typed import Words

_PUFF_MS = 80
_LEAD_NS = SECOND_NS // 10


def puff(desk: Desk, pin: int) -> Talk[None]:
    """Open one valve briefly. The machine must be attended."""
    outlet = next(each for each in desk.rig.outlet if pin in each.pins)
    length_ns = round(min(max(_PUFF_MS + outlet.valve_delay_ms, outlet.min_pulse_ms), 0.99 * outlet.max_on_ms) * 1e6)

    def fire(service: Service) -> int:
        on_ns = service.clock() + _LEAD_NS
        service.panel.outputs.schedule([(pin, on_ns, on_ns + length_ns)])
        return on_ns + length_ns

    off_ns = desk.ask(fire)
    yield from desk.until(lambda: desk.clock() > off_ns + 2 * _LEAD_NS, 15)


def valve(seat: Seat, words: Words) -> Talk[None]:
    desk = seat.desk
    pins = list(desk.rig.limits) if words.maybe("all") else [int(words.choice(map(str, desk.rig.limits), "all"))]
    words.end()
    with desk.attending():
        for pin in pins:
            outlet = next(each for each in desk.rig.outlet if pin in each.pins)
            yield _("Pin {}: nozzle {} of {}.", pin, outlet.pins.index(pin) + 1, outlet.name)
            yield from puff(desk, pin)


def _probes(desk: Desk) -> dict[str, Callable[[], str]]:
    """The service holds the camera and the pins, so these ask it instead of opening them."""
    status, standing, problem, has_air = desk.ask(
        lambda service: (status_of(service), service.standing, service.camera.problem, service.panel.has_air)
    )

    def camera() -> str:
        fps, wanted = status.rates.frames_per_s, desk.rig.camera.fps
        if standing or not fps:
            raise SortbinError((standing or Fault("camera-silent", problem)).advice)
        if fps < 0.85 * wanted:
            raise SortbinError(_("{:.0f} frames a second come, and the rig file asks for {:g}.", fps, wanted))
        return _("{:.0f} frames a second.", fps)

    def pins() -> str:
        if standing or not has_air:
            raise SortbinError((standing or Fault("no-air")).advice)
        if status.valves and not status.valves.real_time_priority:
            raise SortbinError(
                _("The valves have no real-time priority, so they may be late. Run the installer again.")
            )
        return _("{} valves. To hear each, type valve all.", len(desk.rig.limits))

    def disk() -> str:
        free_mb = shutil.disk_usage(desk.keeper.memory.store.state).free // 10**6
        if desk.keeper.problem or free_mb < 50:
            raise SortbinError(desk.keeper.problem or _("{} MB free.", free_mb))
        return _("{} MB free.", free_mb)

    return {_("camera"): camera, _("pins"): pins, _("model"): lambda: desk.model.name, _("disk"): disk}


def doctor(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    desk, checks = seat.desk, check_all(_probes(seat.desk))
    yield Facts({"checks": checks})
    yield from (check.in_words() for check in checks)
    if desk.now.rig and desk.now.model and not desk.ask(lambda service: service.keeper.is_busy or service.fault):
        from edge.service.capacity import measure

        speed = desk.ask(lambda service: service.line.sorter.speed_mm_s if service.line else 0)
        with desk.attending():
            found = measure(desk.model.classifier, desk.rig, speed if speed > 10 else 1500, 1.5, None)
        yield Facts(vars(found))
        yield from found.in_words(desk.rig)


def shutdown(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    seat.desk.keeper.note(CHANGE, _("Shut down from the console."))
    yield _("Shutting down once the belt is clear. Wait for the board's light to go out before you cut the power.")
    seat.desk.ask(Service.end)


def sim(seat: Seat, words: Words) -> Talk[None]:
    def act(service: Service) -> str | SortbinError:
        hands = getattr(service.camera, "act", None)
        return hands(words) if hands else SortbinError(_("That is only for the virtual rig."))

    if isinstance(result := seat.desk.ask(act), SortbinError):
        raise result
    yield result
