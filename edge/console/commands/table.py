"""Every command. A new one is a function and a line here."""

from collections.abc import Callable
from dataclasses import dataclass

from edge.console.commands import access, daily, defects, history, machine, models, product, rig, teach, transfer, view
from edge.console.seat import Seat
from edge.console.steps.calibrate import calibrate, undo
from edge.console.talk import Talk
from edge.phrases import LANGUAGES, _
from edge.typed import Words, folded, spellings, word_in


def _never(words: Words) -> bool:
    return False


def _always(words: Words) -> bool:
    return True


@dataclass(frozen=True)
class Command:
    run: Callable[[Seat, Words], Talk[None]]
    usage: str  # what may follow its name, then a colon and what it does
    changes: Callable[[Words], bool] = _always  # and so needs the PIN; `bool` means only with words after it
    aside: bool = False  # it may be typed in place of an answer


def _help(seat: Seat, words: Words) -> Talk[None]:
    for name in [words.keyword(*COMMANDS)] if words else COMMANDS:
        if name != "sim" or seat.desk.ask(lambda service: hasattr(service.camera, "act")):
            yield _("{}{}", word_in(words.language, name), COMMANDS[name].usage)


COMMANDS = {
    "status": Command(daily.status, _(": how things stand"), _never, aside=True),
    "start": Command(daily.start, _(": run the feeder and sort. Keep hands clear")),
    "stop": Command(daily.stop, _(": halt the feeder and clear the belt, or silence the alarm"), _never),
    "cancel": Command(daily.cancel, _(": leave a guided step, changing nothing"), _never),
    "view": Command(view.view, _(" [COLUMNS]: a text picture of what the camera sees"), _never, aside=True),
    "lot": Command(daily.lot, _(" [new [NAME]]: show the lot, or begin another"), bool),
    "lots": Command(history.lots, _(" [COUNT]: the latest lots"), _never),
    "defects": Command(defects.defects, _(" [COUNT]: the latest defects of a surface"), _never),
    "defect": Command(defects.defect, _(" NUMBER [real|false]: see one, or give your call on it"), product.sets),
    "clock": Command(daily.clock, _(" [YEAR-MONTH-DAY HOUR:MINUTE]: show or set the time"), bool),
    "classes": Command(product.classes, _(": where each class goes"), _never),
    "send": Command(product.send, _(" CLASS OUTLET|pass|default: choose where a class goes")),
    "sensitivity": Command(product.sensitivity, _(" CLASS [-5 to 5]: find a class more or less readily"), product.sets),
    "usual": Command(product.usual, _(" [PERCENT|default]: the usual share of rejects"), bool),
    "profile": Command(models.profile, _(" [save|use|delete NAME]: a model with its settings, per product"), bool),
    "models": Command(models.models, _(" [use|delete NUMBER]: list or choose models"), bool),
    "rollback": Command(models.rollback, _(": go back to the previous model")),
    "check": Command(teach.check, _(" [CLASS]: grade a handful without firing"), _never),
    "teach": Command(teach.teach, _(" CLASS|new|forget: learn a class from a handful, or begin a new product")),
    "accept": Command(teach.accept, _(" NAME: sort by what was taught")),
    "calibrate": Command(calibrate, _(" [STEP]: list the steps of calibration, or take one"), bool),
    "undo": Command(undo, _(": take back the last calibration or set")),
    "valve": Command(machine.valve, _(" PIN|all: puff a valve, while stopped")),
    "rig": Command(rig.rig, _(": the rig's settings"), _never),
    "set": Command(rig.set_key, _(" KEY VALUE|default|remove: change one of them")),
    "doctor": Command(machine.doctor, _(": check the machine"), _never),
    "faults": Command(history.faults, _(" [COUNT]: the latest faults"), _never),
    "refused": Command(history.refused, _(" [COUNT]: pushes that were refused, and why"), _never),
    "log": Command(history.log, _(" [COUNT]: all that has happened"), _never),
    "collect": Command(transfer.collect, _(" [MEGABYTES|off|delete]: save pictures of objects to train on"), bool),
    "usb": Command(transfer.usb, _(": copy pictures, lots, the log and a backup to a USB stick"), _never),
    "files": Command(transfer.files, _(" [FIRST]: list those, for 'sortbin pull'"), _never),
    "read": Command(transfer.read, _(" NUMBER OFFSET: a piece of one, for 'sortbin pull'"), _never),
    "pin": Command(access.pin, _(" DIGITS|off: put changes behind a PIN")),
    "unlock": Command(access.unlock, _(" DIGITS: give the PIN"), _never),
    "lock": Command(access.lock, _(": ask for the PIN again"), _never),
    "language": Command(access.language, _(" en|es: English or Spanish"), _never),
    "echo": Command(access.echo, _(" on|off: show what is typed"), _never),
    "json": Command(access.json_mode, _(" on|off: answer in JSON, as --json after one command does"), _never),
    "shutdown": Command(machine.shutdown, _(": clear the belt and turn the board off")),
    "sim": Command(machine.sim, _(" pour|lay|count|set: your hands, at the virtual rig"), _never, aside=True),
    "help": Command(_help, _(" [COMMAND]: this list. En español: ayuda"), _never, aside=True),
}
_SPELLINGS = spellings(COMMANDS)


def find_command(typed: str) -> tuple[str | None, str | None]:
    """Return a command's English name, and the language that it was typed in unless that was English."""
    name = _SPELLINGS.get(folded(typed))
    own = (each for each in LANGUAGES if name and name != folded(typed) and word_in(each, name) != name)
    return name, next(own, None)
