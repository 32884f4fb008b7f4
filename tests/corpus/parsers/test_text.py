import unicodedata

import pytest

from tests.support.office import lines, only_page, read

SENTENCE = "A concentração de manganês no poço é alta. NÃO há remediação"


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp850", "mac_roman"],
)
def test_usual_encodings(encoding):
    assert lines(SENTENCE.encode(encoding)) == [SENTENCE]


@pytest.mark.parametrize(
    "text", ["5 µg/L", "nº 12", "20 m³ a 25 °C", "“ok” – sim", "Cádmio", "ÁGUA", "§ 2º", "É"]
)
def test_a_few_windows_characters_are_enough(text):
    assert lines(text.encode("cp1252")) == [text]


def test_another_alphabet():
    text = "Результаты анализа воды из скважины получены в лаборатории и переданы заказчику."
    assert lines(text.encode("cp1251")) == [text]


def test_windows_text_appended_to_utf8():
    assert lines("poço raso\n".encode() + "manganês".encode("cp1252")) == ["poço raso", "manganês"]


def test_text_is_composed_and_free_of_control_characters():
    text = unicodedata.normalize("NFD", SENTENCE) + "\r\nsegunda\rterceira\n\x1a" + "\x00" * 50
    assert lines(text) == [SENTENCE, "segunda", "terceira"]


def test_a_logs_colour_codes_are_dropped_whole():
    assert lines("\x1b[32mPM-01\x1b[0m") == ["PM-01"]


def test_form_feeds_end_pages():
    pages = read("um\n\f\fdois\n\f").pages
    assert [(page.number, page.text) for page in pages] == [(1, "um"), (2, ""), (3, "dois")]


def test_characters_lost_earlier_are_pointed_out():
    assert only_page(SENTENCE + ": 5 \ufffdg/L").warnings == ("undecoded_characters",)


def test_a_short_text_with_many_lost_characters_is_still_text():
    assert lines("concentra\ufffd\ufffdo: 5 \ufffdg/L") == ["concentra\ufffd\ufffdo: 5 \ufffdg/L"]
