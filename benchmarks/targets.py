"""Printing figures beside their targets."""

import math
import sys

_missed: list[str] = []


def report(name: str, value: float, least: float = -math.inf, most: float = math.inf) -> None:
    met = least <= value <= most
    print(f"{name}: {value:.5g}{'' if met else f'  MISSES {least} to {most}'}", flush=True)
    _missed.extend([] if met else [name])


def finish() -> None:
    sys.exit(f"Missed: {_missed}" if _missed else 0)
