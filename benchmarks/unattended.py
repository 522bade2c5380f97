"""`sortbin run --sim` in real time. Name some of: start faults kills saves noise endurance. All take 25 minutes."""

import os
import random
import re
import select
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from benchmarks.targets import finish, report
from edge.inference.model_file import load, save
from edge.records.inbox import push
from edge.records.ledger import Ledger
from edge.records.memory import Memory
from edge.records.store import Store
from edge.virtual import DRAWN_MODEL
from edge.virtual.bank import bank_path
from edge.wiring import safely_wired
from tests.pictures import RIG_FILE
from tests.running import SORTBIN, Running

DRIVEN = range(9, 28)  # the valves and the feeder
RATE = 100


def prepare(folder: Path, more_rig: str = "") -> Path:
    folder.mkdir()
    push(folder, "drawn", DRAWN_MODEL.read_bytes(), (RIG_FILE.read_text() + more_rig).encode())
    return folder


def start(folder: Path) -> None:
    """From the command to the feeder running, which is after the first frames have been sorted."""
    times_s = []
    for _ in range(6):
        begun_s = time.monotonic()
        with closing(Running(folder if folder.exists() else prepare(folder), log=subprocess.DEVNULL)) as service:
            service.ready().ask("start --json")
            service.wait_for(lambda status: status["state"] == "sorting")
            times_s.append(time.monotonic() - begun_s)
    report("start to sorting, worst of 5 after the first, s", max(times_s[1:]), most=2)
    bank_path(service.state).unlink()


def faults(folder: Path) -> None:
    """From the detection of a fault, or from the kill, to all pins low. The pins are polled."""
    prepare(folder, "pressure_pin = 7\n")
    for kind in ("camera-silent", "lamp-dark", "lens-blocked", "camera-slow", "no-air", "valves-dead"):
        mishap = f'[[mishap]]\nkind = "{kind}"\nat_s = 2\n' if kind != "valves-dead" else ""
        (folder / "scene.toml").write_text(mishap)
        with closing(Running(folder, "--scene", folder / "scene.toml", log=subprocess.DEVNULL)) as service:
            service.ready().ask("start --json")
            service.wait_for(lambda status: status["lot_objects"] > 20)
            killed_ns = time.monotonic_ns()
            if not mishap:
                os.kill(service.child("valves"), signal.SIGKILL)
            while any(service.levels[pin] for pin in DRIVEN) and time.monotonic_ns() < killed_ns + 10**10:
                time.sleep(0.0002)
            off_ns = time.monotonic_ns()
            detected_ns = service.wait_for(lambda status: status["fault"])["since_ns"] if mishap else killed_ns
            report(f"{kind}: to all off, ms", (off_ns - detected_ns) / 1e6, least=0, most=100)
    bank_path(service.state).unlink()


def kills(folder: Path, rounds: int = 200) -> None:
    """Half the kills come at any moment; the rest as soon as a model or the ledger is seen being written."""
    rng, model, state = random.Random(0), load(DRAWN_MODEL).model, prepare(folder) / "state"
    worst_loss = whole = left_on = open_after = mid_write = counted = 0
    for number in range(rounds):
        with closing(Running(folder, "--seed", number, log=subprocess.DEVNULL)) as service:
            if number % 10 == 9:
                time.sleep(rng.uniform(0, 1.3))  # during start-up
            else:
                status = service.ready().ask("start --json")
                assert status["state"] == "sorting", status
                assert status["model"], status
                time.sleep(rng.uniform(0, 8 if number % 25 == 0 else 0.6))
                save(replace(model, recipe=str(number)), folder / "next.sortbin")
                push(folder, f"m{number}", (folder / "next.sortbin").read_bytes(), None)
                counted = service.ask("status --json")["objects"]
                pattern = ("files/.draft-*", ".draft-*", "*-journal")[number % 3]
                until_s, before = time.monotonic() + rng.uniform(0, 0.5) + number % 2, set(state.glob(pattern))
                while time.monotonic() < until_s and not (number % 2 and set(state.glob(pattern)) - before):
                    time.sleep(0.0001)
                mid_write += time.monotonic() < until_s
                counted += round(RATE * (time.monotonic() - until_s + 1.5))  # at most this many since it was asked
            os.killpg(service.process.pid, signal.SIGKILL)
            service.process.wait()
            left_on += any(service.levels[pin] for pin in DRIVEN)
            subprocess.run([SORTBIN, "valves-off", "--sim", "--state", state], check=True, stdout=subprocess.DEVNULL)
            open_after += any(service.levels[pin] for pin in DRIVEN)
        with closing(sqlite3.connect(state / "lots.sqlite")) as database:
            whole += database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        worst_loss = max(worst_loss, counted - sum(lot.objects for lot in Ledger(state).lots()))
    report("kills; every restart sorted with a model", rounds)
    report("  of them in the middle of a write", mid_write)
    report("  whole ledgers", whole, least=rounds)
    report("  upper bound on counts lost, s", worst_loss / RATE, most=5)
    report("  left a valve or the feeder on", left_on)
    report("  still on after valves-off", open_after, most=0)
    bank_path(state).unlink()


def saves(folder: Path, rounds: int = 40) -> None:
    """Kill the service as soon as a calibration is seen being written, or a moment later."""
    rng, state, outcomes = random.Random(0), prepare(folder) / "state", Counter()
    for number in range(rounds):
        with closing(Running(folder, log=subprocess.DEVNULL)) as service:
            service.ready()
            light = 0.6 + 0.4 * (number % 2)
            for line in (f"sim set light {light}", "calibrate light", "sim lay white", "ok", "sim lay nothing"):
                assert "error" not in (answer := service.ask(f"{line} --json")), answer
            old, before = Store(state).index.calibration, set(state.rglob(".draft-*"))
            os.write(service.terminal, b"ok\r")
            while not set(state.rglob(".draft-*")) - before and Store(state).index.calibration == old:
                time.sleep(0.0001)
            time.sleep(rng.choice([0, 0.001, 0.003, 0.01]))
            os.killpg(service.process.pid, signal.SIGKILL)
        now = Memory(Store(state), safely_wired).now
        is_new = now.belt and now.index.calibration.belt != old.belt and abs(now.rig.camera.gain * light - 4.2) < 0.5
        is_old = now.index.calibration == old and now.rig and now.model and not now.belt_problem
        outcomes["the new" if is_new else "the old" if is_old else "neither"] += 1
    for name in ("the old", "the new", "neither"):
        report(f"killed while saving a calibration, and left {name}", outcomes[name], most=rounds * (name != "neither"))
    bank_path(state).unlink()


def noise(folder: Path, seconds: int = 60) -> None:
    """Random bytes and endless lines, as fast as the terminal takes them, with no reply read."""
    rng, sent = random.Random(0), 0
    with closing(Running(prepare(folder), log=subprocess.DEVNULL)) as service:
        service.ready().ask("start --json")
        before, until_s = Store(service.state).index, time.monotonic() + seconds
        while time.monotonic() < until_s:
            sent += os.write(service.terminal, rng.choice([rng.randbytes(2000), b"x" * 3000, b"\rhelp\rstatus" * 5]))
        os.write(service.terminal, b"\r")
        while select.select([service.terminal], [], [], 2)[0]:
            os.read(service.terminal, 1 << 16)
        status = service.ask("status --json")
        report("noise on the console, kB", sent / 1000)
        report(
            "  still sorting, with the same settings",
            (status["state"], Store(service.state).index) == ("sorting", before),
            least=1,
        )
        report("  late shots", status["troubles"]["late_shots"], most=0)
        report("  dropped frames", status["troubles"]["dropped_frames"])


def endurance(folder: Path, seconds: int = 600) -> None:
    with closing(Running(prepare(folder), "--rate", RATE, log=subprocess.PIPE)) as service:
        log: list[bytes] = []
        threading.Thread(target=lambda: log.extend(service.process.stderr), daemon=True).start()
        service.ready().ask("start --json")
        pids, sizes_mb = (service.process.pid, service.child("valves")), []
        for _ in range(10):
            time.sleep(seconds / 10)
            statuses = [Path(f"/proc/{pid}/status").read_text() for pid in pids]
            sizes_mb.append(sum(int(re.findall(r"VmRSS:\s*(\d+)", text)[0]) for text in statuses) * 1024 / 1e6)
        status = service.ask("status --json")
        service.process.terminate()
        service.process.wait()
    print(b"".join(log).decode(), status["troubles"], status["valves"])
    report("still sorting", status["state"] == "sorting", least=1)
    report("objects", status["objects"])
    report("sorter and valve process, most resident MB", max(sizes_mb), most=250)
    report("  growth after the first tenth, MB", sizes_mb[-1] - sizes_mb[0], most=2)
    report("valve edges behind their deadlines, p99 us", status["valves"]["p99_lag_us"], most=250)
    report("  worst us", status["valves"]["worst_lag_us"])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, faults, kills, saves, noise, endurance)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch) / name)
    finish()
