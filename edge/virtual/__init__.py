"""The virtual rig: a camera, pins and a clock that stand in for the machine."""

from pathlib import Path

# Trained on drawn cherries by `make drawn-model`, so that a board can practise and be timed with no host.
DRAWN_MODEL = Path(__file__).with_name("drawn.sortbin")
TIMBER_MODEL = Path(__file__).with_name("timber.sortbin")  # likewise, on drawn timber
