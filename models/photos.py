"""Users' photos as upright BGR arrays."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from edge.errors import SortbinError
from edge.photo_set import MAX_PIXELS, too_large
from edge.vision.finder import MAX_FRAME_PX, MIN_FRAME_PX

WORKING_PX = 2048  # larger photos are reduced, since no patch needs more

register_heif_opener()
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


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield opened
    except FileNotFoundError:
        raise SortbinError(f"There is no photo {path}.") from None
    except Image.DecompressionBombError:
        raise too_large(path) from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is broken, cut off or not a picture"
        raise SortbinError(f"Cannot read the photo {path}: {cause}. Replace it, or remove it.") from None


def shape_of(path: Path) -> tuple[tuple[int, int], int]:
    """Return a photo's size as it is stored, and its EXIF orientation."""
    with _opened(path) as opened:
        return opened.size, opened.getexif().get(ExifTags.Base.Orientation, 1)


def read_photo(path: Path, most_px: int = WORKING_PX) -> Picture:
    with _opened(path) as opened:
        ImageOps.exif_transpose(opened, in_place=True)
        (width, height), profile = opened.size, opened.info.get("icc_profile")
        reduction = math.ceil(max(width, height) / most_px)
        image = _flattened(opened).reduce(reduction)
    if min(width, height) < MIN_FRAME_PX * reduction:
        raise SortbinError(
            f"The photo {path} is only {width}x{height} pixels, and needs {MIN_FRAME_PX * reduction} a side."
        )
    if profile and (transform := _to_srgb(profile)):
        image = transform.apply(image)
    return Picture(np.ascontiguousarray(np.asarray(image)[..., ::-1]), reduction, (width, height))


@lru_cache(8)
def _to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """Phones save a wider gamut than a rig's camera has. A profile that is not of RGB is passed over."""
    with suppress(ImageCms.PyCMSError):
        return ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), "RGB", "RGB", flags=ImageCms.Flags.NOCACHE
        )
    return None


def _flattened(image: Image.Image) -> Image.Image:
    """Return 8-bit RGB, with white behind anything transparent."""
    if image.mode == "F" or (image.mode == "I" and np.asarray(image).max() > 65535):
        raise OSError(0, "it has 32 bits a pixel, and 8 or 16 are needed")
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        layer, image = image if image.mode == "RGBA" else image.convert("RGBA"), Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")
