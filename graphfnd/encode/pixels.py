"""A picture as a person sees it, cut and scaled as the config of ResNet-50's weights asks."""

from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, ImageStat

from graphfnd.graph import Array

SIDE, CROP, RESAMPLING = 224, 0.95, Image.Resampling.BICUBIC

_NEARLY_WHITE = 230


def read_pixels(path: Path | IO[bytes], raw: bool = False) -> Array | None:
    """SIDE × SIDE × 3. `raw` takes the central square of the pixels as they are stored."""
    try:
        with Image.open(path) as image:
            return np.asarray(_as_stored(image) if raw else _centre(_as_seen(image)))
    except (OSError, ValueError, SyntaxError):
        return None


def _as_seen(image: Image.Image) -> Image.Image:
    image.draft("RGB", (4 * SIDE, 4 * SIDE))
    image.load()
    with suppress(Exception):  # A damaged EXIF block costs only the rotation.
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGB")
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    is_light = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).extrema[0][0] > _NEARLY_WHITE
    return Image.alpha_composite(Image.new("RGBA", image.size, "black" if is_light else "white"), image).convert("RGB")


def _centre(image: Image.Image) -> Image.Image:
    """As a resize and then a crop of whole pixels, without scaling what is cut off."""
    shorter = int(SIDE / CROP)
    scaled = [int(shorter * length / min(image.size)) for length in image.size]
    left, top = (round((length - SIDE) / 2) for length in scaled)
    x, y = image.width / scaled[0], image.height / scaled[1]
    return image.resize((SIDE, SIDE), RESAMPLING, (left * x, top * y, (left + SIDE) * x, (top + SIDE) * y))


def _as_stored(image: Image.Image) -> Image.Image:
    image.draft("RGB", (SIDE, SIDE))
    side = min(image.size)
    left, top = (image.width - side) / 2, (image.height - side) / 2
    return image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR, (left, top, left + side, top + side))
