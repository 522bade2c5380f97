"""Starting, stopping, the lot and the clock."""

import re
from datetime import UTC, datetime

from msgspec.structs import replace

from edge.console.seat import Seat
from edge.console.talk import Facts, Talk
from edge.errors import SortbinError
from edge.phrases import _
from edge.service.phase import Phase
from edge.service.service import Service
from edge.service.status import status_of
from edge.typed import Words

_MAX_LOT_NAME = 60
_PHASES = {
    "stopped": _("Stopped"),
    "starting": _("Starting"),
    "sorting": _("Sorting"),
    "clearing": _("Clearing the belt"),
    "fault": _("Fault"),
}


def shares_in_words(shares: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.1%}" for name, share in shares.items())


def status(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    now = seat.desk.ask(status_of)
    rates = now.rates
    yield Facts(vars(now))
    yield _("{}. Model: {}.", _PHASES[now.phase], now.model or _("none"))
    if now.lot_objects:
        lot_name = f" {now.lot_name}".rstrip()
        yield _("Lot{}: {} objects, {:.1%} ejected.", lot_name, now.lot_objects, now.ejected_share)
        yield f"  {shares_in_words(now.shares)}"
    if now.state == "sorting":
        yield _("A second: {:.0f} objects, {:.0f} frames.", rates.objects_per_s, rates.frames_per_s)
        shot = "" if rates.spare_ms is None else _(", and {:.0f} ms before the tightest shot", rates.spare_ms)
        yield _("To spare: {:.0%} of the time{}.", rates.idle_share, shot)
        yield _("Air: {:.2f} valves open, on average.", rates.open_valves)
    if now.fault:
        yield _("Fault {}: {}", now.fault, now.advice)
    yield from now.warnings


def start(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    seat.desk.ask(Service.start)
    yield from seat.desk.until(lambda: seat.desk.ask(lambda service: service.phase != Phase.STARTING), 3)
    yield from status(seat, words)


def stop(seat: Seat, words: Words) -> Talk[None]:
    words.rest()  # whatever else was typed, it stops
    seat.desk.ask(Service.stop)
    yield from status(seat, words)


def cancel(seat: Seat, words: Words) -> Talk[None]:
    yield from ()  # the session has done it


def lot(seat: Seat, words: Words) -> Talk[None]:
    desk = seat.desk
    if words:
        words.keyword("new")
        if len(name := words.rest()) > _MAX_LOT_NAME:
            raise SortbinError(_("Give a name of up to {} letters.", _MAX_LOT_NAME))
        said = desk.change(
            _("A new lot begins: {}.", name or _("no name")), lambda index: replace(index, lot_name=name)
        )
        if desk.ask(lambda service: service.books.is_open):
            yield said
        desk.ask(Service.new_lot)
    current = desk.ask(lambda service: service.books.lot and service.books.lot.copy())
    if current and current.running:
        passed = current.shares(passed_only=True)
        yield Facts({"name": current.name, "objects": current.objects, "passed": passed})
        yield _(
            "Lot{}: {} objects, {:.1%} ejected.", f" {current.name}".rstrip(), current.objects, current.ejected_share
        )
        if current.objects:
            yield _("  Fed: {}", shares_in_words(current.shares(passed_only=False)))
            yield _("  Passed: {}", shares_in_words(passed))
    else:
        yield _("No lot is open. The next is: {}.", desk.now.index.lot_name or _("no name"))


def clock(seat: Seat, words: Words) -> Talk[None]:
    if words:
        typed = re.fullmatch(r"(\d{4})[-/.](\d+)[-/.](\d+)[ Tt](\d+)[:.](\d+)(?::(\d+))?", words.rest())
        try:
            year, month, day, hour, minute, second = (int(part or 0) for part in (typed.groups() if typed else ()))
            offset = datetime(
                year if 2000 < year < 3000 else 0, month, day, hour, minute, second, 0, UTC
            ) - datetime.now(UTC)
        except (ValueError, OverflowError):
            raise SortbinError(_("Type the year first, and a 24-hour time, like this: 2027-03-25 14:30")) from None
        seat.desk.change(
            _("The clock was set."), lambda index: replace(index, clock_offset_s=offset.total_seconds() + 0.5)
        )
    time = seat.desk.now.time_now()
    yield Facts({"time": time})
    yield time.replace("T", " ").replace("+00:00", " UTC")
