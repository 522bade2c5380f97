"""The whole service in real time. Its speed and memory are benchmarks."""

import json
import os
import select
import signal
import time

import pytest

from edge import jit
from edge.records.ledger import Ledger
from edge.virtual.bank import bank_path
from tests.pictures import RIG_FILE
from tests.running import Running

pytestmark = pytest.mark.real_time

FEEDER, ALARM = 27, 4


@pytest.fixture
def running(sortbin, model_path, tmp_path):
    sortbin("push", model_path, tmp_path, "--rig", RIG_FILE)
    service = Running(tmp_path)
    try:
        assert service.ready().ask("status --json")["state"] == "stopped"
        service.ask("START --json")
        service.wait_for(lambda status: status["objects"] > 30)
        yield service
    finally:
        service.close()
        bank_path(service.state).unlink(missing_ok=True)


def test_it_sorts_stops_and_ends_cleanly(running, refused):
    assert running.systemd.recv(99) == b"WATCHDOG=1"
    assert "Did you mean 'stop'" in running.ask("stpo --json")["error"]
    assert "Another sortbin" in refused("run", "--sim", "--state", running.state)
    assert "still running" in refused("valves-off", "--sim", "--state", running.state)
    assert running.ask("stop --json")["phase"] == "clearing"
    status = running.wait_for(lambda status: status["state"] == "stopped")
    running.process.terminate()
    assert running.process.wait(30) == 0
    assert [(lot.model, lot.objects) for lot in Ledger(running.state).lots()] == [("drawn", status["objects"])]


def test_a_new_rig_file_is_used_once_stopped(running, tmp_path):
    first = running.child("valves")
    (tmp_path / "sortbin" / "rig.toml").write_text(RIG_FILE.read_text().replace("lamp_pin = 5", "auto_start = true"))
    running.wait_for(lambda status: "waits" in "".join(status["warnings"]))
    running.ask("stop --json")
    while running.systemd.recv(99) != b"READY=1":
        pass
    assert (running.child("valves") != first, running.ask("status --json")["phase"]) == (True, "stopped")
    running.ask("start --json")
    running.wait_for(lambda status: status["lot_objects"] > 10)


def test_the_sorter_dies_with_its_valve_process_and_leaves_all_off(running):
    os.kill(running.child("valves"), signal.SIGKILL)
    assert running.process.wait(30) == 1
    assert {pin for pin in range(9, 28) if running.levels[pin]} == set()
    assert (running.levels[ALARM], Ledger(running.state).lots()[0].faults) == (1, ("valves-dead",))


def test_a_hung_sorter_cannot_keep_the_feeder_running(running):
    running.process.send_signal(signal.SIGSTOP)
    give_up_s = time.monotonic() + 30
    while running.levels[FEEDER] and time.monotonic() < give_up_s:
        select.select([], [], [], 0.01)
    assert not running.levels[FEEDER]
    running.process.send_signal(signal.SIGCONT)
    running.wait_for(lambda status: status["fault"] == "stalled")
    running.ask("start --json")
    running.wait_for(lambda status: status["state"] == "sorting" and running.levels[FEEDER])


def test_valves_off_closes_what_a_kill_left_open(running, sortbin):
    os.kill(running.child("valves"), signal.SIGSTOP)
    os.killpg(running.process.pid, signal.SIGKILL)
    running.process.wait()
    (running.state / "index.json").write_text("rot")
    running.levels[17] = 1
    assert running.levels[FEEDER]
    assert sortbin("valves-off", "--sim", "--state", running.state).exit_code == 0
    assert not any(running.levels[pin] for pin in range(9, 28))


def test_without_sim_it_needs_a_rig_with_a_feeder(refused, tmp_path):
    assert "no rig file" in refused("run", "--state", tmp_path)
    (tmp_path / "rig.toml").write_text(RIG_FILE.read_text().partition("[control]")[0])
    assert "feeder_pin" in refused("run", "--state", tmp_path, "--rig", tmp_path / "rig.toml")


def test_doctor_names_what_is_missing_and_times_the_loop(sortbin, tmp_path):
    report = json.loads(sortbin("doctor", "--state", tmp_path, "--rig", RIG_FILE, "--grams", 2, "--json").stdout)
    assert {check["name"] for check in report["checks"] if not check["ok"]} >= {"camera", "pins", "serial"}
    assert report["kg_per_hour"] == round(report["objects_per_s"] * 7.2) > 0
    assert 0 < report["min_distance_mm"] < report["best_distance_mm"]


def test_a_warm_cache_that_cannot_be_written_is_still_read(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (jit.cache_dir.__wrapped__() / "kernel.nbc").write_text("compiled")
    monkeypatch.setattr(jit.tempfile, "TemporaryFile", lambda dir: open(dir))  # noqa: SIM115, PTH123 - it raises
    copy = jit.cache_dir.__wrapped__()
    assert (copy.is_relative_to(tmp_path), (copy / "kernel.nbc").read_text()) == (False, "compiled")
