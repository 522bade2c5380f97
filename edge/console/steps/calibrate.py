"""The table of steps, and undoing one."""

from msgspec.structs import replace

from edge.console.commands.rig import shown, values_of
from edge.console.seat import Seat
from edge.console.steps import belt, focus, light, nozzles, timing
from edge.console.talk import Talk
from edge.errors import SortbinError
from edge.phrases import _
from edge.typed import Words, as_word, word_in

STEPS = {
    "focus": (focus.focus, _(": sharpen the picture")),
    "light": (light.light, _(" [grey [PERCENT]]: exposure, colour and evenness from a plain sheet; then the belt")),
    "belt": (belt.belt, _(": learn the empty belt")),
    "sheet": (nozzles.by_sheet, _(" [OUTLET]: scale, direction and nozzles, from the page of 'sortbin sheet'")),
    "coin": (nozzles.by_coin, _(" [OUTLET]: the same, from a coin")),
    "timing": (timing.timing, _(" [OUTLET]: valve delay and distance, from test objects")),
}


def calibrate(seat: Seat, words: Words) -> Talk[None]:
    if not words:
        yield _("Type calibrate and a step. On a new machine take them in this order, with either sheet or coin.")
        yield from (_("  {}{}", word_in(words.language, name), usage) for name, (_step, usage) in STEPS.items())
        return
    step = STEPS[words.keyword(*STEPS)][0]
    with seat.desk.attending():
        yield from step(seat.desk, words)
    yield _("Saved. Type undo to take it back.")


def undo(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    desk, before = seat.desk, seat.desk.now
    if not before.index.undo:
        raise SortbinError(_("There is nothing to undo."))
    *earlier, last = before.index.undo
    with desk.attending(needs_machine=False):
        what = _("Undone: {}.", as_word(last.name))
        yield desk.change(
            what, lambda index: replace(index, calibration=last.before, rig=last.rig or index.rig, undo=tuple(earlier))
        )
    old, new = values_of(before), values_of(desk.now)
    yield from (_("{}: {} -> {}", key, shown(old.get(key)), shown(new[key])) for key in new if old.get(key) != new[key])
