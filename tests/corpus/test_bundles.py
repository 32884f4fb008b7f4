"""A merged SEI process is its documents, and their evidence is still the file as it arrived."""

import pymupdf
import pytest

from tests.support.custody import members_of, places_with, sha256, zip_of
from tests.support.firm import pdf_of
from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.signing import PREPARER, confirm_all, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.corpus.parsers.pdf.sei import marked
from veredas_desktop.corpus.parsers.pdf.structure import Bookmark
from veredas_desktop.domain.pages import Page

pytestmark = pytest.mark.slow

BUNDLE = "Sul/licença e anexos.pdf"
LICENCE, DISPATCH, LETTER = (
    "Licença de Operação 7 (20250113)",
    "Despacho DILIC 5550002",
    "Ofício 9/2026 (5550003)",
)
PAGES = (
    (LICENCE, "Emitida em 10/03/2025.\nEnviar o laudo em 30 dias."),
    (LICENCE, "Lacrar o hidrômetro em 60 dias."),
    (DISPATCH, "Encaminhe-se para análise."),
    (LETTER, "Em resposta à carta de 02/01/2026, conceda-se mais 90 dias."),
    (LETTER, "Documento assinado eletronicamente por Pessoa de Teste,\nAnalista, em 05/02/2026, às 10:00."),
)


def process(pages=PAGES, footers=True, outline=()):
    with pymupdf.open(stream=pdf_of(*(text for _, text in pages))) as pdf:
        for page, (label, text) in zip(pdf, pages, strict=True):
            if footers and text:
                footer = f"{label}         SEI 1370.01.0012345/2025-11 / pg. {page.number + 1}"
                page.insert_text((150, 825), footer, fontsize=8)
        pdf.set_toc([list(entry) for entry in outline])
        return pdf.tobytes()


def listed(firm):
    return {d.path.removeprefix(BUNDLE).lstrip("/"): d.pages for d in firm.workspace.documents()}


def test_each_document_has_its_own_type_date_and_pages(firm):
    firm.load({BUNDLE: process()})
    shown = {
        d["path"].removeprefix(BUNDLE): (d["site"], d["type"], d["date"], d["pages"], d["sei"])
        for d in firm.command("docs", "--json").json
    }
    assert shown == {
        "": ("Sul", "other", None, 0, None),
        f"/{LICENCE}": ("Sul", "licence", "2025-03-10", 2, "20250113"),
        "/Despacho DILIC (5550002)": ("Sul", "other", None, 1, "5550002"),
        "/Ofício 9-2026 (5550003)": ("Sul", "notice", "2026-02-05", 2, "5550003"),
    }
    assert [(hit.path, hit.page) for hit in firm.workspace.search("lacrar")] == [(f"{BUNDLE}/{LICENCE}", 2)]
    assert firm.load().unchanged == 4
    # A program written for the unsplit file still reaches its pages.
    assert len(firm.workspace.pages(BUNDLE)) == 5
    assert firm.workspace.locate(BUNDLE, "mais 90 dias").page == 4


def test_a_run_reads_each_page_once_and_its_dossier_carries_the_bundle(firm, tmp_path):
    firm.load({BUNDLE: (data := process()), "Sul/cópia.pdf": data})
    run = firm.ask()
    places = sorted((c.sei, c.page, c.bundle_page) for finding in run.findings for c in finding.citations)
    assert places == [("20250113", 1, 1), ("20250113", 2, 2), ("5550003", 1, 4)]
    assert "page 1 · SEI 5550003 · p. 4 of the bundle" in firm.command("show", run.id).out
    firm.workspace.export(run.id, dossier := tmp_path / "run.zip")
    assert [name for name in members_of(dossier) if "originals" in name] == [f"originals/{sha256(data)}.pdf"]
    letter = next(c for finding in run.findings for c in finding.citations if c.bundle_page == 4)
    with Workspace(tmp_path / "other") as other:
        other.import_dossier(dossier)
        assert other.verify().problems == ()
        whole = firm.workspace.corpus.with_its_pages(BUNDLE).extraction
        assert other.corpus.draw_page(letter.extraction, 1, 300) == firm.workspace.corpus.draw_page(
            whole, 4, 300
        )


def test_splitting_and_joining_by_hand_outlives_a_reload_and_spares_signed_runs(firm):
    firm.load({BUNDLE: process(footers=False, outline=[(1, "Introdução", 1), (1, "Capítulo 2", 3)])})
    assert listed(firm) == {"": 5}
    firm.workspace.corpus.correct([BUNDLE], {"site": "Norte"})
    confirm_all(firm.workspace, run := firm.ask())
    sign(firm.workspace, run.id, PREPARER)
    assert len(firm.command("split", BUNDLE, 3, "--json").json) == 3
    firm.workspace.corpus.split(f"{BUNDLE}/p. 3", [2])
    firm.workspace.ingest(firm.folder, recheck=True)
    assert listed(firm) == {"": 0, "p. 1": 2, "p. 3": 1, "p. 4": 2}
    assert {d.site for d in firm.workspace.documents()} == {"Norte"}
    again = firm.workspace.run(run.id)
    assert (again.stale, len(again.signatures), firm.workspace.verify().problems) == (True, 1, ())
    assert [f.citations for f in again.findings] == [f.citations for f in run.findings]
    firm.command("join", f"{BUNDLE}/p. 3")
    assert listed(firm) == {"": 0, "p. 1": 3, "p. 4": 2}
    firm.workspace.corpus.correct([BUNDLE], {"site": "Leste"})
    assert {d.site for d in firm.workspace.documents()} == {"Leste"}
    firm.workspace.corpus.join(BUNDLE)
    assert listed(firm) == {"": 5}


def test_a_page_keeps_its_own_sei_number_when_parts_are_joined(firm):
    firm.load({BUNDLE: process(), "Sul/a.txt": "texto"})
    automatic = listed(firm)
    firm.workspace.corpus.join(f"{BUNDLE}/Despacho DILIC (5550002)")
    assert firm.workspace.locate(f"{BUNDLE}/{LICENCE}", "Encaminhe-se").sei == "5550002"
    firm.workspace.corpus.split(f"{BUNDLE}/{LICENCE}", [2])
    assert listed(firm)["p. 2 (20250113)"] == 2
    for action, arguments, words in (
        ("split", (BUNDLE, [6]), "has 5 pages"),
        ("split", (BUNDLE, [1]), "cannot begin on page 1"),
        ("split", ("Sul/a.txt", [2]), "not a PDF"),
        ("join", (f"{BUNDLE}/{LICENCE}",), "none to join"),
    ):
        with pytest.raises(VeredasError, match=words):
            getattr(firm.workspace.corpus, action)(*arguments)
    firm.workspace.corpus.split(BUNDLE, [])
    assert listed(firm) == automatic


def test_erasing_a_part_takes_the_whole_file(firm):
    firm.load({BUNDLE: process(), "Sul/a.txt": "texto"})
    firm.workspace.corpus.join(f"{BUNDLE}/Despacho DILIC (5550002)")
    plan = firm.workspace.custody.plan_erasure(document=f"{BUNDLE}/{LICENCE}")
    assert BUNDLE in plan.implied
    firm.workspace.custody.erase(plan, by=PREPARER)
    assert [places_with(firm.workspace.folder, word) for word in ("lacrar", "DILIC")] == [[], []]
    assert (firm.load().erased, firm.workspace.verify().problems) == (1, ())


def test_an_illegible_page_is_its_own_document_s_gap_and_can_be_typed(firm):
    outline = [(1, LICENCE, 1), (1, LETTER, 2)]
    firm.load({BUNDLE: process([PAGES[0], PAGES[3], (LETTER, None)], footers=False, outline=outline)})
    letter = f"{BUNDLE}/Ofício 9-2026 (5550003)"
    assert {d.path: d.unread_pages for d in firm.workspace.documents() if d.reason} == {letter: (2,)}
    firm.workspace.corpus.transcribe(letter, 2, "Ciente do prazo.", by=PREPARER)
    assert firm.workspace.locate(letter, "Ciente").bundle_page == 3
    assert list(listed(firm).values()) == [0, 1, 2]


def test_a_member_of_a_process_s_zip_has_its_number_type_and_no_false_date(firm):
    firm.load({"Sul/SEI_1370.zip": zip_of({"[02]-20250113_Oficio_9.html": "<p>Prazo de 30 dias.</p>"})})
    member = firm.workspace.documents()[1]
    assert (member.type, member.date) == ("notice", None)
    assert firm.workspace.locate(member.id, "30 dias").sei == "20250113"


def footer(sei, number="02001.000123/2025-11"):
    return f"Texto.\nAnexo ({sei}) SEI {number} / pg. 1\n"


A, B, C = "1000001", "1000002", "1000003"


@pytest.mark.parametrize(
    ("texts", "outline", "numbers"),
    [
        ([footer(A), footer(A)], [], [None, None]),
        ([footer(A), footer("1000007"), footer(A), footer(B)], [], [A, A, A, B]),
        ([footer(A), "", footer(A), "", footer(B)], [], [A, A, A, "", B]),
        ([footer(A), "", footer(B)], [(1, f"Anexo ({A})", 1), (1, f"Anexo ({B})", 2)], [A, B, B]),
        (["", "", ""], [(1, "Processo", 1), (2, f"Anexo ({A})", 1), (2, f"Nota {B}", 3)], [A, A, B]),
        (["", ""], [(1, "Amostra 2025001", 1), (1, "Amostra 2025002", 2)], [None, None]),
        ([f"Conforme o Ofício ({A}) SEI 02001.1/2025-11.", f"Ver o Ofício ({B})."], [], [None, None]),
        (
            [footer(A), footer(B) + footer(C, "9.9/2020-1"), footer(C, "9.9/2020-1") + footer(B)],
            [],
            [A, B, B],
        ),
        ([footer(A, "SEI-070002/000123/2025"), footer(B, "SEI-070002/000123/2025")], [], [A, B]),
        ([footer(A, "202500017001234"), footer(B, "202500017001234")], [], [A, B]),
        (
            [f"Carta | ({A}) | SEI 16201.000556/2022.93 / pg. 1", footer(B, "16201.000556/2022.93")],
            [],
            [A, B],
        ),
    ],
)
def test_footers_and_bookmarks_say_which_document_a_page_is_of(texts, outline, numbers):
    pages = marked(
        [Page(n, text) for n, text in enumerate(texts, 1)], [Bookmark(*entry) for entry in outline]
    )
    assert [page.in_bundle and page.in_bundle.sei for page in pages] == numbers
