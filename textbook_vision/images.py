"""The one image reader: any file or array becomes grey or RGB floats from 0 to 1."""

import os
import warnings
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from textbook_vision import checks
from textbook_vision.arrays import Array

Picture: TypeAlias = NDArray[np.float32]
ImageLike: TypeAlias = str | os.PathLike[str] | Image.Image | ArrayLike

MAX_PIXELS = 120_000_000
LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)  # ITU-R BT.601


def read_image(source: ImageLike, grey: bool = False) -> Picture:
    """A file, Pillow image or array as floats from 0 to 1: [h, w] if grey, else [h, w, 3].

    A photograph is turned upright, and transparent parts are laid over white.
    docs/images.md says how each kind of pixel is scaled.

    >>> read_image(np.array([[0, 51, 255]], dtype=np.uint8))
    array([[0. , 0.2, 1. ]], dtype=float32)
    """
    if isinstance(source, str | os.PathLike):
        source = open_upright(source)
    elif isinstance(source, Image.Image):
        source = ImageOps.exif_transpose(source)
    pixels = _pixels(source) if isinstance(source, Image.Image) else np.asarray(source)
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels > 4 or pixels.size == 0:
        raise ValueError(f"image has shape {pixels.shape}; it must be [h, w] or [h, w, 1 to 4]")
    _check_size(pixels.shape[0], pixels.shape[1], "image")
    image = _scaled(pixels.reshape(*pixels.shape[:2], channels))
    if channels in (2, 4):
        colour, alpha = image[..., :-1], image[..., -1:]
        image = colour * alpha + (1 - alpha)
    if image.shape[2] == 1 or (image[..., 1:] == image[..., :1]).all():
        return np.ascontiguousarray(image[..., 0])
    return np.clip(image @ LUMA, 0, 1) if grey else image


def read_labels(source: ImageLike) -> NDArray[np.int64]:
    """A label image as whole numbers: grey levels, palette indices, or colours as 0x1RRGGBB.

    An array is taken as it is, so it may be a volume [d, h, w].

    >>> read_labels([[0.0, 7.0]]).tolist()
    [[0, 7]]
    """
    if isinstance(source, str | os.PathLike):
        source = open_upright(source)
    if isinstance(source, Image.Image) and len(source.getbands()) > 1:
        r, g, b = np.asarray(source.convert("RGB"), dtype=np.int64).transpose(2, 0, 1)
        # Pixel by pixel, so that a colour has the same value in every file of a set.
        return np.asarray(np.where((r == g) & (g == b), r, 1 << 24 | r << 16 | g << 8 | b))
    labels = np.asarray(source)
    if labels.ndim not in (2, 3) or labels.size == 0 or labels.dtype.kind not in "buif":
        raise ValueError(
            f"label image has shape {labels.shape} and type {labels.dtype}; "
            "it must hold whole numbers, [h, w] or [d, h, w]"
        )
    if labels.dtype.kind == "f" or labels.dtype == np.uint64:
        unfit = ~(np.abs(labels) < 2.0**63) | (labels != np.floor(labels))
        checks.refuse(unfit, labels, "label image", "a label must be a whole number")
    return labels.astype(np.int64, copy=False)


def resized(picture: Array, height: int, width: int, resample: Image.Resampling) -> Picture:
    """A float picture at another size, as [h, w, channel]. Pillow resizes floats plane by plane.

    >>> resized(np.float32([[0, 1]]), 1, 1, Image.Resampling.BOX).tolist()
    [[[0.5]]]
    """
    planes = map(Image.fromarray, np.moveaxis(np.atleast_3d(picture), -1, 0))
    return np.dstack([np.asarray(plane.resize((width, height), resample)) for plane in planes])


def open_upright(path: str | os.PathLike[str]) -> Image.Image:
    """Decode a file with Pillow and apply its EXIF rotation. Errors name the file."""
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # we have our own limit
        try:
            image = Image.open(file)
            _check_size(image.height, image.width, "it")
            return ImageOps.exif_transpose(image)
        except UnidentifiedImageError:
            raise ValueError(f"{path} is not an image that Pillow can read") from None
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise ValueError(f"cannot read {path}: {error}") from None


def _check_size(height: int, width: int, name: str) -> None:
    if height * width > MAX_PIXELS:
        raise ValueError(f"{name} has {width} by {height} pixels; the limit is {MAX_PIXELS:,}")


def _pixels(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):  # converting would clip these to 8 bits
        return np.asarray(image)
    if image.has_transparency_data:
        return np.asarray(image.convert("RGBA"))
    return np.asarray(image if image.mode == "L" else image.convert("RGB"))


def _scaled(pixels: Array) -> Picture:
    """Divide by the value of white: the type's own, or the least of 1, 255, 65535 that fits."""
    if pixels.dtype.kind not in "buif":
        raise ValueError(f"image holds {pixels.dtype} values; it must hold real numbers")
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return pixels.astype(np.float32) / np.float32(np.iinfo(pixels.dtype).max)
    checks.refuse(~np.isfinite(pixels), pixels, "image", "every pixel must be finite")
    low, high = float(pixels.min()), float(pixels.max())
    overshoot = 0.25 if pixels.dtype.kind == "f" else 0  # as resampling and noise leave
    white = next((w for w in (1, 255, 65535) if high <= w * (1 + overshoot)), None)
    if white is None or low < -white * overshoot:
        raise ValueError(f"image runs from {low:g} to {high:g}; rescale it to run from 0 to 1")
    return np.asarray(np.clip(pixels.astype(np.float32) / np.float32(white), 0, 1))
