"""From the bytes of any terminal to lines."""

import codecs
import re

from edge.console import MAX_LINE
from edge.errors import is_plain

CANCEL = "cancel"

_ESCAPE = re.compile(r"\x1b(\[[0-?]{0,8}|O)?")  # the start of what an arrow or function key sends
_ERASE = "\b \b"


class Editor:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._line, self._escape, self._last_end, self._overflowed = "", "", "", False

    def feed(self, byte: int) -> tuple[str, str | None]:
        """Return what to echo, and the line if this ends one. A line that was too long is longer than MAX_LINE."""
        echo, line = "", None
        for letter in self._decoder.decode(bytes([byte])):
            shown, line = self._take(letter)
            echo += shown
        return echo, line

    def _take(self, letter: str) -> tuple[str, str | None]:
        last_end, escape, self._last_end, self._escape = self._last_end, self._escape, "", ""
        if _ESCAPE.fullmatch(escape + letter):
            self._escape = escape + letter
        elif len(escape) > 1 and is_plain(letter):
            pass
        elif letter in "\r\n\x03":
            if last_end + letter in ("\r\n", "\n\r"):
                return "", None
            line = CANCEL if letter == "\x03" else self._line + "?" * self._overflowed * (MAX_LINE + 1)
            self._line, self._last_end, self._overflowed = "", letter, False
            return "\r\n", line
        elif letter in "\b\x7f\x15":  # the last is Ctrl-U
            count = len(self._line) if letter == "\x15" else min(len(self._line), 1)
            self._line = self._line[: len(self._line) - count]
            return _ERASE * count, None
        elif len(self._line) >= MAX_LINE:
            self._overflowed = True
        elif is_plain(letter) or letter in "\t\N{NO-BREAK SPACE}":
            self._line += letter if is_plain(letter) else " "
            return self._line[-1], None
        return "", None
