"""Storing what a step has found."""

from typing import Any

from msgspec.structs import replace

from calibration.background import Background
from edge.console.commands.rig import shown, values_of
from edge.console.desk import Desk
from edge.console.talk import Facts, Talk
from edge.phrases import _
from edge.records.belt_file import pack_belt
from edge.records.store import digest_of
from edge.rig import Outlet
from edge.typed import Words, as_word


def save(
    desk: Desk, step: str, changes: dict[str, Any], belt: Background | None = None, from_sheet: bool = False
) -> Talk[None]:
    """Store keys of the rig, and a background, and say each key before and after."""
    old, calibration = values_of(desk.now), desk.now.index.calibration
    news = {key: value for key, value in changes.items() if shown(value) != shown(old.get(key))}
    calibration, contents = replace(calibration, changes=calibration.changes | news), [pack_belt(belt)] if belt else []
    if belt:
        calibration = replace(calibration, belt=digest_of(contents[0]), from_sheet=from_sheet)
    desk.change(_("Calibrated: {}.", as_word(step)), lambda index: index.calibrated(step, calibration), *contents)
    yield Facts({"before": {key: old.get(key) for key in changes}, "after": changes})
    yield from (_("{}: {} -> {}", key, shown(old.get(key)), shown(value)) for key, value in changes.items())


def take_outlet(desk: Desk, words: Words) -> Outlet:
    outlets = {each.name: each for each in desk.rig.outlet}
    outlet = outlets[words.choice(outlets)] if words or len(outlets) > 1 else desk.rig.outlet[0]
    words.end()
    return outlet


def of_outlet(outlet: Outlet, **values: Any) -> dict[str, Any]:
    return {f"outlet.{outlet.name}.{key}": value for key, value in values.items()}
