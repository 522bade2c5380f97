"""Running functions of the service between its frames, on behalf of another thread."""

import queue
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from edge.errors import SortbinError
from edge.phrases import _
from edge.service.service import Service

Answer = TypeVar("Answer")

_PATIENCE_S = 20


class Mailbox:
    def __init__(self) -> None:
        self._letters: queue.SimpleQueue[tuple[Callable[[Service], Any], Future]] = queue.SimpleQueue()

    def ask(self, function: Callable[[Service], Answer]) -> Answer:
        answer: Future[Answer] = Future()
        self._letters.put((function, answer))
        try:
            return answer.result(_PATIENCE_S)
        except TimeoutError:
            answer.cancel()  # a start must not happen long after it was asked for
            raise SortbinError(_("The sorter does not answer yet. Try again.")) from None

    def answer(self, service: Service) -> None:
        """One at a time, so that no flood of questions can hold up a frame."""
        if not self._letters.empty():
            function, answer = self._letters.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(function(service))
                except Exception as error:  # it is the asker's to deal with
                    answer.set_exception(error)
