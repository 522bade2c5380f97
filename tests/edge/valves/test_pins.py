"""Real gpiozero over lgpio, and real Jetson.GPIO, with only the calls that reach the kernel replaced."""

import os
import sys
from pathlib import Path
from unittest.mock import create_autospec

import pytest
from gpiozero.pins.local import LocalPiFactory
from gpiozero.pins.mock import MockFactory

from edge import SortbinError
from edge.valves import pins
from tests.hardware import real

PI_5 = 0xD04170


def pretend_to_be(board, monkeypatch, tmp_path):
    (tmp_path / "model").write_text(f"{board}\0")
    monkeypatch.setattr(pins, "MODEL_FILE", tmp_path / "model")


@pytest.fixture
def lgpio(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LG_WD", str(tmp_path))
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")  # which must not be obeyed
    library, modes = real(monkeypatch, "lgpio"), {}
    effects = {
        "gpio_claim_output": lambda handle, pin, *_: modes.update({pin: 2}),
        "gpio_claim_input": lambda handle, pin, flags=0: modes.update({pin: flags}),
        "gpio_get_mode": lambda handle, pin: modes[pin],
        "gpio_read": lambda handle, pin: 0,
    }
    for name in (*effects, "gpiochip_open", "gpiochip_close", "gpio_write", "gpio_free", "tx_pulse", "tx_wave"):
        monkeypatch.setattr(library, name, create_autospec(getattr(library, name), side_effect=effects.get(name)))
    monkeypatch.setattr(LocalPiFactory, "_get_revision", lambda self: PI_5)
    monkeypatch.delitem(sys.modules, "gpiozero.pins.lgpio", raising=False)
    pretend_to_be("Raspberry Pi 5 Model B Rev 1.0", monkeypatch, tmp_path)
    yield library
    LocalPiFactory.pins.clear()
    LocalPiFactory._reservations.clear()


def test_a_pi_drives_lgpio_low_first_without_its_pulse_thread_or_a_fallback(lgpio, tmp_path, request):
    os.chdir(elsewhere := tmp_path.parent)
    board = pins.board_pins([17], [6])
    request.addfinalizer(board._factory.close)  # or its pins would call the real lgpio whenever they are collected
    board.write(17, True)
    assert board.is_closed(6)
    assert [call.args[1:] for call in lgpio.gpio_claim_output.call_args_list] == [(17,)]  # whose default level is low
    assert [call.args[1:] for call in lgpio.gpio_write.call_args_list] == [(17, False), (17, True)]
    assert lgpio.gpio_claim_input.call_args.args[1:] == (6, lgpio.SET_PULL_UP)
    assert (lgpio.gpiochip_open.call_args.args, lgpio.tx_pulse.called, Path.cwd()) == ((0,), False, elsewhere)
    lgpio.gpiochip_open.side_effect = lgpio.error("can not open gpiochip")
    with pytest.raises(SortbinError, match="can not open gpiochip"):
        pins.board_pins([18], [])


def test_a_jetson_uses_bcm_numbers_and_starts_low(monkeypatch, tmp_path):
    monkeypatch.setenv("JETSON_TESTING_MODEL_NAME", "JETSON_ORIN_NANO")
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: True)
        gpio = real(monkeypatch, "Jetson.GPIO")
    kernel = create_autospec(gpio.gpio.gpio_cdev)
    kernel.get_value.return_value = 0
    monkeypatch.setattr(gpio.gpio, "gpio_cdev", kernel)
    monkeypatch.setattr(
        gpio.gpio, "_app_channel_configuration", lambda info: gpio.gpio._channel_configuration[info.channel]
    )
    pretend_to_be("NVIDIA Jetson Orin Nano Developer Kit", monkeypatch, tmp_path)
    board = pins.board_pins([17], [6])
    board.write(17, True)
    assert (gpio.getmode(), board.is_closed(6)) == (gpio.BCM, True)
    assert (kernel.request_handle.call_args_list[0].args[2], kernel.set_value.call_args.args[1]) == (gpio.LOW, 1)


def test_each_closing_of_the_encoder_is_counted():
    factory, counted = MockFactory(), []
    board = pins.GpiozeroPins([], [], factory)
    board.on_pulse(7, lambda: counted.append(1))
    for _ in range(50):
        factory.pin(7).drive_low()
        factory.pin(7).drive_high()
    assert len(counted) == 50
