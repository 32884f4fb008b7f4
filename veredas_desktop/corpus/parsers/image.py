"""Reads JPEG, PNG and TIFF files. Each frame of a TIFF is a page."""

import io
import math
import struct
from contextlib import closing
from functools import partial

from PIL import Image, ImageOps

from veredas_desktop.corpus.layout.pages import Draft
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable
from veredas_desktop.corpus.parsers.scanning import (
    MAX_OCR_PIXELS,
    MAX_PAGES,
    OcrQueue,
    PendingPage,
    Scan,
    check_page_count,
    collect,
    damaged_page,
)
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import Origin

# An A0 sheet at 400 dots an inch.
MAX_PIXELS = 250_000_000
IMAGE_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, struct.error)

# Pillow's own limit is lower than a scanned plan, and only warns. Each frame is checked here instead.
Image.MAX_IMAGE_PIXELS = None

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP")
_A4_INCHES = 11.7
_SUBFILE_TYPE, _THUMBNAIL = 254, 1


def parse_image(data: bytes, options: ParseOptions) -> Extraction:
    with open_image(data) as image, closing(OcrQueue(options)) as queue:
        frames = page_frames(image)
        pending = (_start_page(image, frame, number, queue) for number, frame in enumerate(frames, 1))
        extraction = collect("image", pending, len(frames), options)
    if all("damaged_page" in page.warnings for page in extraction.pages):
        raise Unreadable(DocumentStatus.DAMAGED, message("reason.image_damaged"))
    return extraction


def open_image(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    except IMAGE_ERRORS as error:
        raise Unreadable(DocumentStatus.DAMAGED, message("reason.image_damaged")) from error


def page_frames(image: Image.Image) -> list[int]:
    """The frames that are pages. The further frames of other formats are previews or animation."""
    frames: list[int] = []
    for frame in range(MAX_PAGES + 1 if image.format == "TIFF" else 1):
        try:
            image.seek(frame)
        except EOFError:
            break
        except IMAGE_ERRORS:
            # The file is cut short. The frame is listed so that it is reported.
            return [*frames, frame]
        if image.width * image.height > MAX_PIXELS:
            millions = math.ceil(image.width * image.height / 10**6)
            reason = message("reason.too_many_pixels", count=millions, limit=MAX_PIXELS // 10**6)
            raise Unreadable(DocumentStatus.TOO_LARGE, reason)
        if not frame or not image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL:
            frames.append(frame)
    check_page_count(len(frames))
    return frames


def displayed_frame(image: Image.Image, frame: int) -> Image.Image:
    """The frame in grey or RGB, with square pixels, on white, and turned as its EXIF says."""
    image.seek(frame)
    shown = ImageOps.exif_transpose(image)
    if shown.mode.startswith("I") or shown.mode == "F":
        # A plain conversion would clip 16-bit greys to white.
        deep = shown.convert("F")
        scale = 255 / max(float(deep.getextrema()[1]), 1)  # type: ignore[arg-type]
        shown = deep.point(lambda value: value * scale).convert("L")
    if shown.has_transparency_data:
        shown = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown.convert("RGBA"))
    shown = shown.convert("L" if shown.mode in ("1", "L") else "RGB")
    across, down = map(float, image.info.get("dpi", (1, 1)))
    if down > 0 and 1.2 < across / down < 3:
        # A fax has half as many lines as columns to the inch.
        shown = shown.resize((shown.width, round(shown.height * across / down)))
    return shown


def _start_page(image: Image.Image, frame: int, number: int, queue: OcrQueue) -> PendingPage:
    from veredas_desktop.corpus.ocr.ink import as_gray
    from veredas_desktop.corpus.ocr.recognition import read_picture

    try:
        shown = displayed_frame(image, frame).convert("L")
    except IMAGE_ERRORS:
        return damaged_page(number)
    # Cameras and screenshots claim 72 or 96 whatever they show, so such a picture is taken to be a sheet.
    dpi = float(image.info.get("dpi", (0, 0))[0])
    if not 100 <= dpi <= 1200:
        dpi = min(max(max(shown.size) / _A4_INCHES, 96), 400)
    draft = Draft(number, shown.width * 72 / dpi, shown.height * 72 / dpi, origin=Origin.OCR)
    if (scale := math.sqrt(MAX_OCR_PIXELS / (shown.width * shown.height))) < 1:
        shown = shown.resize(
            (math.ceil(shown.width * scale), math.ceil(shown.height * scale)), reducing_gap=2
        )
        dpi *= scale
    return PendingPage(
        draft, [Scan(queue.submit(partial(read_picture, as_gray(shown), dpi)), reduced=scale < 1)]
    )
