"""One person's, or one script's, conversation with the bin."""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from edge.clock import SECOND_NS
from edge.console import MAX_LINE
from edge.console.commands.table import COMMANDS, Command, find_command
from edge.console.desk import Desk
from edge.console.editor import Editor
from edge.console.reply import Reply
from edge.console.seat import Seat
from edge.console.talk import LISTEN, WAIT, Prompt, Talk
from edge.errors import SortbinError
from edge.phrases import _, reason
from edge.typed import Words, folded

log = logging.getLogger(__name__)

_ABSENT_NS = 600 * SECOND_NS  # a serial cable gives no sign of being pulled, so silence must end a session
_JSON_FLAGS = ("--json", "\N{EM DASH}json", "\N{EN DASH}json")  # a phone joins two hyphens
_TYPE_AHEAD = 8  # lines


class Session:
    """Give it bytes with `hear`, and call `tick` several times a second."""

    def __init__(self, desk: Desk, send: Callable[[bytes], None]) -> None:
        self._desk, self._send, self._seat, self._editor = desk, send, Seat(desk), Editor()
        self._jobs: list[tuple[Talk[None], Reply]] = []  # the last is running; the others wait for it
        self._is_listening, self._heard_ns = False, desk.clock()
        self._ahead: deque[str] = deque()

    def hear(self, data: bytes) -> None:
        self._heard_ns, echo = self._desk.clock(), ""
        for byte in data:
            shown, line = self._editor.feed(byte)
            echo += shown
            if line is not None:
                if "--json" not in echo:  # a line that came in one piece with that is a script's
                    self._echo(echo)
                echo = ""
                self._take(line)
        self._echo(echo)

    def tick(self) -> None:
        if self._desk.clock() - self._heard_ns > _ABSENT_NS:
            self._heard_ns, self._editor, self._seat.unlocked = self._desk.clock(), Editor(), None
            self._cancel()
        if self._jobs:
            self._resume(None)
        while self._ahead and (self._is_listening or not self._jobs):
            self._take(self._ahead.popleft())

    def close(self) -> None:
        self._ahead.clear()
        while self._jobs:
            with suppress(SortbinError):
                self._jobs.pop()[0].close()

    def _echo(self, text: str) -> None:
        if text and self._seat.echoes and not self._seat.as_json:
            self._send(text.encode())

    def _cancel(self) -> None:
        waiting = [reply for _talk, reply in self._jobs if not reply.as_json]
        self.close()
        for reply in waiting[:1]:
            reply.fail(_("Cancelled."))

    def _take(self, line: str) -> None:
        words = Words(line, self._seat.language)
        as_json = self._seat.as_json or any(folded(word) in _JSON_FLAGS for word in words.left)
        words.left = [word for word in words.left if folded(word) not in _JSON_FLAGS]
        name = find_command(words.left[0])[0] if words and len(line) <= MAX_LINE else None
        if name in ("stop", "cancel"):
            self._cancel()
        if self._jobs and name == "start":  # not even later: a hand may be in the machine
            Reply(self._send, words.language, as_json).fail(_("A command is still under way. End it, or type cancel."))
        elif self._jobs and not self._is_listening:
            self._ahead.extend([line] * (len(self._ahead) < _TYPE_AHEAD))
        elif len(line) > MAX_LINE:
            Reply(self._send, words.language, as_json).fail(
                _("The line is too long: the limit is {} letters.", MAX_LINE)
            )
        elif self._jobs and not (name and COMMANDS[name].aside):
            self._jobs[-1][1].as_json = as_json
            self._resume(words)
        elif words:
            words.language = find_command(words.left[0])[1] or words.language
            self._jobs.append((self._run(words), Reply(self._send, words.language, as_json)))
            self._resume(None)

    def _run(self, words: Words) -> Talk[None]:
        try:
            command: Command = COMMANDS[words.keyword(*COMMANDS)]
        except SortbinError as error:
            raise SortbinError(_("{} For Spanish, type: idioma es", error)) from None
        if command.changes(words) and not self._seat.may_change:
            raise SortbinError(_("The console is locked. Type unlock and the PIN."))
        yield from command.run(self._seat, words)

    def _resume(self, words: Words | None) -> None:
        talk, reply = self._jobs[-1]
        try:
            while (said := talk.send(words)) not in (WAIT, LISTEN):
                words = None
                reply.add(said)
                if isinstance(said, Prompt):
                    self._heard_ns = self._desk.clock()
            self._is_listening = said is LISTEN
            return
        except StopIteration:
            problem = None
        except SortbinError as error:
            problem = reason(error)
        except OSError as error:
            problem = _("The disk refused: {}. Nothing was changed.", error.strerror or error)
        except Exception as error:  # no command may take the console down with it
            log.exception("A console command failed.")
            problem = _("That failed: {!r}.", error)
        self._jobs.pop()
        self._is_listening = bool(self._jobs)
        reply.fail(problem) if problem else reply.end()
