"""The real service on a real pseudo-terminal."""

import json
import os
import random
import re
import select
import subprocess
import time
from contextlib import closing, suppress

import pytest

from edge.records.store import Store
from edge.virtual.bank import bank_path
from tests.pictures import RIG_FILE
from tests.running import SORTBIN, Running

pytestmark = pytest.mark.real_time


@pytest.fixture
def practice(tmp_path, sortbin, model_path):
    """Yield the name of the terminal that `run --sim` offers."""
    sortbin("push", model_path, tmp_path)
    command = [SORTBIN, "run", "--sim", "--state", tmp_path / "state", "--inbox", tmp_path / "sortbin", "--rate", "30"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"/dev/pts/\d+", line)))
        finally:
            process.kill()
            bank_path(tmp_path / "state").unlink(missing_ok=True)


def test_the_client_and_pull_work_over_the_cable_and_a_backup_restores(practice, sortbin, refused, tmp_path):
    def ask(*words):
        return json.loads(sortbin("console", practice, *words, "--json").stdout)

    assert "Stopped. Model: drawn." in sortbin("console", practice, "status").stdout
    assert "not known" in refused("console", practice, "stpo")
    for words in (["set", "first_nozzle_mm", "-93,5"], ["collect", "5"], ["lot", "new", "=Finca"], ["start"]):
        assert "error" not in ask(*words)
    give_up_s = time.monotonic() + 60
    while ask("collect")["pictures"] < 5 and time.monotonic() < give_up_s:
        pass
    ask("collect", "off")
    pulled = json.loads(sortbin("pull", practice, tmp_path / "out", "--json").stdout)
    pictures = list((tmp_path / "out/patches").glob("*/*.png"))
    assert len(pictures) >= 5
    assert all(p.read_bytes() == (tmp_path / "state" / p.relative_to(tmp_path / "out")).read_bytes() for p in pictures)
    assert "'=Finca" in (tmp_path / "out/lots.csv").read_text("utf-8-sig")
    assert "-93.75 -> -93.5" in (tmp_path / "out/log.txt").read_text()
    (tmp_path / "new").mkdir()
    sortbin("push", *pulled["backups"], tmp_path / "new")
    with closing(Running(tmp_path / "new")) as other:
        assert other.ready().ask("status --json")["model"] == "drawn"
        assert other.ask("rig --json")["rig"]["outlet.reject.first_nozzle_mm"] == -93.5


def test_noise_hang_ups_and_a_reader_that_stalls_change_nothing_and_stop_is_heard(practice, sortbin, tmp_path):
    sortbin("console", practice, "start")
    rng, before = random.Random(0), Store(tmp_path / "state").index
    for _ in range(30):
        terminal = os.open(practice, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        with suppress(BlockingIOError):
            os.write(terminal, rng.choice([rng.randbytes(2000), b"x" * 3000, b"help\r" * 20]))
        select.select([], [terminal], [], 5)
        os.close(terminal)
    terminal = os.open(practice, os.O_RDWR | os.O_NOCTTY)
    os.write(terminal, b"\r" + b"help\r" * 40 + b"stop\r")
    levels, give_up_s = bank_path(tmp_path / "state"), time.monotonic() + 60
    while levels.read_bytes()[27] and time.monotonic() < give_up_s:
        select.select([], [], [], 0.02)
    os.close(terminal)
    assert (levels.read_bytes()[27], Store(tmp_path / "state").index) == (0, before)
    assert "state" in json.loads(sortbin("console", practice, "status", "--json").stdout)


def test_the_console_mends_a_broken_rig_file_and_shuts_down(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path))
    (tmp_path / "rig.toml").write_text(RIG_FILE.read_text().replace("distance_mm", "distanse_mm"))
    with closing(Running(tmp_path, "--rig", tmp_path / "rig.toml")) as service:
        status = service.ready().ask("start --json")
        assert (status["fault"], status["model"], "distanse_mm" in status["advice"]) == ("bad-rig", None, True)
        assert not all(check["ok"] for check in service.ask("doctor --json")["checks"])
        assert "bad-rig" in service.ask("faults --json")["text"][0]
        service.ask("set distanse_mm remove --json")
        service.ask("set distance_mm 150 --json")
        service.wait_for(lambda status: status["state"] == "stopped")
        assert service.ask("start --json")["fault"] == "no-model"
        service.ask("shutdown --json")
        assert (service.process.wait(30), (tmp_path / "poweroff").exists()) == (0, True)


def test_no_bin_at_the_port_is_one_message(refused, tmp_path):
    assert "Cannot use the port" in refused("console", tmp_path / "none", "status")
    assert "type usb" in refused("pull", tmp_path, tmp_path / "out")
