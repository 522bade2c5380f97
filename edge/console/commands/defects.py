"""The defects of a surface, for the operator's final call."""

from edge.cameras.clip import read_frame
from edge.console.commands.view import in_letters
from edge.console.seat import Seat
from edge.console.talk import Facts, Talk
from edge.errors import SortbinError
from edge.phrases import _, joined
from edge.records.defect_log import FALSE, REAL, Logged
from edge.surface.defects import DARK
from edge.typed import Words

_CALLS = {REAL: _("Called real."), FALSE: _("Called false."), "": ""}


def _in_words(each: Logged) -> str:
    kind = _("a dark one") if each.kind == DARK else _("a light one")
    place = each.lot, each.along_mm / 1000, each.across_mm, kind, each.length_mm, each.width_mm
    return joined(
        [
            _("{}. Lot {}, {:.2f} m along, {:+.0f} mm across: {}, {:.0f} by {:.0f} mm.", each.number, *place),
            _CALLS[each.call],
        ]
    )


def defects(seat: Seat, words: Words) -> Talk[None]:
    count, keeper = words.whole_number(1, 200) if words else 10, seat.desk.keeper
    words.end()
    keeper.save_lots_if_possible()
    latest = keeper.defects.latest(count)
    yield Facts({"defects": latest})
    yield from [*map(_in_words, latest)] or [_("None.")]


def defect(seat: Seat, words: Words) -> Talk[None]:
    number, log = words.whole_number(1, 10**12), seat.desk.keeper.defects
    call = words.keyword(REAL, FALSE) if words else None
    words.end()
    if call:
        log.call(number, call)
    if not (found := [each for each in log.latest(1, number) if each.number == number]):
        raise SortbinError(_("There is no defect {}. Type defects.", number))
    yield Facts({"defect": found[0]})
    if not call and (path := log.folder / found[0].picture).is_file():
        picture = read_frame(path).mean(axis=2, keepdims=True).repeat(3, axis=2)
        stretched = (picture - picture.min()) * 255 / (picture.max() - picture.min() + 1)
        yield from in_letters(stretched.astype("uint8"), max(min(64, 48 * picture.shape[1] // len(picture)), 8))
    yield _in_words(found[0])
