import os
import subprocess
import sys
import threading

import pytest

from tests.support.pdfs import (
    CONDITIONS,
    PROSE,
    as_lines,
    new_page,
    picture,
    read,
    read_page,
    scanned,
    table,
    write,
)
from veredas_desktop.corpus.layout.shapes import Token
from veredas_desktop.corpus.ocr import rapid, rereading, tesseract
from veredas_desktop.corpus.ocr.result import OcrResult, Outcome
from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.scanning import OcrQueue
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.i18n.language import Language

pytestmark = pytest.mark.slow


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setattr(tesseract, "available", lambda: False)


@pytest.fixture
def no_rapid(monkeypatch):
    monkeypatch.setattr(rapid, "available", lambda: False)


def short_scan():
    return scanned(picture(write(new_page(height=260))))


def test_both_engines_are_installed():
    assert tesseract.available()
    assert rapid.available()


@pytest.mark.usefixtures("no_tesseract")
def test_rapidocr_stands_in_for_tesseract():
    page = read_page(scanned(picture(table(new_page(height=320))).rotate(180)))
    assert page.text.splitlines() == as_lines(CONDITIONS)


@pytest.mark.usefixtures("no_tesseract")
def test_rapidocr_keeps_two_columns_apart():
    source = write(write(new_page(width=800, height=220), at=(20, 60)), PROSE[::-1], at=(420, 60))
    starts = [line.split()[1] for line in read_page(scanned(picture(source))).text.splitlines()]
    assert starts == [line.split()[1] for line in PROSE + PROSE[::-1]]


@pytest.mark.usefixtures("no_tesseract", "no_rapid")
def test_with_no_engine_the_page_is_unread_until_one_is_installed():
    extraction = read(short_scan())
    assert (extraction.status, extraction.provisional) == (DocumentStatus.ILLEGIBLE, True)
    assert "Install Tesseract" in Language().say(extraction.reason)


@pytest.mark.usefixtures("no_tesseract", "no_rapid")
def test_with_no_engine_an_earlier_ocr_layer_serves_meanwhile():
    extraction = read(write(short_scan(), render_mode=3))
    assert (extraction.pages[0].text, extraction.provisional) == ("\n".join(PROSE), True)


@pytest.mark.usefixtures("no_rapid")
def test_a_timeout_is_tried_again_at_the_next_load(monkeypatch):
    monkeypatch.setattr(tesseract, "TIMEOUT_SECONDS", 0.001)
    extraction = read(short_scan())
    assert (extraction.pages[0].warnings, extraction.provisional) == (("ocr_failed",), True)


def test_rapidocr_takes_over_when_tesseract_fails(monkeypatch):
    monkeypatch.setattr(tesseract, "LANGUAGE", "missing")
    monkeypatch.setattr(tesseract, "available", lambda: True)
    assert "prazo de 45 dias" in read_page(short_scan()).text


def test_telemetry_is_off_before_onnx_runtime_loads():
    script = """
import os, sys
from veredas_desktop.corpus.ocr import rapid
assert "onnxruntime" not in sys.modules
def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
rapid.available()
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == "1"


def test_no_more_pictures_are_read_at_once_than_the_load_allows():
    queue, pair, lock = (
        OcrQueue(ParseOptions(ocr_threads=lambda: 2)),
        threading.Barrier(2),
        threading.Semaphore(2),
    )

    def job():
        assert lock.acquire(blocking=False)
        pair.wait(60)
        lock.release()
        return OcrResult(Outcome.BLANK)

    assert all(future.result() for future in [queue.submit(job) for _ in range(8)])
    queue.close()


def settled(monkeypatch, first, second):
    def line(words):
        return [
            Token(text, 100 * place, 0, 100 * place + 80, 20, confidence) for place, text, confidence in words
        ]

    monkeypatch.setattr(rapid, "read_line", lambda gray, strip: line(second))
    [result] = rereading.reread_boxes(None, [line(first)], [(0, 0, 500, 20)])
    return [(token.text, token.confidence) for token in result]


def test_a_number_that_the_engines_dispute_is_never_sure(monkeypatch):
    words = settled(monkeypatch, [(0, "30", 91), (1, "dias", 60)], [(0, "80", 95), (1, "dias", 99)])
    assert words == [("30", 55), ("dias", 99)]


def test_a_word_that_only_one_engine_saw_is_kept(monkeypatch):
    words = settled(monkeypatch, [(1, "atende", 96)], [(0, "não", 60), (1, "atende", 90)])
    assert words == [("não", 60), ("atende", 96)]


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("Mensai", "Mensat", "Mensal"),
        ("efluenle", "efluente", "efluente"),
        ("ETEI", "ETEl", "ETEI"),
        ("Xopotó", "Xopotô", "Xopotó"),
        ("1ote", "l0te", "1ote"),
    ],
)
def test_the_word_list_settles_ordinary_words_only(monkeypatch, first, second, word):
    assert settled(monkeypatch, [(0, first, 80)], [(0, second, 80)])[0][0] == word


def test_a_stray_mark_does_not_pull_a_word_out_of_its_line(monkeypatch):
    mark, word, rest = (
        Token("õ", 60, 0, 75, 20, 60),
        Token("DISPÕE", 0, 2, 100, 22, 96),
        Token("SOBRE", 120, 2, 200, 22, 96),
    )
    monkeypatch.setattr(rapid, "read_line", lambda gray, strip: [word])
    [line] = rereading.reread_boxes(None, [[mark], [word, rest]], [(0, 0, 105, 22)])
    assert {"DISPÕE", "SOBRE"} <= {token.text for token in line}
    assert line[0].text != "SOBRE"
