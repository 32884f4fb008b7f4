"""Exports a run, and reads back all that the file holds."""

import functools
import html
import io
import os
import subprocess
import zipfile

import openpyxl
import pymupdf
from PIL import Image, ImageOps

from tests.support.pdfs import encoded
from veredas_desktop.i18n.language import Language


def export(firm, run, name, language="en", **options):
    file = firm.folder.parent / name
    firm.workspace.export(run.id, file, language=Language(language), **options)
    return file


def page_texts(file):
    with pymupdf.open(file) as pdf:
        return [" ".join(page.get_text().split()) for page in pdf]


def printed(file):
    return " ".join(page_texts(file))


def sheets(file):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(file)}


def records(file, title):
    head, *rows = sheets(file)[title]
    return [dict(zip(head, row, strict=True)) for row in rows]


def everything_in(file):
    """Its text, and with it the metadata, bookmarks and every other part that a reader does not see."""
    if file.suffix == ".ics":
        return file.read_bytes().decode().replace("\r\n ", "")
    if file.suffix in (".xlsx", ".docx"):
        with zipfile.ZipFile(file) as package:
            return html.unescape(
                " ".join(package.read(name).decode(errors="ignore") for name in package.namelist())
            )
    with pymupdf.open(file) as pdf:
        objects = [pdf.xref_object(xref) for xref in range(1, pdf.xref_length())]
        return " ".join(
            [printed(file), str(pdf.metadata), str(pdf.get_toc()), pdf.get_xml_metadata(), *objects]
        )


def pictures(file):
    """Each picture as it is stored, with nothing drawn over it."""
    with pymupdf.open(file) as pdf:
        xrefs = dict.fromkeys(image[0] for page in pdf for image in page.get_images())
        return [Image.open(io.BytesIO(pdf.extract_image(xref)["image"])) for xref in xrefs]


def highlighted(file):
    """What a reader sees within each page's highlights."""
    seen = []
    with pymupdf.open(file) as pdf:
        for page in pdf:
            marks = [drawn["rect"] for drawn in page.get_drawings() if 0.1 < drawn["fill_opacity"] < 1]
            if marks:
                area = functools.reduce(pymupdf.Rect.include_rect, marks)
                seen.append(page.get_pixmap(dpi=250, clip=area).pil_image())
    return seen


def ocr(image):
    # In the red channel, a highlight is as good as white.
    plain = ImageOps.expand(image.convert("RGB").getchannel("R").point(lambda v: 255 * (v > 150)), 20, 255)
    command = ["tesseract", "-", "-", "-l", "por", "--psm", "6"]
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    read = subprocess.run(command, input=encoded(plain), env=one_thread, capture_output=True, check=True)
    return " ".join(read.stdout.decode().split())
