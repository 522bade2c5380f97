import pytest

from edge.service import checks


def outcome(name):
    return next(check for check in checks.run_checks(None, None)[0] if check.name == name)


@pytest.mark.parametrize(("millidegrees", "ok"), [(52000, True), (81000, False)])
def test_temperature(tmp_path, monkeypatch, millidegrees, ok):
    (tmp_path / "thermal_zone0").mkdir()
    (tmp_path / "thermal_zone0" / "temp").write_text(f"{millidegrees}\n")
    monkeypatch.setattr(checks, "THERMAL", tmp_path)
    assert outcome("temperature").ok == ok


@pytest.mark.parametrize(("flags", "words"), [("0x0", "None"), ("0x50000", "voltage is low; it is throttled")])
def test_throttling(tmp_path, monkeypatch, flags, words):
    (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\necho throttled={flags}\n")
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert words in outcome("throttling").detail
