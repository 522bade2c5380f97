import os
import queue
import select
import tty
from contextlib import closing

import pytest

from edge.service.console import Console


@pytest.fixture
def line():
    heard, (near, far) = queue.SimpleQueue(), os.openpty()
    tty.setraw(far)
    with closing(Console(os.ttyname(far), lambda text: heard.put(text) or f"\x1b{text}" * 500)):
        yield near, heard


def test_any_line_ending_works_and_an_endless_line_is_dropped(line):
    near, heard = line
    os.write(near, b"x" * 3000 + b"\n\xff\rone\r\ntw")
    os.write(near, b"o\n")
    assert [heard.get(timeout=10) for _ in range(3)] == ["\ufffd", "one", "two"]
    assert select.select([near], [], [], 10)[0]
    assert b"\x1b" not in os.read(near, 9999)


def test_stop_is_heard_though_no_reply_is_ever_read(line):
    near, heard = line
    os.write(near, b"status\n" * 25 + b"stop\n")
    assert [heard.get(timeout=10) for _ in range(26)][-1] == "stop"
