"""`run --sim` at 100 objects a second with five viewers of its page, one of them stalled."""

import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.targets import finish, report
from edge.records.inbox import push
from edge.virtual import DRAWN_MODEL
from tests.browsing import fetch
from tests.running import Running

_SECONDS, _BETWEEN_S = 60, 0.07  # the second is the page's own pace


def resident_mb(running: Running) -> float:
    return int(Path(f"/proc/{running.process.pid}/statm").read_text().split()[1]) * 4096 / 1e6


def view(address: str, until_s: float) -> int:
    pictures = set()
    while time.monotonic() < until_s:
        pause_s = time.monotonic() + _BETWEEN_S
        pictures.add(hash(fetch(f"{address}state")[1].get("picture")))
        time.sleep(max(pause_s - time.monotonic(), 0))
    return len(pictures)


def main(folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    push(folder, "drawn", DRAWN_MODEL.read_bytes(), None)
    with closing(Running(folder, "--web", port).ready()) as running, ThreadPoolExecutor(4) as pool:
        running.ask("start --json")
        time.sleep(_SECONDS / 3)
        before = running.ask("status --json")["troubles"]
        report("simulated, no viewer: dropped frames", before["dropped_frames"])
        with socket.create_connection(("127.0.0.1", port)) as stalled:
            stalled.sendall(b"GET /state HTTP/1.1\r\nHost: localhost\r\n\r\n" * 500)  # and it never reads
            views = [pool.submit(view, f"http://127.0.0.1:{port}/", time.monotonic() + _SECONDS) for _ in range(4)]
            time.sleep(_SECONDS / 3)
            early_mb = resident_mb(running)
            report("five viewers: pictures a second", min(each.result() for each in views) / _SECONDS, least=5)
            after = running.ask("status --json")
            report("  resident MB of the sorter", resident_mb(running))
            report("  growth, MB", resident_mb(running) - early_mb, most=2)
        report("  objects a second", after["rates"]["objects_per_s"], least=85)
        for name in ("late_shots", "dropped_frames", "shed_frames"):
            report(f"  {name}", after["troubles"][name] - before[name], most=0)
    finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
