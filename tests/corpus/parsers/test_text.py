import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.office import lines, only_page, read
from veredas_desktop.text.decoding import decode_text

SENTENCE = "A concentração de manganês no poço é alta. NÃO há remediação"


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"],
)
def test_usual_encodings(encoding):
    assert lines(SENTENCE.encode(encoding)) == [SENTENCE]


@pytest.mark.parametrize(
    "text", ["5 µg/L", "nº 12", "20 m³ a 25 °C", "“ok” – sim", "Cádmio", "ÁGUA", "§ 2º", "É"]
)
def test_a_few_windows_characters_are_enough(text):
    assert lines(text.encode("cp1252")) == [text]


@given(
    st.lists(
        st.sampled_from([*SENTENCE.split(), "µg/L", "≤", "±", "m³", "°C", "§", "1º", "“", "–", ";", "0,5"])
    ),
    st.sampled_from([" ", "\n", ";"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_mixture_of_words_and_signs_is_decoded(words, separator, encoding):
    data = separator.join(words).encode(encoding, "ignore")
    assert decode_text(data) == data.decode(encoding)


def test_text_in_no_known_encoding_is_refused_with_the_remedy():
    extraction = read("É proibido".encode("cp850"))
    assert (extraction.status, extraction.reason.code) == ("unsupported", "reason.unknown_encoding")


def test_a_character_cut_by_the_end_of_the_sample_does_not_hide_a_web_page():
    assert read(("\ufeff<p>a" + "ç" * 70_000).encode()).format == "html"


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
