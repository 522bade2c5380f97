"""A calibrated background, as stored: an .npz with no pickle."""

import io
import zipfile
import zlib

import numpy as np

from calibration.background import CELL_PX, Background
from edge.errors import SortbinError
from edge.inference.stage import expect
from edge.phrases import _

FORMAT = 1


def pack_belt(belt: Background) -> bytes:
    colours, figures = (
        np.array([belt.colour, belt.corrected], np.float32),
        np.array([belt.noise, belt.grain], np.float32),
    )
    np.savez(packed := io.BytesIO(), sortbin_format=FORMAT, colours=colours, figures=figures, size_px=belt.size_px)
    return packed.getvalue()


def parse_belt(content: bytes) -> Background:
    try:
        stored = np.load(io.BytesIO(content), allow_pickle=False)
        if (version := int(stored["sortbin_format"])) > FORMAT:
            raise SortbinError(_("{} has the newer format {}. Update sortbin.", _("The belt's calibration"), version))
        width, height = map(int, stored["size_px"])
        colours = expect(stored["colours"], np.float32, 2, -(-height // CELL_PX), -(-width // CELL_PX), 3)
        noise, grain = expect(stored["figures"], np.float32, 2).clip(0, 50).tolist()
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, OSError, EOFError, TypeError, MemoryError):
        raise SortbinError(_("{} is damaged.", _("The belt's calibration"))) from None
    return Background(colours[0].clip(0, 255), colours[1].clip(0, 1024), noise, (width, height), grain)
