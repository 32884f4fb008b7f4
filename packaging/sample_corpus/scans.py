"""Turns a typeset PDF into pictures of its pages, as a good scanner or a ruined original would give."""

import io

import numpy as np
import pymupdf
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from sample_corpus.layout import pdf_bytes
from sample_corpus.model import Scan

DPI = 200

# How much ink covers each pixel, from 0 to 1.
Ink = NDArray[np.float64]


def scan(pdf: bytes, quality: Scan, seed: int) -> bytes:
    # Unlike the newer generators, this one's stream is frozen across numpy releases.
    chance = np.random.RandomState(seed)
    scanned = pymupdf.open()
    with pymupdf.open(stream=pdf) as original:
        for page in original.pages():
            picture = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY).pil_image()
            skew = chance.uniform(0.4, 0.9) * chance.choice((-1, 1))
            picture = picture.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
            ink = _ruined(picture, chance) if quality is Scan.ILLEGIBLE else _ink(picture, blur=0.6)
            sheet = scanned.new_page(width=page.rect.width, height=page.rect.height)
            sheet.insert_image(sheet.rect, stream=_photograph(ink, chance))
    return pdf_bytes(scanned, "Digitalização")


def _ruined(picture: Image.Image, chance: np.random.RandomState) -> Ink:
    """Ink that ran on wet paper: the lines of writing remain, and no letter does."""
    ink = _ink(picture, blur=6)
    height, width = ink.shape
    rows = np.clip(np.arange(height)[:, None] + 4 * _mottle(ink, 9, chance), 0, height - 1).astype(int)
    columns = np.clip(np.arange(width) + 14 * _mottle(ink, 7, chance), 0, width - 1).astype(int)
    bled = 2.2 * ink[rows, columns] * (1 + 0.22 * _mottle(ink, 4, chance) + 0.2 * _mottle(ink, 160, chance))
    damp = _mottle(ink, 520, chance) + 0.06 * _mottle(ink, 40, chance)
    tide_mark = np.exp(-(((damp - 0.5) / 0.05) ** 2))
    return np.asarray(np.clip(bled, 0, 0.85) + 0.05 + 0.08 * (damp > 0.5) + 0.07 * tide_mark)


def _photograph(ink: Ink, chance: np.random.RandomState) -> bytes:
    paper = 244 + 1.5 * _mottle(ink, 300, chance) + chance.normal(0, 2.5, ink.shape)
    dust = np.kron(chance.random_sample(np.add(ink.shape, 1) // 2) < 0.00008, np.ones((2, 2)))
    grey = paper * (1 - 0.9 * ink) - 110 * dust[: ink.shape[0], : ink.shape[1]]
    jpeg = io.BytesIO()
    Image.fromarray(np.clip(grey, 0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=55, optimize=True)
    return jpeg.getvalue()


def _ink(picture: Image.Image, blur: float) -> Ink:
    return 1 - np.asarray(picture.filter(ImageFilter.GaussianBlur(blur)), dtype=np.float64) / 255


def _mottle(like: Ink, grain: int, chance: np.random.RandomState) -> Ink:
    """Smooth noise around zero, in patches about `grain` pixels wide."""
    height, width = like.shape
    coarse = chance.normal(size=(height // grain + 2, width // grain + 2)).astype(np.float32)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC), np.float64)
