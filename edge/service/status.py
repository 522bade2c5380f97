"""What the bin says of itself."""

from dataclasses import asdict, dataclass
from typing import Any

from edge.clock import SECOND_NS
from edge.phrases import _, recalled
from edge.records.ledger import INTERRUPTED
from edge.service.meter import Rates
from edge.service.phase import Phase
from edge.service.service import Service
from edge.sorting.routing import PASS

_STATES = {Phase.STOPPED: "stopped", Phase.STARTING: "stopped", Phase.FAULT: "fault"}
_EMPTY_FEED_NS = 10 * SECOND_NS


@dataclass(frozen=True)
class Status:
    state: str  # stopped, sorting or fault
    phase: str
    since_ns: int  # when the phase began, by the monotonic clock
    model: str | None
    objects: int
    lot_name: str
    lot_objects: int
    shares: dict[str, float]  # of the lot, by class
    ejected_share: float
    rates: Rates
    light: float | None  # over that in which the belt was learned
    dirt: float | None
    fault: str | None
    advice: str | None
    warnings: list[str]
    troubles: dict[str, int]
    valves: Any  # the valve process's own report


def status_of(service: Service) -> Status:
    lot, fault, line = service.books.lot, service.fault, service.line
    light, dirt = line.conditions if line else (None, None)
    return Status(
        state=_STATES.get(service.phase, "sorting"),
        phase=service.phase.name.lower(),
        since_ns=service.phase_ns,
        model=service.model.name if service.model else None,
        objects=service.keeper.objects,
        lot_name=lot.name if lot else "",
        lot_objects=lot.objects if lot else 0,
        shares=lot.shares(passed_only=False) if lot else {},
        ejected_share=lot.ejected_share if lot else 0,
        rates=service.meter.rates(),
        light=light,
        dirt=dirt,
        fault=fault.name if fault else None,
        advice=fault.advice if fault else None,
        warnings=[text for text in _warnings(service) if text],
        troubles=asdict(line.sorter.troubles) if line else {},
        valves=getattr(service.panel.outputs, "report", None),
    )


def _warnings(service: Service) -> list[str]:
    keeper, outfit, line = service.keeper, service.outfit, service.line
    found = [service.camera.problem, keeper.problem, keeper.intake.refusal, keeper.memory.store.problem]
    found += [outfit.belt_problem, *map(recalled, outfit.index.notices), *(line.warnings if line else [])]
    if service.is_running and keeper.memory.now.model is not outfit.model and service.must_stop_for(keeper.memory.now):
        found.append(_("The new model waits until sorting stops."))
    if service.is_attended:
        found.append(_("A command is still under way. End it, or type cancel."))
    if INTERRUPTED in keeper.last_faults and not service.books.lot:
        found.append(_("The last lot was cut short by a power cut or a crash. It holds unsorted product."))
    if service.phase == Phase.SORTING and service.clock() - max(service.active_ns, service.phase_ns) > _EMPTY_FEED_NS:
        found.append(_("Nothing is coming. Check the hopper."))
    if service.model and not service.standing:
        model = service.model.classifier.model
        if (outfit.index.choices.route(model.classes, model.keep, service.rig.outlet) == PASS).all():
            found.append(_("Every class passes, so nothing is ejected. Type classes."))
    return found
