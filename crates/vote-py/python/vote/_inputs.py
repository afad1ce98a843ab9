"""From what callers have to what the native module takes."""

from __future__ import annotations

import os
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from PIL.Image import Image

Path: TypeAlias = "str | os.PathLike[str]"
Picture: TypeAlias = "Path | bytes | bytearray | memoryview | IO[bytes] | Image | ArrayLike"
NativePicture: TypeAlias = str | bytes | tuple[bytes, int, int, bool]
NativeRows: TypeAlias = tuple[bytes, int]


def native_picture(picture: Picture, bgr: bool | None = None) -> NativePicture:
    """`bgr` says that an array has its colours in OpenCV's order."""
    if isinstance(picture, str | os.PathLike):
        return os.fspath(picture)
    if isinstance(picture, bytes | bytearray | memoryview):
        return bytes(picture)
    if hasattr(picture, "read"):
        contents = picture.read()
        if not isinstance(contents, bytes):
            raise TypeError('a picture\'s file must be opened with "rb"')
        return contents
    pixels = _pil_pixels(picture) if is_pil_image(picture) else real_array(picture)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or not 1 <= pixels.shape[2] <= 4 or pixels.size == 0:
        raise ValueError(
            "a picture is an array of (height, width), or of (height, width, 1 to 4 channels), "
            f"not of {pixels.shape}"
        )
    if pixels.dtype == np.bool_:
        pixels = pixels * np.uint8(255)
    is_deep = pixels.dtype != np.uint8
    if bgr and is_colour_array(picture):
        pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
    if isinstance(picture, np.ma.MaskedArray) and np.ma.is_masked(picture):
        mask = np.ma.getmaskarray(picture).reshape(pixels.shape)
        pixels = _transparent(pixels, mask.any(axis=2))
    samples = pixels.astype(np.float32 if is_deep else np.uint8, copy=False).tobytes()
    return samples, pixels.shape[1], pixels.shape[2], is_deep


def native_rows(rows: ArrayLike) -> NativeRows:
    values = real_array(unmasked(rows))
    if values.ndim != 2 or values.shape[1] == 0:
        raise ValueError(f"points are an array of (count, coordinates), not of {values.shape}")
    return values.astype(np.float64, copy=False).tobytes(), values.shape[1]


def real_array(values: object) -> np.ndarray[Any, Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"expected real numbers, not {type(values).__name__} of {array.dtype}")
    return array


def unmasked(values: Any) -> Any:
    """With NaN for whatever is masked."""
    if not np.ma.is_masked(values):
        return values
    return values.astype(np.float64 if values.dtype.kind in "biuf" else object).filled(np.nan)


def is_colour_array(picture: object) -> bool:
    return isinstance(picture, np.ndarray) and picture.ndim == 3 and picture.shape[2] >= 3


def _transparent(pixels: np.ndarray[Any, Any], mask: Any) -> np.ndarray[Any, Any]:
    if pixels.shape[2] % 2 == 1:
        pixels = np.dstack([pixels, np.full(mask.shape, 255, np.uint8)])
    # What is masked may be far outside the range of the rest.
    shown = np.where(mask[..., None], pixels[np.unravel_index(mask.argmin(), mask.shape)], pixels)
    shown[mask, -1] = 0
    return shown


def is_pil_image(picture: object) -> bool:
    return hasattr(picture, "getexif")


def _pil_pixels(image: Any) -> np.ndarray[Any, Any]:
    from PIL import ImageOps

    image = ImageOps.exif_transpose(image)
    if "transparency" in image.info or image.mode in ("PA", "RGBa"):
        image = image.convert("RGBA")
    elif image.mode not in ("1", "L", "LA", "RGB", "RGBA", "F") and image.mode[0] != "I":
        image = image.convert("RGB")
    return np.asarray(image)
