"""A real `sortbin run --sim`, driven through a pseudo-terminal. The benchmarks use it too."""

import json
import os
import select
import socket
import subprocess
import sys
import time
import tty
from pathlib import Path

from edge.virtual.bank import bank_path, open_bank

SORTBIN = Path(sys.executable).with_name("sortbin")


class Running:
    def __init__(self, folder, *words, log=None):
        self.state, (self.terminal, self._far_end) = folder / "state", os.openpty()
        tty.setraw(self._far_end)
        self.systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.systemd.bind("")
        self.systemd.settimeout(120)
        environment = os.environ | {"NOTIFY_SOCKET": "@" + self.systemd.getsockname()[1:].decode()}
        places = ["--state", self.state, "--inbox", folder / "sortbin", "--serial", os.ttyname(self._far_end)]
        command = [SORTBIN, "run", "--sim", *places, *map(str, words)]
        self.process = subprocess.Popen(command, env=environment, stderr=log, start_new_session=True)
        self.levels = open_bank(bank_path(self.state))

    def ready(self):
        assert self.systemd.recv(99) == b"READY=1"
        return self

    def ask(self, line):
        """Send a line that has --json, and return the answer."""
        os.write(self.terminal, f"{line}\r\n".encode())
        reply = b""
        while not reply.endswith(b"\n"):
            assert select.select([self.terminal], [], [], 30)[0], "the console did not answer"
            reply += os.read(self.terminal, 4096)
        return json.loads(reply)

    def wait_for(self, condition):
        give_up_s = time.monotonic() + 30
        while not condition(status := self.ask("status --json")):
            assert time.monotonic() < give_up_s, status
        return status

    def child(self, module):
        pids = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        return next(int(pid) for pid in pids if module in Path(f"/proc/{pid}/cmdline").read_text())

    def close(self):
        self.process.kill()
        self.process.wait()
        self.systemd.close()
        for descriptor in (self.terminal, self._far_end):
            os.close(descriptor)
