"""A stale run says which documents made it so."""

import pytest

from tests.corpus.test_bundles import BUNDLE, process
from tests.support.firm import pdf_of
from tests.support.readings import ask, reader
from tests.support.reviews import BY, quick_loading  # noqa: F401
from veredas_desktop.corpus import bundles
from veredas_desktop.corpus.parsers import formats, text
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.findings import Excerpt
from veredas_desktop.domain.pages import Origin, Page

pytestmark = pytest.mark.usefixtures("quick_loading")


def changes(firm, run):
    run = firm.workspace.run(run.id)
    assert run.stale == bool(run.changes)
    return [(change.kind, change.path, change.cited) for change in run.changes]


def test_each_document_that_bears_on_the_run_is_named_and_no_other(firm):
    files = {
        f"A/{name}.txt": f"Prazo de {days} dias." for days, name in enumerate(("muda", "sai", "troca"), 1)
    }
    firm.load(
        files | {"A/ata.txt": "Ata.", "A/nota.txt": "Nota.", "A/cerca.txt": "Cerca.", "B/b.txt": "Prazo."}
    )
    run = firm.ask(terms=("prazo",), sites=("A",))
    firm.workspace.review.add_finding(run.id, [Excerpt("A/cerca.txt", quote="Cerca")], "Cerca", by=BY)
    firm.load({"A/nota.txt": "Outra nota.", "A/alheia.txt": "Nada.", "B/b.txt": "Outro prazo."})
    assert changes(firm, run) == []

    (firm.folder / "A/sai.txt").unlink()
    firm.load({"A/muda.txt": "Nada mais.", "A/ata.txt": "Ata com prazo.", "A/nova.txt": "Novo prazo."})
    firm.load({"A/cerca.txt": "Cerca nova.", "A/ilegível.pdf": b""})
    firm.workspace.corpus.correct(["A/troca.txt"], {"site": "B"})
    assert changes(firm, run) == [
        ("changed", "A/cerca.txt", True),
        ("changed", "A/muda.txt", True),
        ("gone", "A/sai.txt", True),
        ("reassigned", "A/troca.txt", True),
        ("changed", "A/ata.txt", False),
        ("arrived", "A/ilegível.pdf", False),
        ("arrived", "A/nova.txt", False),
    ]


def test_a_copy_matters_only_at_a_site_that_did_not_have_the_file(firm):
    firm.load({"A/a.txt": "Prazo de 5 dias."})
    run = firm.ask()
    firm.load({"A/cópia.txt": "Prazo de 5 dias.", "B/cópia.txt": "Prazo de 5 dias."})
    assert changes(firm, run) == [("arrived", "B/cópia.txt", False)]


def test_a_corrected_type_that_changes_the_selection_makes_it_stale(firm):
    firm.load({"A/x.txt": "Ferro | 5 mg/L"})
    firm.workspace.corpus.correct(["A/x.txt"], {"type": "licence"})
    firm.server.script = reader()
    run = ask(firm, "exceedances", terms=())
    assert (run.coverage.counts["filtered_out"], changes(firm, run)) == (1, [])
    firm.workspace.corpus.correct(["A/x.txt"], {"type": "other"})
    assert changes(firm, run) == [("reassigned", "A/x.txt", False)]


def test_a_newer_parser_that_reads_the_same_text_leaves_a_run_current(firm, monkeypatch):
    firm.load({"A/a.txt": "Prazo de 5 dias.", "A/b.pdf": pdf_of("Prazo de 9 dias."), "A/c.pdf": b""})
    run = firm.ask()
    for name in ("text", "pdf", "unknown"):
        monkeypatch.setitem(formats.VERSIONS, name, 99)
    assert firm.load().changed == 3
    assert changes(firm, run) == []


@pytest.mark.parametrize(
    ("pages", "stale"),
    [
        (["Prazo de 5 dias.", "Anexo revisto.", "Mapa."], False),
        (["Prazo de\n5 dias.", "Anexo.", "Mapa.", "Fotos."], False),
        (["Prazo de 6 dias.", "Anexo.", "Mapa."], True),
        (["Prazo de 5 dias.", "Anexo.", "Mapa com prazo."], True),
    ],
)
def test_only_the_pages_that_were_read_or_would_be_count(firm, pages, stale):
    firm.load({"A/a.pdf": pdf_of("Prazo de 5 dias.", "Anexo.", "Mapa.")})
    near_hits, whole = firm.ask(terms=("prazo",), near=0), firm.ask()
    firm.load({"A/a.pdf": pdf_of(*pages)})
    assert changes(firm, near_hits) == [("changed", "A/a.pdf", True)] * stale
    assert changes(firm, whole) == [("changed", "A/a.pdf", True)]


def test_a_bundle_that_a_newer_parser_splits_is_still_the_same_text(firm, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(bundles, "first_pages", lambda store, whole: [1])
        firm.load({BUNDLE: process()})
    run = firm.ask(terms=("laudo",), near=0)
    monkeypatch.setitem(formats.VERSIONS, "pdf", 99)
    assert firm.load().added == 3
    assert changes(firm, run) == []


@pytest.mark.parametrize(("now_read", "stale"), [("Mapa da gleba.", False), ("Vazão do poço: 9.", True)])
def test_a_ranked_run_minds_only_the_pages_that_it_might_now_read(firm, monkeypatch, now_read, stale):
    firm.load({"A/a.txt": "A vazão do poço é de 12 m³/h.", "A/b.txt": "Mapa da gl eba."})
    run = firm.ask("Qual a vazão do poço?", terms=None, recipe="auto", depth=1, search_words=())
    parse = text.parse_text
    monkeypatch.setitem(formats.VERSIONS, "text", 99)
    monkeypatch.setattr(
        text, "parse_text", lambda data, how: parse(now_read.encode() if b"Mapa" in data else data, how)
    )
    firm.load()
    assert changes(firm, run) == [("changed", "A/b.txt", False)] * stale


@pytest.mark.parametrize(
    ("pages", "stale"),
    [
        (["RESOLVE: prazo de 7 2 dias.", "A N E X O. P R A Z O."], False),
        (["RESOLVE: prazo de 72 dias.", "A N E X O. P R A Z O."], True),
        (["RESOLVE: prazo de 7 2 dias.", "ANEXO. PRAZO."], True),
    ],
)
def test_the_spacing_of_letters_counts_only_where_it_brings_a_page_in(firm, monkeypatch, pages, stale):
    def parsed_as(*texts):
        read = tuple(Page(number, said, Origin.TEXT) for number, said in enumerate(texts, 1))
        monkeypatch.setattr(text, "parse_text", lambda *_: Extraction("text", DocumentStatus.READ, read))
        firm.load({"A/a.txt": "x"})

    parsed_as("R E S O L V E: prazo de 7 2 dias.", "A N E X O. P R A Z O.")
    run = firm.ask(terms=("prazo",), near=0)
    monkeypatch.setitem(formats.VERSIONS, "text", 99)
    parsed_as(*pages)
    assert bool(changes(firm, run)) == stale
