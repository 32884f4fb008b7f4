import re
from types import SimpleNamespace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from veredas_desktop.domain.pages import Box, Page, Word, WordFlag, pack_words
from veredas_desktop.evidence.locator import Locator

pytestmark = pytest.mark.slow

DOCUMENT = SimpleNamespace(path="a.pdf", extraction="e1")


def locate(quote, *texts, page=None):
    pages = [text if isinstance(text, Page) else Page(number, text) for number, text in enumerate(texts, 1)]
    return Locator("d1", DOCUMENT, pages).locate(quote, page)


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("RELATÓRIO  de ensaio", "o relatório de\nensaio final"),
        ("monitoramento do efluente", "monito-\nramento do eﬂuente"),
        ("relatório técnico-fotográfico do PM-01", "relatório técnico-\nfotográfico do PM-\n01"),
        ("relato\u0301rio do poc\u0327o", "relatório do poço"),
        ("<0,005 mg/L", "Chumbo | < 0,005 | mg / L"),
        ("5 μg/L", "Benzeno 5 µg/L"),
        ('o "ponto" - norte', "o “ponto” – norte"),
        ("intempestivamente", "in-\ntempestivamente"),
    ],
)
def test_form_makes_no_difference(quote, text):
    assert locate(quote, text).status == "exact"


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("relatório do poço", "o relatorio do poco seco"),
        ("monitoramento do efluente", "o rnonitoramento do efluemte tratado"),
        ("apresentar o laudo em 30 dias", "deve apresentar, o laudo em 30 dias."),
        ("chumbo total acima do valor", "o chumbo tatal acima do valor máximo"),
    ],
)
def test_slips_in_letters_are_forgiven_and_shown(quote, text):
    citation = locate(quote, text)
    assert (citation.status, citation.quote) == ("approximate", quote)
    assert citation.found_text in text
    assert len(citation.found_text.split()) == len(quote.split())


AROUND = "Conforme o relatório técnico apresentado ao órgão, {} segundo a norma ambiental vigente"


@pytest.mark.parametrize(
    ("quoted", "printed"),
    [
        *(
            ("30 dias", "90 dias"),
            ("0,05 mg/L", "10,05 mg/L"),
            ("1,5", "1, 5"),
            ("105", "10 5"),
            ("1.200", "1,200"),
        ),
        *(
            ("103", "10³"),
            ("5 m3", "5 m³"),
            ("1,2E-05", "1,2E05"),
            ("5 graus", "-5 graus"),
            ("3O dias", "30 dias"),
        ),
        *(
            ("5 mg/L", "5 µg/L"),
            ("5 mg/L", "5 mg/kg"),
            ("5 dias", "5 anos"),
            ("5 miligramas", "5 microgramas"),
        ),
        *(
            ("< 0,5", "> 0,5"),
            ("0,5", "< 0,5"),
            ("≤ 5", "< 5"),
            ("5", "5%"),
            ("valor máximo", "valor mínimo"),
        ),
        *(("atende", "não atende"), ("com licença", "sem licença"), ("nem atende", "sem atende")),
        *(
            ("deferido", "indeferido"),
            ("legal", "ilegal"),
            ("conforme", "desconforme"),
            ("a normal", "anormal"),
        ),
        *(
            ("aprovado", "reprovado"),
            ("regular", "ir-\nregular"),
            ("típico", "atípico"),
            ("exportar", "importar"),
        ),
        *(
            ("sessenta dias", "setenta dias"),
            ("bimestral", "trimestral"),
            ("junho", "julho"),
            ("anexo II", "anexo III"),
        ),
        *(("nitrato", "nitrito"), ("etanol", "metanol"), ("a LO", "a LI"), ("teor de Cd", "teor de Cu")),
        *(
            ("efluente", "afluente"),
            ("ratificado", "retificado"),
            ("emissão", "omissão"),
            ("deferido", "diferido"),
        ),
    ],
)
def test_a_change_of_meaning_is_never_forgiven(quoted, printed):
    assert locate(AROUND.format(quoted), AROUND.format(printed)).status == "not_found"
    assert locate(AROUND.format(printed), AROUND.format(quoted)).status == "not_found"


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("0,05 mg/L de nitrato", "10,05 mg/L de nitrato"),
        ("valor de 10", "valor de 10,5"),
        ("1,2 x 10", "1,2 x 10³"),
        ("tempestivamente apresentada", "intempestivamente apresentada"),
        ("tempestivamente apresentada", "in-\ntempestivamente apresentada"),
        ("", "texto"),
        (" | ", "a | b"),
    ],
)
def test_part_of_a_token_is_not_the_token(quote, text):
    assert locate(quote, text).status == "not_found"


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("atende ao padrão", "não atende ao padrão"),
        ("0,005 mg/L", "< 0,005 mg/L"),
        ("5 mg", "5 mg/L"),
        ("5 °C", "a -5 °C"),
    ],
)
def test_a_quote_cut_from_its_qualifier_says_so(quote, text):
    assert locate(quote, text).warnings == ("qualifier_omitted",)


def test_a_repeated_quote_says_so_and_a_page_can_be_preferred():
    citation = locate("30 dias", "30 dias ou 30 dias", "130 dias", "são 30 dias", page=3)
    assert (citation.occurrences, citation.page, citation.warnings) == (3, 3, ("repeated",))
    assert locate("30 dias", "30 dias", "nada", page=2).page == 1


def test_a_quote_steps_over_running_headers_and_footers_but_not_over_text():
    first = "ÓRGÃO AMBIENTAL\nO laudo será entregue ao\nRua Um, 10\nPág. 1 de 2"
    second = "ÓRGÃO AMBIENTAL\nórgão até o fim.\nRua Um, 10\nPág. 2 de 2"
    assert [span.page for span in locate("entregue ao órgão até", first, second).spans] == [1, 2]
    assert locate("O laudo até o fim", first, second).status == "not_found"


def test_hidden_text_is_flagged_unless_the_words_can_also_be_seen():
    def page(number, flags):
        return Page(
            number, "cumprida", packed_words=pack_words([Word(0, 8, Box(0.1, 0.1, 0.2, 0.12), 55, flags)])
        )

    assert locate("cumprida", page(1, WordFlag.HIDDEN)).warnings == ("hidden_text",)
    seen = locate("cumprida", page(1, WordFlag.HIDDEN), page(2, WordFlag.OCR))
    assert (seen.page, seen.confidence, seen.warnings) == (2, 55, ("low_confidence", "repeated"))


WORDS = st.one_of(
    st.sampled_from(
        ["não", "a", "normal", "poço", "PM-01", "mg/L", "<", "|", "(x)", "10³", "µg", "in-", "monito-", "-5"]
    ),
    st.from_regex(r"[0-9]{1,4}([,./][0-9]{1,3})?", fullmatch=True),
    st.text("abcdeçãÉﬁ.,", min_size=1, max_size=9),
)
PAGES = st.lists(st.tuples(WORDS, st.sampled_from(" \n")), min_size=1, max_size=30).map(
    lambda ws: "".join(map("".join, ws))
)


@st.composite
def spans(draw):
    text = draw(PAGES)
    words = list(re.finditer(r"\S+", text))
    first = draw(st.integers(0, len(words) - 1))
    start, end = words[first].start(), words[draw(st.integers(first, len(words) - 1))].end()
    # Half of a word that is broken over two lines is not a span.
    assume(not text[:start].rstrip().endswith("-") and not text[:end].endswith("-"))
    assume(text[start:end].strip("| \n"))
    return text, start, end


@settings(max_examples=400)
@given(spans())
def test_any_span_of_a_page_is_located_at_itself(span):
    text, start, end = span
    quote = text[start:end]
    citation = locate(quote, text)
    assert citation.status == "exact"
    if citation.occurrences == 1:
        (found,) = citation.spans
        assert start <= found.start < found.end <= end
        assert text[found.start : found.end] == quote.strip("| \n")


@settings(max_examples=400)
@given(spans(), st.data())
def test_no_change_of_a_digit_is_ever_located(span, data):
    text, start, end = span
    digits = [at for at in range(start, end) if text[at] in "0123456789"]
    assume(digits)
    at = data.draw(st.sampled_from(digits))
    edit = data.draw(st.sampled_from([*"0123456789".replace(text[at], ""), text[at] + "7"]))
    changed = text[start:at] + edit + text[at + 1 : end]
    citation = locate(changed, text)
    if citation.located:
        # The changed words may happen to stand elsewhere on the page, digit for digit.
        (found,) = citation.spans
        assert (found.start, found.end) != (start, end)
        assert re.findall(r"[0-9]+", text[found.start : found.end]) == re.findall(r"[0-9]+", changed)


@pytest.mark.parametrize(
    ("quote", "text"),
    [("500 m³/h", "vazão de 1 500 m³/h"), ("90 dias", "em 90 dias úteis"), ("01/2024", "em 10/01/2024")],
)
def test_a_quote_that_cuts_a_number_or_its_unit_is_warned_of(quote, text):
    assert locate(quote, text).warnings == ("qualifier_omitted",)


def test_a_milliwatt_is_no_megawatt():
    assert locate("potência de 30 mW", "potência de 30 MW").status == "not_found"


@pytest.mark.parametrize("scanned", ["Manual de Operacao da ETE", "Manual de Opcração da ETE"])
def test_the_page_asked_for_outranks_a_closer_match_elsewhere(scanned):
    quote = "Manual de Operação da ETE"
    citation = locate(quote, f"O {quote}.", f"Item 8: {scanned}.", page=2)
    assert (citation.page, citation.status, citation.found_text) == (2, "approximate", scanned)
    assert "repeated" in citation.warnings
    assert locate(quote, f"O {quote}.", f"Item 8: {scanned}.").status == "exact"


def test_a_citation_of_struck_text_warns_and_a_live_copy_is_preferred():
    text = "Entregar em ~~uns 180 dias a fio~~ 60 dias.\n~~Fica dispensado o~~\n~~laudo anual.~~\nlaudo anual"
    assert locate("180 dias", text).warnings == ("struck_text",)
    assert locate("Fica dispensado o laudo", text).warnings == ("struck_text",)
    assert locate("60 dias", text).warnings == ()
    assert locate("laudo anual", text).warnings == ("repeated",)
