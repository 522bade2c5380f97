"""What `sortbin doctor` checks."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import serial

from edge.cameras.camera import frames_of
from edge.cameras.kinds import open_camera
from edge.console import BAUD
from edge.errors import SortbinError
from edge.phrases import _, joined, reason
from edge.rig import CameraSettings, Rig
from edge.valves.link import ValveLink, setup_for
from edge.wiring import safely_wired

THERMAL, COMMAND_LINE = Path("/sys/class/thermal"), Path("/proc/cmdline")
_HOT_C = 75  # a Pi slows itself from 80
_THROTTLE_BITS = {
    0: _("the supply voltage is low"),
    1: _("the clock is capped"),
    2: _("it is throttled"),
    3: _("it is too hot"),
}


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str

    def in_words(self) -> str:
        return _("{} {}: {}", _("ok  ") if self.ok else _("FAIL"), self.name, self.detail)


def run_checks(rig: Rig | None, port: str | None) -> tuple[list[Check], float | None]:
    """Return the checks, and the camera's worst latency in milliseconds if it could be measured."""
    latencies_ms: list[float] = []
    probes: dict[str, Callable[[], str]] = {
        _("camera"): lambda: _camera(rig.camera if rig else CameraSettings(), latencies_ms),
        _("pins"): lambda: _pins(rig),
        _("priority"): _priority,
        _("serial"): lambda: _serial(port),
    }
    return check_all(probes), max(latencies_ms, default=None)


def check_all(probes: dict[str, Callable[[], str]]) -> list[Check]:
    """Run some probes, and those of the board's health. A probe raises SortbinError if something is wrong."""
    checks = []
    for name, probe in (probes | {_("temperature"): _temperature, _("throttling"): _throttling}).items():
        try:
            checks.append(Check(name, True, probe()))
        except (SortbinError, OSError, RuntimeError) as error:
            checks.append(Check(name, False, reason(error)))
    return checks


def _camera(settings: CameraSettings, latencies_ms: list[float]) -> str:
    times_ns = []
    with closing(open_camera(settings)) as camera:
        for frame in islice(frames_of(camera, 1), round(settings.fps)):
            latencies_ms.append((time.monotonic_ns() - frame.exposed_ns) / 1e6)
            times_ns.append(frame.exposed_ns)
            (height, width), level = frame.pixels.shape[:2], float(np.median(frame.pixels[::16, ::16]))
            del frame  # its buffer is the camera's
    if len(times_ns) < round(settings.fps):
        raise SortbinError(_("The camera went silent. Check its cable."))
    fps = 1e9 * (len(times_ns) - 1) / (times_ns[-1] - times_ns[0])
    detail = (
        f"{width}x{height} at {fps:.1f} frames a second, at most {max(latencies_ms):.0f} ms old; level {level:.0f}."
    )
    if fps < 0.9 * settings.fps:
        raise SortbinError(_("{} The rig file asks for {:g}. Lower fps there.", detail, settings.fps))
    return detail


def _pins(rig: Rig | None) -> str:
    if rig is None:
        raise SortbinError(_("There is no rig file. Give --rig, or push one."))
    with closing(ValveLink(setup_for(safely_wired(rig)))) as link:
        if rig.control.pressure_pin not in (None, *link.closed_switches):
            raise SortbinError(_("The pressure switch is open. Check the air."))
    return _("{} valves and {} other outputs were held low.", len(rig.limits), len(rig.control.outputs))


def _priority() -> str:
    probe = "import sys; from edge.valves.process import take_priority; sys.exit(not take_priority())"
    if subprocess.run([sys.executable, "-P", "-c", probe], check=False).returncode:
        raise SortbinError(
            _("This user may not use real-time priority, so valves may be late. The service has its own.")
        )
    return _("The valve process may use real-time priority.")


def _serial(port: str | None) -> str:
    if port is None:
        raise SortbinError(_("No port was named. Give --serial."))
    serial.Serial(port, BAUD).close()
    if any(
        f"console={name}" in COMMAND_LINE.read_text() for name in (Path(port).name, Path(os.path.realpath(port)).name)
    ):
        raise SortbinError(_("The login console uses {}. Turn that off in raspi-config.", port))
    return _("{} opens at {} baud.", port, BAUD)


def _temperature() -> str:
    degrees = []
    for path in THERMAL.glob("thermal_zone*/temp"):
        try:
            degrees.append(int(path.read_bytes()) / 1000)
        except (OSError, TypeError):  # a Jetson has zones that are asleep
            continue
    if max(degrees, default=0) > _HOT_C:
        raise SortbinError(_("{:.0f} C is too hot. Add a fan or shade.", max(degrees)))
    return f"{max(degrees):.0f} C." if degrees else _("This machine has no sensor.")


def _throttling() -> str:
    if not shutil.which("vcgencmd"):
        return _("Not checked: only a Raspberry Pi reports it.")
    said = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, check=False)
    if not said.stdout.startswith("throttled=0x"):
        raise SortbinError(_("vcgencmd does not answer. This user must be in the group video."))
    flags = int(said.stdout.partition("=")[2], 16)
    if causes := [cause for bit, cause in _THROTTLE_BITS.items() if (flags | flags >> 16) >> bit & 1]:
        raise SortbinError(_("Now or since boot, {}. Check the power supply and the cooling.", joined(causes, "; ")))
    return _("None since boot.")
