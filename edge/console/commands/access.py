"""The PIN, and how the console talks."""

import hashlib
import hmac
import re
import secrets

from msgspec.structs import replace

from edge.clock import SECOND_NS
from edge.console.seat import Seat
from edge.console.talk import Talk
from edge.errors import SortbinError
from edge.phrases import LANGUAGES, _, in_language
from edge.typed import Words

_FREE_TRIES = 5
_PENALTY_NS = 60 * SECOND_NS  # for each further one
_NAMES = {"english": "en", "ingles": "en", "spanish": "es", "espanol": "es"}


def _stored(digits: str, salt: str) -> str:
    return f"{salt}:{hashlib.pbkdf2_hmac('sha256', digits.encode(), salt.encode(), 20_000).hex()}"


def pin(seat: Seat, words: Words) -> Talk[None]:
    digits = None if words.maybe("off") else words.rest()
    words.end()
    if digits is not None and not re.fullmatch(r"[0-9]{4,12}", digits):
        raise SortbinError(_("Give 4 to 12 digits, or off."))
    stored = digits and _stored(digits, secrets.token_hex(8))
    yield seat.desk.change(_("The PIN was set.") if stored else _("There is no PIN."), lambda i: replace(i, pin=stored))
    seat.unlocked = None
    if stored:
        yield _("The console is locked. Type unlock and the PIN.")


def unlock(seat: Seat, words: Words) -> Talk[None]:
    desk, stored = seat.desk, seat.desk.now.index.pin
    if stored is None:
        yield _("There is no PIN.")
        return
    if desk.wrong_pins >= _FREE_TRIES and desk.clock() - desk.wrong_pin_ns < _PENALTY_NS:
        raise SortbinError(_("Too many wrong PINs. Wait a minute."))
    if not hmac.compare_digest(_stored(words.rest(), stored.partition(":")[0]), stored):
        desk.wrong_pins, desk.wrong_pin_ns = desk.wrong_pins + 1, desk.clock()
        raise SortbinError(_("Wrong PIN. If it is lost, put a file named reset-pin in the card's sortbin folder."))
    desk.wrong_pins, seat.unlocked = 0, stored
    yield _("Unlocked, until lock or ten minutes of silence.")


def lock(seat: Seat, words: Words) -> Talk[None]:
    seat.unlocked = None
    yield _("There is no PIN.") if seat.may_change else _("The console is locked. Type unlock and the PIN.")


def language(seat: Seat, words: Words) -> Talk[None]:
    """While the console is locked, the choice lasts for this session only."""
    typed = words.maybe(*_NAMES) or words.choice(LANGUAGES)
    words.end()
    chosen = _NAMES.get(typed, typed)
    seat.own_language = None if seat.may_change else chosen
    if seat.may_change:
        seat.desk.keeper.memory.change(lambda index: replace(index, language=chosen))
    yield "".join(in_language(_("The console speaks English."), chosen))


def echo(seat: Seat, words: Words) -> Talk[None]:
    seat.echoes = words.keyword("on", "off", "yes", "no") in ("on", "yes")
    yield _("Done.")


def json_mode(seat: Seat, words: Words) -> Talk[None]:
    seat.as_json = words.keyword("on", "off", "yes", "no") in ("on", "yes")
    yield _("Done.")
