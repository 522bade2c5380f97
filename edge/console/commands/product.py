"""Which classes go where, and how readily each is found."""

from msgspec.structs import replace

from edge.console.desk import Desk
from edge.console.seat import Seat
from edge.console.talk import Facts, Talk
from edge.phrases import _
from edge.service.streaks import most_rejects
from edge.sorting.choices import MAX_SENSITIVITY, Choices
from edge.sorting.routing import PASS
from edge.typed import Words


def _choose(desk: Desk, what: str, choices: Choices) -> str:
    return desk.change(what, lambda index: replace(index, choices=choices))


def _trade(desk: Desk, choices: Choices) -> dict[str, float | None]:
    lost, missed = choices.expected_trade(desk.model.classifier.model, desk.rig.outlet)
    return {"good_lost": lost, "rejects_missed": missed}


def _percents(trade: dict[str, float | None]) -> list[str]:
    return ["?" if share is None else f"{share:.1%}" for share in trade.values()]


def classes(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    model, choices, outlets = seat.desk.model.classifier.model, seat.desk.now.index.choices, seat.desk.rig.outlet
    route, trade = choices.route(model.labels, model.keep, outlets), _trade(seat.desk, choices)
    places = {name: None if n == PASS else outlets[n].name for name, n in zip(model.labels, route, strict=True)}
    yield Facts({"outlets": places, "sensitivity": choices.sensitivity, **trade})
    for name, place in places.items():
        keenness = _(" (sensitivity {:+g})", choices.sensitivity[name]) if choices.sensitivity.get(name) else ""
        yield _("{} -> {}{}", name, place or _("passes"), keenness)
    yield _("Expect {} of good lost, and {} of rejects missed.", *_percents(trade))


def send(seat: Seat, words: Words) -> Talk[None]:
    desk, choices = seat.desk, seat.desk.now.index.choices
    name, outlets = words.choice(desk.model.classifier.model.labels), [each.name for each in desk.rig.outlet]
    words.maybe("to")
    keyword = words.maybe("pass", "default", *(["eject"] if "eject" not in outlets else []))
    place = outlets[0] if keyword == "eject" else None if keyword else words.choice(outlets, "pass", "default")
    words.end()
    others = {key: value for key, value in choices.send.items() if key != name}
    what = _("{} -> {}{}", name, _("as the model says") if keyword == "default" else place or _("passes"), "")
    _choose(desk, what, replace(choices, send=others if keyword == "default" else others | {name: place}))
    yield from classes(seat, words)


def sets(words: Words) -> bool:
    return len(words.left) > 1


def sensitivity(seat: Seat, words: Words) -> Talk[None]:
    desk, choices = seat.desk, seat.desk.now.index.choices
    name = words.choice(desk.model.classifier.model.labels)

    def at(value: float) -> Choices:
        return replace(choices, sensitivity=choices.sensitivity | {name: value})

    if words:
        value = words.number(-MAX_SENSITIVITY, MAX_SENSITIVITY)
        words.end()
        yield _("Before: {} of good lost, {} of rejects missed.", *_percents(_trade(desk, choices)))
        yield _choose(desk, _("The sensitivity to {} is {:+g}.", name, value), at(value))
        yield Facts(trade := _trade(desk, at(value)))
        yield _("Expect {} of good lost, and {} of rejects missed.", *_percents(trade))
        return
    present = choices.sensitivity.get(name, 0)
    trades = {
        value: _trade(desk, at(value)) for value in sorted({*range(-MAX_SENSITIVITY, MAX_SENSITIVITY + 1), present})
    }
    yield Facts({"trades": [{"sensitivity": value, **trade} for value, trade in trades.items()]})
    yield _("Higher calls more objects {}. Expected, from held-out objects:", name)
    yield _("      good lost  rejects missed")
    for value, trade in trades.items():
        yield f"{value:+4g} {_percents(trade)[0]:>10} {_percents(trade)[1]:>15}{'  <' * (value == present)}"


def usual(seat: Seat, words: Words) -> Talk[None]:
    desk = seat.desk
    if words:
        share = None if words.maybe("default") else words.number(0, 100) / 100
        words.end()
        _choose(desk, _("The usual share of rejects was set."), replace(desk.now.index.choices, usual_rejects=share))
    share = desk.now.index.choices.usual_rejects
    share = desk.ask(lambda service: service.line.usual_rejects if service.line else None) if share is None else share
    yield Facts({"usual_rejects": share, "most_rejects": most_rejects(share)})
    known = _("not known yet") if share is None else f"{share:.0%}"
    yield _("Usual share of rejects: {}. The feeder stops above {:.0%}.", known, most_rejects(share))
