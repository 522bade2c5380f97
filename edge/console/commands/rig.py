"""The rig's settings. What is set here stands over the rig file."""

from typing import Any

import msgspec
from msgspec.structs import replace

from edge.console.seat import Seat
from edge.console.talk import Facts, Talk
from edge.errors import SortbinError
from edge.keys import flattened, overlaid, take_key, take_value
from edge.phrases import _
from edge.records.memory import Outfit
from edge.rig import Rig
from edge.typed import Words


def shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return (
        "-"
        if value in (None, "")
        else f"{value:g}"
        if isinstance(value, float)
        else str(value).replace("True", "true").replace("False", "false")
    )


def values_of(now: Outfit) -> dict[str, Any]:
    table = msgspec.to_builtins(now.rig) if now.rig else overlaid(now.table, now.index.calibration.changes)
    return {key: value for key, value in flattened(table).items() if not key.endswith(".name")}


def rig(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    now = seat.desk.now
    values, changes, written = values_of(now), now.index.calibration.changes, flattened(now.table)
    yield Facts({"rig": values, "set_here": list(changes), "problem": now.rig_problem or None})
    for key, value in values.items():
        note = _("  (set here; the file has {})", shown(written.get(key))) if key in changes else ""
        yield _("{} = {}{}", key, shown(value), note)
    if now.rig_problem:
        yield now.rig_problem


def set_key(seat: Seat, words: Words) -> Talk[None]:
    desk, before = seat.desk, seat.desk.now
    words.left = [*(words.left[0].split("=", 1) if words else ()), *words.left[1:]]
    words.left = [word for word in words.left if word not in ("", "=", "mm", "ms", "us")]
    calibration = before.index.calibration
    key, kind = take_key(words, overlaid(before.table, calibration.changes), Rig)
    changes, keyword = dict(calibration.changes), words.maybe("default", "remove")
    changes[key] = None if keyword else take_value(words, kind)
    if keyword == "default":
        del changes[key]
    words.end()
    with desk.attending(needs_machine=False):
        try:
            after = desk.keeper.memory.try_out(
                replace(before.index, calibration=replace(calibration, changes=changes)), ()
            )
        except SortbinError as error:
            raise SortbinError(_("Nothing was changed. With that value: {}", error)) from None
        what = _("{}: {} -> {}", key, *(shown(values_of(each).get(key)) for each in (before, after)))
        yield desk.change(what, lambda index: index.calibrated(key, after.index.calibration))
    if desk.now.rig_problem:
        yield desk.now.rig_problem
