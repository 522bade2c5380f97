"""What one command says, as lines for a person or as JSON for a script."""

import json
from collections.abc import Callable
from typing import Any

import msgspec

from edge.console.talk import Facts, Live, Prompt
from edge.errors import printable
from edge.phrases import in_language


class Reply:
    """A script gets one line of JSON for each line that it sends: at a question, or at the end."""

    def __init__(self, send: Callable[[bytes], None], language: str, as_json: bool) -> None:
        self._send, self._language, self.as_json = send, language, as_json
        self._lines: list[str] = []
        self._facts: dict[str, Any] = {}
        self._last_live = ""

    def add(self, said: object) -> None:
        if isinstance(said, Facts):
            self._facts |= said.keys
        elif isinstance(said, Live):
            if not self.as_json and said.text != self._last_live:
                self._send(f"\r{printable(in_language(said.text, self._language)):36} ".encode())
                self._last_live = said.text
        elif isinstance(said, Prompt):
            self._close("ask", said.text)
        elif isinstance(said, str):
            self._say(said)

    def fail(self, problem: str) -> None:
        self._close("error", problem)

    def end(self) -> None:
        if self.as_json:
            document, self._lines, self._facts = {**self._facts, "text": self._lines}, [], {}
            self._send(json.dumps(msgspec.to_builtins(document, enc_hook=self._plain)).encode() + b"\r\n")

    def _close(self, key: str, text: str) -> None:
        if self.as_json:
            self._facts[key] = text
            self.end()
        else:
            self._say(text)

    def _say(self, text: str) -> None:
        if self.as_json:
            self._lines.append(text)
        else:
            self._send(f"{printable(in_language(text, self._language))}\r\n".encode())

    def _plain(self, value: Any) -> Any:
        return "".join(in_language(value, self._language)) if isinstance(value, str) else value.tolist()
