"""A calibrated background, as stored: an .npz with no pickle."""

import numpy as np

from calibration.background import CELL_PX, Background
from edge.archives import DAMAGE, Archive, as_npy, zipped
from edge.errors import SortbinError, refuse_newer
from edge.inference.stage import expect
from edge.phrases import _
from edge.records.store import MAX_BYTES

FORMAT = 1


def pack_belt(belt: Background) -> bytes:
    arrays: dict[str, np.ndarray] = {
        "sortbin_format": np.array(FORMAT, np.int64),
        "colours": np.array([belt.colour, belt.corrected], np.float32),
        "figures": np.array([belt.noise, belt.grain], np.float32),
        "size_px": np.array(belt.size_px, np.int64),
    }
    return zipped({f"{name}.npy": as_npy(array) for name, array in arrays.items()})


def parse_belt(content: bytes) -> Background:
    try:
        take = Archive(content, MAX_BYTES).take_array
        refuse_newer(_("The belt's calibration"), expect(take("sortbin_format.npy"), np.int64).item(), FORMAT)
        width, height = expect(take("size_px.npy"), np.int64, 2).tolist()
        colours = expect(take("colours.npy"), np.float32, 2, -(-height // CELL_PX), -(-width // CELL_PX), 3)
        noise, grain = expect(take("figures.npy"), np.float32, 2).clip(0, 50).tolist()
    except (*DAMAGE, ValueError, KeyError):
        raise SortbinError(_("{} is damaged.", _("The belt's calibration"))) from None
    return Background(colours[0].clip(0, 255), colours[1].clip(0, 1024), noise, (width, height), grain)
