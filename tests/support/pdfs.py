"""Builds PDFs and scans for tests, and looks into what was read from them."""

import io
from itertools import pairwise

import pymupdf
from PIL import Image

from veredas_desktop.corpus.page_images import render_page
from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.pdf import parse_pdf

PROSE = (
    "A empresa deverá manter a bacia de contenção limpa e coberta.",
    "O técnico responsável assinou o registro da vistoria anual.",
    "Nenhum vazamento foi observado junto aos tanques de diesel.",
    "As amostras seguiram para análise dentro do prazo de 45 dias.",
)
CONDITIONS = (
    ("Item", "Condicionante", "Prazo"),
    ("01", "Instalar medidor de vazão na saída da lagoa e enviar as leituras ao órgão ambiental.", "90 dias"),
    ("02", "Cercar a nascente.", "Antes do início das obras de drenagem"),
    ("03", "Apresentar o inventário de resíduos.", "Anualmente"),
)
COLUMNS = (50, 100, 400, 540)


def new_page(document=None, **size):
    document = pymupdf.open() if document is None else document
    return document.new_page(**size)


def write(page, lines=PROSE, at=(60, 120), **style):
    page.insert_text(at, "\n".join(lines), lineheight=1.6, **{"fontsize": 12, **style})
    return page


def table(page, rows=CONDITIONS, top=100, columns=COLUMNS, height=44, borders=True):
    """Writes column by column, so that only the rules can tell which cells make a row."""
    for column, (left, right) in enumerate(pairwise(columns)):
        for index, row in enumerate(rows):
            cell = pymupdf.Rect(left, top + index * height, right, top + (index + 1) * height)
            if borders:
                page.draw_rect(cell, width=0.7)
            assert page.insert_textbox(cell + pymupdf.Rect(5, 5, -5, 0), row[column], fontsize=11) >= 0
    return page


def as_lines(rows):
    return [" | ".join(row).strip(" ") for row in rows]


def picture(page, dpi=200, clip=None):
    return page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY, clip=clip).pil_image()


def encoded(image, file_format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return buffer.getvalue()


def scanned(image, document=None, dpi=200):
    page = new_page(document, width=image.width * 72 / dpi, height=image.height * 72 / dpi)
    page.insert_image(page.rect, stream=encoded(image))
    return page


def read(page, **options):
    """The extraction of the whole document that `page` belongs to."""
    return parse_pdf(page.parent.tobytes(), ParseOptions(**options))


def read_page(page):
    return read(page).pages[page.number]


def word(page, text):
    return next(word for word in page.words() if page.text[word.start : word.end] == text)


def flagged(page, flag):
    return " ".join(page.text[word.start : word.end] for word in page.words() if word.flags & flag)


def ink_outside_boxes(data, file_format, page):
    """The share of the drawn page's dark pixels that no word's box covers."""
    drawn = render_page(data, file_format, page.number, 900)
    image = Image.frombytes("RGB", (drawn.width, drawn.height), drawn.rgb).convert("L")
    before = sum(image.histogram()[:160])
    for _, _, (x0, y0, x1, y1), _, _ in page.words():
        assert (x1 - x0) * (y1 - y0) < 0.02
        corners = x0 * drawn.width - 2, y0 * drawn.height - 2, x1 * drawn.width + 2, y1 * drawn.height + 2
        image.paste(255, tuple(map(round, corners)))
    return sum(image.histogram()[:160]) / before
