"""What has happened."""

from edge.console.commands.daily import shares_in_words
from edge.console.seat import Seat
from edge.console.talk import Facts, Talk
from edge.phrases import _
from edge.records.lot import FAULT, REFUSAL
from edge.records.lot_sheet import classes_of, facts_of
from edge.typed import Words


def _count(words: Words) -> int:
    count = words.whole_number(1, 200) if words else 10
    words.end()
    return count


def lots(seat: Seat, words: Words) -> Talk[None]:
    seat.desk.keeper.save_lots_if_possible()
    latest = seat.desk.keeper.ledger.lots()[-_count(words) :]
    yield Facts({"lots": [facts_of(lot) | {"classes": classes_of(lot)} for lot in latest]})
    for lot in latest:
        title = f"{lot.number}. {lot.started[:16].replace('T', ' ')} {lot.name}".rstrip()
        yield _("{}: {} objects, {:.1%} ejected, by {}.", title, lot.objects, lot.ejected_share, lot.model)
        yield _("  Passed: {}", shares_in_words(lot.shares(passed_only=True)))
        if lot.holds_unsorted:
            yield _("  It holds unsorted product ({}).", ", ".join(lot.faults) or _("{} seen", lot.unsorted))
    if not latest:
        yield _("None.")


def _events(seat: Seat, words: Words, kind: str | None) -> Talk[None]:
    latest = [event for event in seat.desk.keeper.events() if kind in (None, event.kind)][-_count(words) :]
    yield Facts({"events": latest})
    yield from [_("{} {}", event.time[:16].replace("T", " "), event.text) for event in latest] or [_("None.")]


def faults(seat: Seat, words: Words) -> Talk[None]:
    return _events(seat, words, FAULT)


def refused(seat: Seat, words: Words) -> Talk[None]:
    return _events(seat, words, REFUSAL)


def log(seat: Seat, words: Words) -> Talk[None]:
    return _events(seat, words, None)
