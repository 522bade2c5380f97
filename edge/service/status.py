"""What the bin says of itself."""

from dataclasses import asdict, dataclass
from typing import Any

from edge.service.service import Phase, Service

_STATES = {Phase.STOPPED: "stopped", Phase.STARTING: "stopped", Phase.FAULT: "fault"}


@dataclass(frozen=True)
class Status:
    state: str  # stopped, sorting or fault
    phase: str
    since_ns: int  # when the phase began, by the monotonic clock
    model: str | None
    objects: int
    lot_objects: int
    fault: str | None
    advice: str | None
    warnings: list[str]
    troubles: dict[str, int]
    valves: Any  # the valve process's own report


def status_of(service: Service) -> Status:
    keeper, lot, fault = service.keeper, service.books.lot, service.fault
    return Status(
        state=_STATES.get(service.phase, "sorting"),
        phase=service.phase.name.lower(),
        since_ns=service.phase_ns,
        model=service.model.name if service.model else None,
        objects=service.books.objects,
        lot_objects=lot.objects if lot else 0,
        fault=fault.name if fault else None,
        advice=fault.advice if fault else None,
        warnings=[text for text in (service.camera_problem, keeper.problem, keeper.intake.refusal) if text],
        troubles=asdict(service.line.sorter.troubles) if service.line else {},
        valves=getattr(service.panel.outputs, "report", None),
    )
