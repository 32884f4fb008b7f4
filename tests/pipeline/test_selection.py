"""Scope and filter, and that the coverage accounts for every document."""

import pytest

from tests.support.firm import pdf_of
from veredas_desktop import VeredasError
from veredas_desktop.questions.scope import propose_terms, recognise_sites
from veredas_desktop.text.stems import spellings

pytestmark = pytest.mark.slow


def selected(plan):
    return [entry.path for entry in plan.coverage.selected]


def test_every_document_has_exactly_one_outcome(firm, server):
    firm.load(
        {
            "A/hit.txt": "poço em 10 dias",
            "A/hit copy.txt": "poço em 10 dias",
            "A/miss.txt": "ruído",
            "A/broken.pdf": b"",
            "A/smudged hit.pdf": pdf_of("poço", None),
            "A/smudged miss.pdf": pdf_of("ruído", None),
            "B/hit.txt": "poço em 20 dias",
            "B/broken.pdf": b"",
        }
    )
    run = firm.ask(sites=("A",), terms=("poços",))
    assert {entry.path: entry.outcome for entry in run.coverage.documents} == {
        "A/hit copy.txt": "read",
        "A/hit.txt": "duplicate",
        "A/miss.txt": "filtered_out",
        "A/broken.pdf": "unreadable",
        "A/smudged hit.pdf": "partly_read",
        "A/smudged miss.pdf": "unreadable",
        "B/hit.txt": "out_of_scope",
        "B/broken.pdf": "out_of_scope",
    }
    assert [entry.path for entry in run.coverage.unreadable] == [
        "A/broken.pdf",
        "A/smudged hit.pdf",
        "A/smudged miss.pdf",
    ]
    assert (run.status, len(run.findings)) == ("complete", 1)
    assert "20 dias" not in server.requests[0].text


def test_a_copy_in_scope_is_read_even_if_its_twin_is_not_in_scope(firm):
    firm.load({"A/x.txt": "10 dias", "B/x.txt": "10 dias"})
    assert selected(firm.plan(sites=("b",))) == ["B/x.txt"]


def test_terms_are_alternatives_and_phrases_however_they_are_written(firm):
    firm.load(
        {
            "case.txt": "POÇOS de Monitoramento",
            "hyphen.txt": "o poço de monito-\nramento",
            "pages.txt": "fica no poço de\fmonitoramento norte",
            "apart.txt": "monitoramento de cada poço",
            "other.txt": "duas notificações",
            "part.txt": "renotificação",
        }
    )
    plan = firm.plan(terms=("poco de monitoramento", "Notificação", 'NEAR("a" OR *'))
    assert selected(plan) == ["case.txt", "hyphen.txt", "other.txt", "pages.txt"]
    assert plan.notices[0].params == {"terms": 'NEAR("a" OR *'}


@pytest.mark.parametrize(
    ("one", "many"),
    [
        *(
            ("condicao", "condicoes"),
            ("ambiental", "ambientais"),
            ("barragem", "barragens"),
            ("mes", "meses"),
        ),
        *(
            ("nivel", "niveis"),
            ("fossil", "fosseis"),
            ("valor", "valores"),
            ("lei", "leis"),
            ("raiz", "raizes"),
        ),
        *(("orgao", "orgaos"), ("lencol", "lencois"), ("party", "parties"), ("analysis", "analyses")),
    ],
)
def test_singular_and_plural_find_each_other(one, many):
    assert many in spellings(one)
    assert one in spellings(many)


def test_near_reads_only_the_pages_around_a_hit(firm, server):
    firm.load({"A/a.txt": "um\fdois\fANEXO três\fquatro\fcinco"})
    run = firm.ask(regex=r"^anexo\s+TRÊS", near=1)
    assert list(server.requests[0].lines.values()) == ["dois", "ANEXO três", "quatro"]
    assert (run.status, run.coverage.counts["partly_read"]) == ("complete", 1)
    firm.ask(terms=("dois",), near=0)
    assert list(server.requests[1].lines.values()) == ["dois"]


def test_nothing_found_says_what_was_and_was_not_read(firm):
    firm.load({"A/a.txt": "poço seco", "A/b.txt": "ruído", "A/ata.pdf": b""})
    answer = firm.command("ask", "Algum poço?", "--yes", "--json").json["answer"]
    assert answer == (
        "Nothing was found in what was read. 1 of 3 documents read in full. 1 left out by the filter."
        " 1 document is unreadable, wholly or in part, and could change the answer: A/ata.pdf."
    )


def test_a_filter_that_selects_nothing_is_not_passed_off_as_nothing_found(firm, server):
    firm.load({"A/a.txt": "poço seco"})
    run = firm.ask(terms=("mercúrio",))
    assert (run.answer[0].code, server.requests, run.ceiling.limit.usd) == ("answer.nothing_read", [], 0)


def test_a_blank_document_is_read_without_a_call(firm, server):
    firm.load({"A/blank.pdf": pdf_of("")})
    assert (firm.ask().coverage.counts["read"], server.requests) == (1, [])


def test_a_misspelt_site_is_refused(firm):
    firm.load({"Serra Azul/a.txt": "x"})
    with pytest.raises(VeredasError, match="The nearest are: Serra Azul"):
        firm.plan(sites=("Sera Azul",))


SITES = ["Serra Azul", "Serra Azul II", "03_mineracao_pedra_branca", "Ipê", "Documentos", "2024"]


@pytest.mark.parametrize(
    ("question", "sites"),
    [
        ("O que venceu na SERRA AZUL?", ("Serra Azul",)),
        ("E em Serra Azul II?", ("Serra Azul II",)),
        ("Compare Serra Azul e Serra Azul II", ("Serra Azul", "Serra Azul II")),
        ("Laudos de Pedra Branca e do Ipe", ("03_mineracao_pedra_branca", "Ipê")),
        ("Quais documentos de 2024 falam de serra ou de água azul?", ()),
    ],
)
def test_sites_are_recognised_by_name(question, sites):
    assert recognise_sites(question, SITES) == sites


@pytest.mark.parametrize(
    ("question", "terms"),
    [
        (
            "Quais são os laudos de Serra Azul sobre o pH do PM-01 em 2024?",
            ("laudos", "relatório de ensaio", "pH", "PM-01"),
        ),
        ('Onde consta "água bruta" na LO 412/2021?', ("água bruta", "LO", "412/2021")),
        ("Which conditions mention a condition?", ("conditions", "condicionante")),
        ("O que há em Serra Azul?", ()),
    ],
)
def test_terms_are_proposed_from_the_telling_words(question, terms):
    assert propose_terms(question, ["Serra Azul"]) == terms


@pytest.mark.parametrize(
    ("pattern", "pages"),
    [
        ("^dois$", [2]),
        (r"\Adois", [2]),
        (r"um\z", [1]),
        ("(?-m)^três$", [3]),
        (r"um\s+dois", []),
        ("s$", [2, 3]),
    ],
)
def test_a_pattern_is_matched_against_each_page_by_itself(firm, pattern, pages):
    firm.load({"A/a.txt": "um\fdois\ftrês"})
    plan = firm.plan(regex=pattern, near=0)
    assert [passage.page for chunk in plan.chunks for passage in chunk.passages] == pages
