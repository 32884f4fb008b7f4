"""Runs RapidOCR, from the models in its wheel."""

import importlib.util
import os
import re
import threading
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from veredas_desktop.corpus.layout.shapes import Fragment, Rect, Token, clean
from veredas_desktop.corpus.ocr.ink import Gray, scaled
from veredas_desktop.corpus.ocr.result import EngineFailure
from veredas_desktop.domain.pages import WordFlag

# The detector's cost grows with the pixels, and it finds letters of this height well.
_DETECTED_LETTER_HEIGHT = 9
_MAX_DETECTED_PIXELS = 4_000_000
# The detector's boxes take in the tails of the lines above and below.
_TIGHTNESS = 0.85
# The recogniser knows Chinese too, and sees it in signatures and stamps.
_FOREIGN = re.compile(r"[\u2e80-\uffff]")
# Likewise it writes full-width signs, and takes a speck for a Polish or Baltic accent.
_PLAIN_FORMS = {
    code: unicodedata.normalize("NFKD", chr(code))[0]
    for code in (*range(0x100, 0x180), *range(0xFF01, 0xFF5F))
} | {ord("μ"): "µ", ord("ł"): "l"}

_loading = threading.Lock()


class Strip(NamedTuple):
    """A stretch of one line. Its middle passes through (x0, y) and falls by `slope` to the right."""

    x0: float
    x1: float
    y: float
    height: float
    slope: float = 0

    @classmethod
    def over(cls, rect: Rect) -> "Strip":
        return cls(rect[0], rect[2], (rect[1] + rect[3]) / 2, rect[3] - rect[1])

    def middle(self, x: float) -> float:
        return self.y + self.slope * (x - self.x0)

    def holds(self, token: Token) -> bool:
        if min(self.x1, token.x1) - max(self.x0, token.x0) < 0.5 * min(
            self.x1 - self.x0, token.x1 - token.x0
        ):
            return False
        return abs((token.y0 + token.y1) / 2 - self.middle((token.x0 + token.x1) / 2)) < 0.45 * self.height


def available() -> bool:
    with _loading:
        return _models() is not None


@cache
def _models() -> tuple[Any, Any] | None:
    """The detector and the recogniser. Their paths are given, so that RapidOCR never downloads any."""
    spec = importlib.util.find_spec("rapidocr")
    folder = Path(spec.origin).with_name("models") if spec and spec.origin else None
    paths = [next(folder.glob(f"*_{task}_*.onnx"), None) if folder else None for task in ("det", "rec")]
    if None in paths:
        return None
    # ONNX Runtime reports to its maker unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        importlib.import_module("onnxruntime").disable_telemetry_events()
        from rapidocr import RapidOCR
    except ImportError:
        return None
    engine: Any = RapidOCR(
        params={
            "Global.log_level": "critical",
            "Det.model_path": str(paths[0]),
            "Det.limit_side_len": 32,
            "Rec.model_path": str(paths[1]),
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
    # Calling the engine itself would change its settings, which threads share.
    return engine._load_det_model(), engine._load_rec_model()


def _loaded() -> tuple[Any, Any]:
    with _loading:
        if models := _models():
            return models
    raise EngineFailure


def find_lines(gray: Gray, letter_height: float) -> list[Strip]:
    """Each stretch of writing, from the top down."""
    scale = min(_DETECTED_LETTER_HEIGHT / letter_height, (_MAX_DETECTED_PIXELS / gray.size) ** 0.5)
    small = scaled(gray, scale)
    # The model takes multiples of 32, and would stretch anything else.
    small = np.pad(small, [(0, -side % 32) for side in small.shape], constant_values=255)
    detector = _loaded()[0]
    try:
        corners = detector(cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)).boxes
    except Exception as error:
        raise EngineFailure from error
    strips = []
    # The corners go clockwise from the top left. Lines curve near a binding, so each has its own slope.
    for a, b, c, d in [] if corners is None else corners / scale:
        (x0, y0), (x1, y1) = ((a + d) / 2).tolist(), ((b + c) / 2).tolist()
        if abs(y1 - y0) < 0.5 * (x1 - x0):
            strips.append(
                Strip(x0, x1, y0, _TIGHTNESS * float(d[1] - a[1] + c[1] - b[1]) / 2, (y1 - y0) / (x1 - x0))
            )
    return strips


def read_line(gray: Gray, strip: Strip) -> Fragment:
    recogniser = _loaded()[1]
    from rapidocr.ch_ppocr_rec import TextRecInput

    size = round(strip.x1 - strip.x0), round(strip.height)
    if min(size) < 4:
        return []
    source = np.array([[1, 0, strip.x0], [strip.slope, 1, strip.y - strip.height / 2]])
    pixels = cv2.warpAffine(
        gray, source, size, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, borderValue=255
    )
    try:
        result = recogniser(TextRecInput(cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR), return_word_box=True))
    except Exception as error:
        raise EngineFailure from error
    text, detail = result.txts[0].translate(_PLAIN_FORMS), result.word_results[0]
    # The model's output column for each character but the spaces.
    columns = [column for word in detail.word_cols for column in word]
    tokens, done = [], 0
    for word in re.finditer(r"\S+", text):
        own, done = columns[done : done + len(word[0])], done + len(word[0])
        x0, x1 = (
            strip.x0 + size[0] * column / detail.line_txt_len for column in (own[0] - 0.7, own[-1] + 1.7)
        )
        y, reach = strip.middle((x0 + x1) / 2), 0.42 * strip.height
        confidence = round(100 * min(detail.confs[word.start() : word.end()]))
        if letters := clean(_FOREIGN.sub("", word[0])):
            tokens.append(Token(letters, x0, y - reach, x1, y + reach, confidence, WordFlag.OCR))
    return tokens
