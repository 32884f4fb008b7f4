"""Runs a page through MuPDF for its text, rules and pictures in painting order, and draws parts of it."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from veredas_desktop.corpus.layout.shapes import Affine, Rect, area, intersection
from veredas_desktop.corpus.parsers.pdf.opening import warned_of_loss

if TYPE_CHECKING:
    from PIL import Image

PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED | mupdf.FZ_STEXT_CLIPPED
_TEXT, _IMAGE, _VECTOR = mupdf.FZ_STEXT_BLOCK_TEXT, mupdf.FZ_STEXT_BLOCK_IMAGE, mupdf.FZ_STEXT_BLOCK_VECTOR
# In points.
THICKEST_BAR = 3.5
_FLAGS = (
    pymupdf.TEXT_CLIP
    | pymupdf.TEXT_COLLECT_VECTORS
    | pymupdf.TEXT_PRESERVE_IMAGES
    | pymupdf.TEXT_PRESERVE_LIGATURES
)
# The clockwise turn that makes text of each direction run from left to right.
_TURNS = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}
# No letter survives in a coarser picture, unless it is a poster.
_COARSEST_DPI, _POSTER_PIXELS = 45, 1_000


@dataclass(eq=False, slots=True)
class Glyph:
    """`inferred` is a space that MuPDF put in a gap, where the file has none."""

    text: str
    box: Rect
    x0: float
    x1: float
    baseline: float
    size: float
    inferred: bool
    span: dict[str, Any]


class Picture(NamedTuple):
    """`order` is its place in the order of painting, and `image` is MuPDF's."""

    order: float
    rect: Rect
    dpi: float
    is_detailed: bool
    opaque: bool
    image: Any

    @property
    def address(self) -> int:
        return int(self.image.m_internal_value())

    def digest(self) -> tuple[bytes, ...]:
        """Equal for equal pictures."""
        images = filter(lambda image: image.m_internal, (self.image, self.image.mask()))
        return tuple(map(_digest, images))


def _digest(image: Any) -> bytes:
    stream = mupdf.ll_fz_compressed_image_buffer(image.m_internal)
    if not stream:
        return bytes(mupdf.fz_md5_pixmap2(mupdf.fz_get_unscaled_pixmap_from_image(image)))
    return hashlib.sha256(mupdf.ll_fz_buffer_storage_memoryview(stream.buffer, False)).digest()


@dataclass
class Content:
    """Coordinates are in points, on the page turned so that most of its text is upright."""

    page: pymupdf.Page
    turn: int
    matrix: pymupdf.Matrix
    rect: Rect
    text: pymupdf.TextPage
    # PyMuPDF's "dict" blocks, and its "words".
    text_blocks: list[dict[str, Any]] = field(default_factory=list)
    vectors: list[dict[str, Any]] = field(default_factory=list)
    # Thin shapes, nearly all of them rules. A table has thousands, so they are kept apart from `vectors`.
    bars: list[dict[str, Any]] = field(default_factory=list)
    words: list[tuple[float, float, float, float, str, int, int, int]] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # MuPDF met an error and went on, so something may be missing.
    incomplete: bool = False

    def glyphs(self, line: dict[str, Any]) -> list[Glyph]:
        """The characters of one of the lines in `text_blocks`. The first call on a page is slow."""
        return [
            Glyph(char["c"], box, box[0], box[2], char["origin"][1], span["size"], char["synthetic"], span)
            for span, raw in zip(line["spans"], self._raw_lines[id(line)]["spans"], strict=True)
            for char in raw["chars"]
            for box in (char["bbox"],)
        ]

    @cached_property
    def _raw_lines(self) -> dict[int, dict[str, Any]]:
        raw = (line for block in self.text.extractRAWDICT()["blocks"] for line in block.get("lines", ()))
        return dict(
            zip((id(line) for block in self.text_blocks for line in block["lines"]), raw, strict=True)
        )

    @cached_property
    def to_page(self) -> Affine:
        width, height = self.displayed
        scale = Affine(a=1 / width, d=1 / height)
        return Affine(*~self.matrix).then(scale) if self.turn else scale

    @property
    def displayed(self) -> tuple[float, float]:
        """The page's width and height before it is turned."""
        width, height = self.rect[2:]
        return (height, width) if self.turn % 180 else (width, height)


def page_content(page: pymupdf.Page) -> Content:
    content = _run(page, 0)
    if all(line["dir"][0] > 0.999 for block in content.text_blocks for line in block["lines"]):
        return content
    lengths: Counter[int] = Counter()
    for block in content.text_blocks:
        for line in block["lines"]:
            x, y = line["dir"]
            lengths[_TURNS.get((round(x), round(y)), 0)] += sum(len(span["text"]) for span in line["spans"])
    turn = max(lengths, key=lengths.__getitem__, default=0)
    return _run(page, turn) if turn else content


def _run(page: pymupdf.Page, turn: int) -> Content:
    # Page.get_textpage would undo /Rotate, and boxes belong on the page as displayed.
    matrix = pymupdf.Matrix(turn)
    turned = page.rect * matrix
    matrix *= pymupdf.Matrix(1, 0, 0, 1, -turned.x0, -turned.y0)
    rect = (0, 0, turned.width, turned.height)
    sheet = mupdf.FzStextPage(mupdf.FzRect(*rect))
    text = pymupdf.TextPage(sheet)
    content = Content(page, turn, matrix, rect, text)
    device = mupdf.fz_new_stext_device(sheet, mupdf.FzStextOptions(_FLAGS))
    cookie = mupdf.FzCookie()
    pymupdf.TOOLS.mupdf_warnings(reset=True)
    mupdf.fz_run_page(page.this, device, mupdf.FzMatrix(*matrix), cookie)
    mupdf.fz_close_device(device)
    content.incomplete = cookie.m_internal.errors > 0 or warned_of_loss(page)
    _take_pictures(sheet, content)
    content.words = text.extractWORDS()
    for block in text.extractDICT()["blocks"]:
        if block["type"] == _VECTOR:
            x0, y0, x1, y1 = block["bbox"]
            is_bar = y1 - y0 <= THICKEST_BAR or (x1 - x0 <= THICKEST_BAR and block["isrect"])
            (content.bars if is_bar else content.vectors).append(block)
        elif block["type"] == _TEXT:
            content.text_blocks.append(block)
    return content


def _take_pictures(sheet: Any, content: Content) -> None:
    block, order = sheet.m_internal.first_block, 0
    before: list[Any] = []
    while block:
        if block.type == _IMAGE:
            # `extractDICT` numbers the blocks that touch the page, and a picture falls between two of them.
            order += sum(area(intersection(_rect(other.bbox), content.rect)) > 0 for other in before)
            before.clear()
            _take_picture(block, order - 0.5, content)
        else:
            before.append(block)
        block = block.next


def _rect(box: Any) -> Rect:
    return box.x0, box.y0, box.x1, box.y1


def _take_picture(block: Any, order: float, content: Content) -> None:
    """Notes the picture and moves it off the page, or `extractDICT` would encode it as a PNG."""
    box = block.bbox
    whole = _rect(box)
    box.x0 = box.x1 = -1
    if area(rect := intersection(whole, content.rect)):
        image = mupdf.FzStextBlock(block).i_image()
        facts = image.m_internal
        opaque = not (facts.mask or facts.imagemask or facts.use_colorkey)
        dpi = 72 * (facts.w * facts.h / area(whole)) ** 0.5
        is_detailed = dpi >= _COARSEST_DPI or max(facts.w, facts.h) >= _POSTER_PIXELS
        content.pictures.append(Picture(order, rect, dpi, is_detailed, opaque, image))


class Drawing(NamedTuple):
    """`to_pixels` starts from the content's points, and `to_page` from fractions of the image."""

    image: "Image.Image"
    to_pixels: Affine
    to_page: Affine

    def box(self, rect: Rect) -> tuple[int, int, int, int]:
        """The pixels that `rect` touches, kept inside the image."""
        x0, y0, x1, y1 = self.to_pixels.rect(*rect)
        width, height = self.image.size
        left, top = min(max(int(x0), 0), width - 1), min(max(int(y0), 0), height - 1)
        return left, top, min(max(math.ceil(x1), left + 1), width), min(max(math.ceil(y1), top + 1), height)


def draw(content: Content, rect: Rect, dpi: float) -> Drawing:
    """Draws part of the page in grey, to check what is visible or to give it to OCR."""
    from PIL import Image

    scale = dpi / 72
    pixmap = content.page.get_pixmap(
        matrix=content.matrix * pymupdf.Matrix(scale, scale),
        clip=pymupdf.Rect(rect) * ~content.matrix,
        colorspace=pymupdf.csGRAY,
    )
    image = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples_mv)
    to_points = Affine(pixmap.width / scale, 0, 0, pixmap.height / scale, pixmap.x / scale, pixmap.y / scale)
    return Drawing(image, Affine(scale, 0, 0, scale, -pixmap.x, -pixmap.y), to_points.then(content.to_page))
