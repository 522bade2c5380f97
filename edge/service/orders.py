"""The console's commands. They run in the console's thread, and reach the service through a mailbox."""

import json
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import msgspec

from edge.errors import SortbinError, suggest
from edge.service.service import Service
from edge.service.status import Status, status_of

Answer = TypeVar("Answer")

_PATIENCE_S = 20


class Mailbox:
    """Runs functions of the service between its frames."""

    def __init__(self) -> None:
        self._letters: queue.SimpleQueue[tuple[Callable[[Service], Any], Future]] = queue.SimpleQueue()

    def ask(self, function: Callable[[Service], Answer]) -> Answer:
        answer: Future[Answer] = Future()
        self._letters.put((function, answer))
        try:
            return answer.result(_PATIENCE_S)
        except TimeoutError:
            answer.cancel()  # a start must not happen long after it was asked for
            raise SortbinError("The sorter does not answer yet. Try again.") from None

    def answer(self, service: Service) -> None:
        while not self._letters.empty():
            function, answer = self._letters.get()
            if answer.set_running_or_notify_cancel():
                answer.set_result(function(service))


def _in_words(status: Status) -> str:
    lines = [
        f"{status.phase.capitalize()}. Model: {status.model or 'none'}. Objects in this lot: {status.lot_objects}."
    ]
    return "\n".join([*lines, *([f"Fault {status.fault}: {status.advice}"] if status.fault else []), *status.warnings])


def _start(mailbox: Mailbox) -> None:
    """Run the feeder and sort. Keep hands clear."""
    mailbox.ask(Service.start)
    until_s = time.monotonic() + 2
    while mailbox.ask(status_of).phase == "starting" and time.monotonic() < until_s:
        pass  # each question waits for a frame


def _stop(mailbox: Mailbox) -> None:
    """Halt the feeder and sort until the belt is clear, or silence the alarm."""
    mailbox.ask(Service.stop)


def _status(mailbox: Mailbox) -> None:
    """Say how things stand. Add --json to any command for one line of JSON."""


def _rollback(mailbox: Mailbox) -> None:
    """Go back to the previous model."""
    mailbox.ask(lambda service: service.keeper).roll_back()


COMMANDS = {"status": _status, "start": _start, "stop": _stop, "rollback": _rollback}


def reply_to(line: str, mailbox: Mailbox) -> str:
    """Carry out a command, and return the state that it leaves."""
    words = line.lower().split()
    as_json, command = "--json" in words, " ".join(word for word in words if word != "--json")
    if command == "help":
        return "\n".join(f"{name:10}{function.__doc__}" for name, function in COMMANDS.items())
    try:
        if command not in COMMANDS:
            raise SortbinError(f"There is no such command. {suggest(command, [*COMMANDS, 'help'])}")
        COMMANDS[command](mailbox)
        status = mailbox.ask(status_of)
    except (SortbinError, OSError) as error:
        return json.dumps({"error": str(error)}) if as_json else str(error)
    return json.dumps(msgspec.to_builtins(status)) if as_json else _in_words(status)
