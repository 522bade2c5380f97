"""A lot: all that was sorted from one start to the next stop, by one model. And the events between them."""

import uuid
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

PASSED = ""  # the outlet of what goes to the good bin
FAULT, REFUSAL, CHANGE = "fault", "refusal", "change"  # kinds of event


@dataclass(frozen=True)
class Event:
    time: str
    kind: str
    text: str


@dataclass
class Lot:
    model: str
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    number: int | None = None  # given by the ledger, in order; a board's clock may be wrong
    started: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    seconds: float = 0.0
    running: bool = True
    unsorted: int = 0  # objects known to have passed without being judged or shot at
    faults: tuple[str, ...] = ()
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by class and outlet
    name: str = ""

    def copy(self) -> "Lot":
        return replace(self, counts=self.counts.copy())

    @property
    def objects(self) -> int:
        return self.counts.total()

    @property
    def ejected_share(self) -> float:
        return sum(count for (_, outlet), count in self.counts.items() if outlet != PASSED) / max(self.objects, 1)

    @property
    def holds_unsorted(self) -> bool:
        return bool(self.faults or self.unsorted)

    def shares(self, passed_only: bool) -> dict[str, float]:
        """Return each class's share by count, of all that was fed or of what passed."""
        counts = dict.fromkeys(sorted(name for name, _ in self.counts), 0)
        for (name, outlet), count in self.counts.items():
            counts[name] += count if outlet == PASSED or not passed_only else 0
        return {name: count / max(sum(counts.values()), 1) for name, count in counts.items()}
