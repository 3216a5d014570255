"""Pictures are copied into the project under the hash of their bytes, so their names carry no label."""

import hashlib
import io
import warnings
from collections.abc import Callable
from pathlib import Path

from graphfnd.ingest.limits import MAX_IMAGE_PIXELS
from graphfnd.ingest.source import Source
from graphfnd.place import IMAGES, Place

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp")
_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "BMP"]


class ImageShelf:
    def __init__(self, place: Callable[[], Place], source: Source, dry_run: bool) -> None:
        self._place = place
        self._source = source
        self._dry_run = dry_run

    def add(self, path: Path) -> str | None:
        """The picture's name in the project; None, once reported, if it cannot be used."""
        content = self._source.read_bytes(path)
        if content is None or (kind := self._format(content, path)) is None:
            return None
        name = f"{hashlib.sha256(content).hexdigest()[:32]}.{kind}"
        if not self._dry_run and not self._place().has(f"{IMAGES}/{name}"):
            self._place().write(f"{IMAGES}/{name}", content)
        return name

    def _format(self, content: bytes, path: Path) -> str | None:
        from PIL import Image

        too_large = f"a picture of over {MAX_IMAGE_PIXELS:,} pixels; the story has none until you shrink it"
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                Image.open(io.BytesIO(content), formats=_FORMATS) as image,
            ):
                if image.width * image.height > MAX_IMAGE_PIXELS:
                    self._source.reject(path, too_large)
                    return None
                image.draft("RGB", (1, 1))  # decodes at the smallest scale, which still finds a cut-off file
                image.load()
                return "jpeg" if image.format == "MPO" else str(image.format).lower()
        except Image.DecompressionBombError:
            self._source.reject(path, too_large)
        except (OSError, ValueError, SyntaxError):
            self._source.reject(path, "not a readable picture; the story has none until you replace it")
        return None
