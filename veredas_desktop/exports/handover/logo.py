"""The firm's logo, ready for a report's first page."""

import io
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.text.folding import one_line

_MOST_WIDTH, _MOST_HEIGHT = 180, 52
_PIXELS_A_POINT = 6


class Logo(NamedTuple):
    """Its size is in points."""

    png: bytes
    width: float
    height: float


def load_logo(path: Path) -> Logo:
    """It is drawn anew on white, which leaves the file's own metadata behind."""
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        code = "handover.no_logo" if isinstance(error, FileNotFoundError) else "handover.bad_logo"
        raise VeredasError(code, path=one_line(str(path))) from error
    picture.thumbnail((_MOST_WIDTH * _PIXELS_A_POINT, _MOST_HEIGHT * _PIXELS_A_POINT))
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    flat.save(packed := io.BytesIO(), "PNG")
    scale = min(_MOST_WIDTH / flat.width, _MOST_HEIGHT / flat.height)
    return Logo(packed.getvalue(), flat.width * scale, flat.height * scale)
