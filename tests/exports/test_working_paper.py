"""The working paper says all that a stranger needs, and no more than is true of the run."""

import shlex
from datetime import date

import pymupdf
import pytest

from tests.support.firm import conditions, pdf_of
from tests.support.papers import everything_in, export, page_texts, printed, sheets
from tests.support.programmer import Programmer, citing, finish
from tests.support.readings import ask, reader
from tests.support.signing import sign
from veredas_desktop.domain.findings import Excerpt
from veredas_desktop.domain.stages import FieldSpec
from veredas_desktop.exports.account import command
from veredas_desktop.i18n.language import catalogue

pytestmark = pytest.mark.slow

FILES = {
    "Mina/licença.txt": conditions(3),
    "Mina/ata.txt": "Reunião sem prazos.",
    "Mina/estragado.pdf": b"%PDF-1.7 and no more",
    "Porto/outra.txt": conditions(1, start=40),
}


@pytest.fixture
def run(firm):
    firm.use_model(input_price=1.125)
    firm.load(FILES)
    return firm.ask(
        "Quais prazos valem (≤ 5 µg/L)?", ("condicionante",), sites=("Mina",), as_of=date(2026, 9, 30)
    )


def confirm_all(firm, run):
    for finding in firm.workspace.run(run.id).findings:
        if not finding.decision:
            firm.workspace.decide(run.id, finding.id, "confirm", by="Ana")


def test_it_states_the_question_scope_method_coverage_cost_and_hashes(firm, run):
    firm.use_model(input_price=9)
    text = printed(export(firm, run, "paper.pdf"))
    for expected in (
        "Quais prazos valem (≤ 5 µg/L)?",
        "Scope Mina",
        "Reference date 30/09/2026",
        "Terms condicionante",
        "Reads scripted 1.125 2.00",
        f"Spent US$ {run.spend.usd:.2f}",
        "Mina/estragado.pdf Unreadable",
        "Total 4",
        "No sample was drawn",
        firm.workspace._store.journal.head(run.id).hash,
        *(entry.sha256 for entry in run.coverage.documents if entry.site == "Mina"),
        *(f"“{finding.citations[0].quote}”" for finding in run.findings),
    ):
        assert expected in text
    assert "Porto" not in text


def test_it_is_a_draft_on_every_page_until_signed_and_again_after_an_addendum(firm, run):
    def stamped():
        return {"DRAFT" in page for page in page_texts(export(firm, run, "paper.pdf"))}

    confirm_all(firm, run)
    assert stamped() == {True}
    sign(firm.workspace, run.id, "Ana", "O PDF estragado foi pedido de novo.")
    assert stamped() == {False}
    assert "No reviewer has signed yet" in printed(export(firm, run, "paper.pdf"))
    firm.workspace.decide(run.id, run.findings[0].id, "reject", by="Ana", reason="Foi revogada")
    assert stamped() == {True}
    assert "Foi revogada; before: Confirmed by Ana) Not signed" in printed(export(firm, run, "paper.pdf"))
    sign(firm.workspace, run.id, "Bruno", "De acordo com a ressalva.")
    assert stamped() == {False}
    first_page = page_texts(export(firm, run, "paper.pdf"))[0]
    for signature in firm.workspace.run(run.id).signatures:
        checked = "Checked 0 of 3 findings " * (signature.role == "reviewer")
        assert (
            f"Key fingerprint {signature.fingerprint} {checked}Reservation: {signature.reservation}"
            in first_page
        )


def test_an_altered_run_is_not_presented_as_signed(firm, run):
    confirm_all(firm, run)
    sign(firm.workspace, run.id, "Ana", "Um ilegível.")
    cited = next(entry for entry in run.coverage.documents if entry.path == "Mina/licença.txt")
    firm.workspace._store.originals.path(cited.sha256).write_text("outra coisa")
    pages = page_texts(export(firm, run, "paper.pdf"))
    assert all("DOES NOT VERIFY" in page for page in pages)
    assert "Signed by the preparer" not in pages[0]
    assert sheets(export(firm, run, "book.xlsx"))["Summary"][1][1].startswith("DOES NOT VERIFY")


def test_it_shows_what_the_review_did(firm, run):
    workspace, (first, second, _) = firm.workspace, run.findings
    workspace.review.correct_finding(
        run.id, first.id, by="Ana", fields={"value": "21 dias"}, reason="Retificação"
    )
    workspace.decide(run.id, second.id, "reject", by="Ana", reason="É de outra licença")
    workspace.review.note(run.id, first.id, "Conferido no original", by="Bruno")
    workspace.review.draw_sample(run.id, by="Ana", seed="semente-7")
    ata = Excerpt(doc="Mina/ata.txt", page=1, quote="Reunião sem prazos")
    workspace.review.add_finding(run.id, [ata], "A ata trata do assunto", by="Bruno")
    text = printed(export(firm, run, "paper.pdf"))
    standing, rejected = text.rsplit("Rejected findings", 1)
    for expected in (
        "Value 11 dias 21 dias",
        "Corrected and confirmed by Ana: Retificação",
        "Conferido no original",
        "Missed by the run, and added by Bruno",
        "with the seed semente-7",
        "Mina/ata.txt Has a miss",
    ):
        assert expected in standing
    assert "Rejected by Ana: É de outra licença" in rejected
    assert second.citations[0].quote in rejected
    assert f"“{second.citations[0].quote}”" not in standing


def test_it_says_on_its_first_page_that_the_documents_have_moved_on(firm, run):
    firm.load({"Mina/nova.txt": conditions(1, start=9)})
    assert "Mina/nova.txt has arrived" in page_texts(export(firm, run, "paper.pdf"))[0]


@pytest.mark.parametrize("name", ["paper.pdf", "book.xlsx"])
def test_what_was_erased_is_told_and_not_shown(firm, name):
    firm.load(FILES)
    run = firm.ask()
    confirm_all(firm, run)
    sign(firm.workspace, run.id, "Ana", "Um ilegível.")
    assert firm.command("erase", "--site", "Porto", "--by", "Ana", "--yes").status == 0
    text = everything_in(export(firm, run, name))
    assert "erased" in text
    assert "Condicionante 1:" in text
    for absent in ("Condicionante 40", "outra.txt", "DOES NOT VERIFY", "DRAFT"):
        assert absent not in text
    extract = everything_in(export(firm, run, name, site="Mina")).lower()
    assert not [word for word in ("porto", "erased", "traced") if word in extract]


def test_it_shows_how_code_arrived_at_a_state_in_either_language(firm):
    firm.server.script = reader()
    licence = "LICENÇA DE OPERAÇÃO Nº 12/2025\nItem;Condicionante;Prazo\n1;Apresentar o laudo;Até 10/03/2026"
    firm.load({"Mina/LO 12-2025.csv": licence})
    run = ask(firm, "conditions")
    english, portuguese = (printed(export(firm, run, "paper.pdf", code)) for code in ("en", "pt"))
    assert "204 days after the deadline" in english
    assert "204 dias" in portuguese
    assert "RASCUNHO" in portuguese
    assert "Finding" not in portuguese
    assert not [code for code in catalogue() if code in english + portuguese]


def test_a_free_code_paper_has_the_code_and_marks_a_quote_that_is_not_there(firm):
    firm.load(FILES)
    claims = citing("Há um prazo", "Mina/licença.txt", "palavras que ninguém escreveu")
    run = Programmer(firm).ask(finish("São três prazos.", claims))
    text = printed(export(firm, run, "paper.pdf"))
    for expected in (
        "own words São três prazos.",
        "answer['ready'] = True",
        "Not located",
        "scripted-root 1.25 10.00",
    ):
        assert expected in text


def test_pages_are_numbered_and_the_lists_lead_to_them(firm):
    firm.load({"Mina/licença.pdf": pdf_of(conditions(30))})
    file = export(firm, firm.ask(), "paper.pdf")
    texts = page_texts(file)
    assert all(f"Page {number} of {len(texts)}" in text for number, text in enumerate(texts, 1))
    with pymupdf.open(file) as pdf:
        for number, link in enumerate(pdf[1].get_links(), 1):
            assert f"Finding {number} ·" in texts[link["page"]]
            assert pdf[1].get_textbox(link["from"]).split()[-1] == str(link["page"] + 1)
        assert number == 30
        assert sum(level == 2 for level, _, _ in pdf.get_toc()) == 30


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"terms": ("d'água", "condicionante"), "sites": ("Mina",), "near": 1},
        {"regex": r"\d+ dias", "fields": (FieldSpec(name="ponto", description="o local"),), "notes": False},
    ],
)
def test_its_command_asks_the_same_question(firm, options):
    firm.load(FILES)
    run = firm.ask("-- Quais $prazos 'valem' no Porto?", **{"sites": ()} | options)
    _, ask_, *arguments = shlex.split(command(run.request))
    again = firm.command(ask_, "--yes", "--json", *arguments).json
    assert firm.workspace.run(again["id"]).request == run.request


def test_markup_stays_text(firm):
    markup = "<b>x</b> &amp; <img src=a> {0} (a\\) ]TJ"
    firm.load({"<i>Mina/<u>a.txt": f"Ata de reunião\n{markup} em 30 dias"})
    run = firm.ask(markup)
    firm.workspace.decide(run.id, run.findings[0].id, "reject", by="<h1>Ana", reason=markup)
    file = export(firm, run, "paper.pdf")
    text = printed(file)
    for expected in (
        f"Question {markup}",
        f"“{markup} em 30 dias”",
        f"<h1>Ana: {markup}",
        "<i>Mina/<u>a.txt",
    ):
        assert expected in text
    with pymupdf.open(file) as pdf:
        assert {link["kind"] for page in pdf for link in page.get_links()} == {pymupdf.LINK_GOTO}
