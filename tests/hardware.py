"""The boards' own libraries, which `make test` installs without their dependencies, to check calls against."""

import importlib
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

FOLDER = Path(sys.prefix) / "hardware"


def real(monkeypatch, name, stand_ins=()):
    """Import a library, with mocks for the system modules under it. All are forgotten after the test."""
    if not list(FOLDER.glob(f"{name.partition('.')[0]}*")):
        pytest.skip(f"{name} is not in {FOLDER}")
    monkeypatch.syspath_prepend(FOLDER)
    for stand_in in stand_ins:
        monkeypatch.setitem(sys.modules, stand_in, MagicMock())
    before = set(sys.modules)
    module = importlib.import_module(name)
    for loaded in set(sys.modules) - before:
        if Path(getattr(sys.modules[loaded], "__file__", None) or "/").is_relative_to(FOLDER):
            monkeypatch.setitem(sys.modules, loaded, sys.modules.pop(loaded))
    return module
