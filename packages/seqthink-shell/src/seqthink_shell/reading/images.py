"""Recognises images, and scales those that a client would not take."""

import io
import re
from dataclasses import dataclass
from typing import BinaryIO

from seqthink_common.errors import ToolError

LARGEST_SENT = 730_000
"""Bytes. As base64, with its notes, the reply then stays under the 1 MB that Claude Desktop takes."""
_LONGEST_SIDE = 2000
_MOST_PIXELS = 80_000_000
_JPEG_QUALITY = 85
_SHRINKING_STEP = 0.8
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


@dataclass(frozen=True)
class ScaledImage:
    jpeg: bytes
    note: str


def media_type_of(data: bytes) -> str | None:
    """The type of image that a file starts like, if any."""
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, data):
            return media_type
    return None


def scale_down(file: BinaryIO, name: str) -> ScaledImage:
    """An image as a JPEG that fits in a reply: upright, and on white where it was transparent. Raises ToolError."""
    from PIL import Image, ImageOps

    try:
        with Image.open(file, formats=("PNG", "JPEG", "GIF", "WEBP")) as original:
            if original.width * original.height > _MOST_PIXELS:
                raise ValueError(f"it has over {_MOST_PIXELS:,} pixels")
            upright = ImageOps.exif_transpose(original)
            width, height = upright.size
            upright.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            image = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ToolError(f"{name} is too large to send, and cannot be scaled down: {error}.") from error
    while True:
        jpeg = io.BytesIO()
        image.convert("RGB").save(jpeg, "JPEG", quality=_JPEG_QUALITY)
        if jpeg.tell() <= LARGEST_SENT:
            note = f"Sent as a JPEG scaled to {image.width}x{image.height} from {width}x{height}, to fit the reply."
            return ScaledImage(jpeg.getvalue(), note)
        image.thumbnail((image.width * _SHRINKING_STEP, image.height * _SHRINKING_STEP))
