"""Users' photos as upright BGR arrays."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from edge.errors import SortbinError
from edge.vision.finder import MAX_FRAME_PX, MIN_FRAME_PX

WORKING_PX = 2048  # larger photos are reduced, since no patch needs more
MAX_PIXELS = 120_000_000

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS is the limit


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray
    reduction: int  # pixels of the original to one of these
    size_px: tuple[int, int]  # of the upright original

    def original_box(self, box: tuple[int, int, int, int]) -> list[int]:
        return [min(edge * self.reduction, limit) for edge, limit in zip(box, self.size_px * 2, strict=True)]

    def mm_per_px(self, original_mm_per_px: float | None) -> float | None:
        return original_mm_per_px and original_mm_per_px * self.reduction


def read_board(path: Path) -> Picture:
    """A surface is judged at its own resolution, so it is reduced only if no frame could be so large."""
    return read_photo(path, MAX_FRAME_PX)


def read_photo(path: Path, most_px: int = WORKING_PX) -> Picture:
    try:
        with Image.open(path) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image = _flattened(ImageOps.exif_transpose(opened))
    except FileNotFoundError:
        raise SortbinError(f"There is no photo {path}.") from None
    except Image.DecompressionBombError:
        raise SortbinError(f"The photo {path} is over {MAX_PIXELS // 10**6} megapixels. Make it smaller.") from None
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is broken, cut off or not a picture"
        raise SortbinError(f"Cannot read the photo {path}: {cause}. Replace it, or remove it.") from None
    reduction = math.ceil(max(image.size) / most_px)
    if min(image.size) < MIN_FRAME_PX * reduction:
        raise SortbinError(f"The photo {path} is only {image.width}x{image.height} pixels. Replace it, or remove it.")
    return Picture(np.ascontiguousarray(np.asarray(image.reduce(reduction))[..., ::-1]), reduction, image.size)


def _flattened(image: Image.Image) -> Image.Image:
    """Return 8-bit RGB, with white behind anything transparent."""
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
