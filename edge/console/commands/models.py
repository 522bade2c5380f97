"""The models that the bin holds, and a profile for each product."""

from msgspec.structs import replace

from edge.console.desk import Desk
from edge.console.seat import Seat
from edge.console.talk import Facts, Talk, agrees
from edge.errors import SortbinError
from edge.phrases import _, joined
from edge.records.index import Entry, Profile
from edge.typed import Words, folded


def _use(desk: Desk, entry: Entry) -> str:
    return desk.change(_("Sorting by the model {}.", entry.name), lambda index: index.with_model(entry))


def _take_entry(words: Words, entries: tuple[Entry, ...]) -> Entry:
    if words and words.left[0].isdecimal():
        return entries[words.whole_number(1, len(entries)) - 1]
    name = words.choice(entry.name for entry in entries)
    if len(named := [entry for entry in entries if entry.name == name]) > 1:
        raise SortbinError(_("Several models have that name. Give a number."))
    return named[0]


def models(seat: Seat, words: Words) -> Talk[None]:
    desk, before = seat.desk, seat.desk.now.index
    if words and before.models:
        action, entry = words.keyword("use", "delete"), _take_entry(words, before.models)
        words.end()
        if action == "use":
            yield _use(desk, entry)
        elif entry in (before.model, *(each.model for each in before.profiles.values())):
            raise SortbinError(_("That model is in use, now or by a profile."))
        elif (yield from agrees(_("Delete the model {} for good?", entry.name))):
            yield desk.change(_("The model {} was deleted.", entry.name), lambda index: index.without_model(entry))
        return
    rows = [{"name": each.name, "taught": each.taught, "in_use": each == before.model} for each in before.models]
    yield Facts({"models": rows})
    for number, entry in enumerate(before.models, 1):
        role = _("in use") if entry == before.model else _("previous") if entry == before.previous else ""
        yield joined([f"{number}. {entry.name}", _("taught") if entry.taught else "", role], ", ")
    if not rows:
        yield _("None.")


def rollback(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    if not (previous := seat.desk.now.index.previous):
        raise SortbinError(_("There is no previous model."))
    what = _("Sorting by the model {}.", previous.name)
    yield seat.desk.change(what, lambda index: replace(index.with_model(previous), choices=index.previous_choices))
    yield Facts({"model": previous.name})


def profile(seat: Seat, words: Words) -> Talk[None]:
    desk, before = seat.desk, seat.desk.now.index
    action = words.keyword("save", "use", "delete") if words else None
    if action == "save":
        typed, model = words.name(), desk.model and before.model
        name = next((each for each in before.profiles if folded(each) == folded(typed)), typed)
        if model and (name not in before.profiles or (yield from agrees(_("Replace the profile {}?", name)))):
            profiles = before.profiles | {name: Profile(model, before.choices)}
            yield desk.change(_("The profile {} was saved.", name), lambda index: replace(index, profiles=profiles))
    elif action and before.profiles:
        name = words.choice(before.profiles)
        words.end()
        saved, others = before.profiles[name], {key: each for key, each in before.profiles.items() if key != name}
        if action == "use":
            what = _("Sorting by the profile {}.", name)
            yield desk.change(what, lambda index: replace(index.with_model(saved.model), choices=saved.choices))
        else:
            yield desk.change(_("The profile {} was deleted.", name), lambda index: replace(index, profiles=others))
    else:
        yield Facts({"profiles": {name: each.model.name for name, each in before.profiles.items()}})
        for name, each in before.profiles.items():
            in_use = (each.model, each.choices) == (before.model, before.choices)
            yield joined([f"{name}: {each.model.name}", _("in use") if in_use else ""], ", ")
        if not before.profiles:
            yield _("None.")
