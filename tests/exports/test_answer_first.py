"""Every export opens with the answer, and a site's extract with that site's own."""

import json

import pymupdf
import pytest

from tests.exports.test_extract import OTHER, OWN, both_formats, leaks
from tests.questions.test_answers import FILLER, reading
from tests.support.custody import places_with
from tests.support.papers import everything_in, export, page_texts, printed, records, sheets
from tests.support.programmer import Programmer, citing, finish
from tests.support.readings import AS_OF, reader
from tests.support.reviews import LICENCE
from tests.support.signing import PREPARER, REVIEWER, sign
from veredas_desktop.exports.markdown import markdown_blocks
from veredas_desktop.i18n.language import Language

pytestmark = pytest.mark.slow

CONCLUSION = "Cobrar o estudo de ruído <b>já</b>."


def ask(firm, question, **parts):
    return firm.ask(question, **{"terms": None, "recipe": "auto", "as_of": AS_OF} | parts)


def text_of(file):
    return printed(file) if file.suffix == ".pdf" else str(sheets(file))


@pytest.fixture
def overdue(firm):
    """One condition is overdue, and the other is outside the question."""
    firm.load({"Mina/licença.txt": LICENCE})
    firm.server.script = reader()
    run = ask(firm, "Quantas condicionantes estão vencidas?", not_applied=("na estação seca",))
    firm.workspace.review.conclude(run.id, CONCLUSION, by=PREPARER)
    return firm.workspace.run(run.id)


@pytest.mark.parametrize("name", ["x.pdf", "x.xlsx", "x.jsonl", "x.zip"])
def test_it_opens_with_the_answer_what_was_not_applied_and_the_conclusion(firm, overdue, name):
    file = export(firm, overdue, name)
    opening = {
        ".pdf": lambda: page_texts(file)[0].partition("The work behind it")[0],
        ".xlsx": lambda: " ".join(str(value) for _, value in sheets(file)["Summary"][:9]),
        ".jsonl": lambda: " ".join(map(str, json.loads(file.read_text().splitlines()[0]).values())),
        ".zip": lambda: firm.command("verify", file).out,
    }[file.suffix]()
    places = [
        opening.index(text) for text in (Language().say(overdue.answer[0]), "na estação seca", CONCLUSION)
    ]
    assert places == sorted(places)


def test_rows_outside_the_question_are_apart_and_the_list_has_due_dates(firm, overdue):
    book = export(firm, overdue, "x.xlsx")
    (inside,), outside = records(book, "Findings"), records(book, "Outside the question")
    assert ("ruído" in inside["Statement"], inside["No."]) == (True, 1)
    assert any("fauna" in row["Statement"] for row in outside)
    assert {row["Decision"] for row in outside} == {"None needed"}
    text = printed(export(firm, overdue, "x.pdf"))
    listed, apart = text.rpartition("List of findings")[2].split("Outside the question")
    assert "05/03/2025 Undecided" in listed.partition("Method")[0]
    assert ("Finding 2" in text, "fauna" in apart) == (False, True)
    assert not any(word in text for word in ("Stages of the plan", "Reduce", "Concat"))


def test_the_second_review_is_in_the_paper(firm, overdue):
    workspace, finding = firm.workspace, overdue.result.findings[0]
    for each in overdue.under_review:
        workspace.decide(overdue.id, each.id, "confirm", by=PREPARER)
    sign(workspace, overdue.id, PREPARER)
    workspace.review.tick(overdue.id, finding, by=REVIEWER)
    point = workspace.review.raise_point(overdue.id, "E o protocolo?", by=REVIEWER, finding=finding)
    assert "DRAFT" in printed(export(firm, overdue, "x.pdf"))
    workspace.review.clear_point(overdue.id, point.number, "Não há.", by=PREPARER)
    sign(workspace, overdue.id, REVIEWER)
    text = printed(export(firm, overdue, "x.pdf"))
    for said in ("Checked 1 of 1 finding", f"second review by {REVIEWER}", "E o protocolo?", "Não há."):
        assert said in text
    assert not any(word in text for word in ("DRAFT", "Addenda"))


@both_formats
def test_an_extract_answers_for_its_site_alone(firm, name):
    firm.load({f"{OWN}/ata.txt": FILLER, f"{OTHER}/auto 77-2026.txt": "Houve vazamento de cianeto."})
    firm.server.script = reading({"value": "vazamento de cianeto", "says": "yes"}, words=["cianeto"])
    run = ask(firm, "Houve acidente?", depth=2, not_applied=("perto do Buriti",))
    workspace, finding = firm.workspace, run.findings[0].id
    workspace.decide(run.id, finding, "confirm", by=PREPARER)
    workspace.review.conclude(run.id, "Um vazamento grave.", by=PREPARER)
    sign(workspace, run.id, PREPARER)
    workspace.review.tick(run.id, finding, by=REVIEWER)
    sign(workspace, run.id, REVIEWER)
    for about in (None, finding):
        workspace.review.raise_point(run.id, "E o cianeto?", by=REVIEWER, finding=about)
    workspace.review.return_to_preparer(run.id, by=REVIEWER, reason="O vazamento.")
    assert f"The best 2 of {run.ranked.total} passages" in text_of(export(firm, run, name))
    extract = export(firm, run, name, site=OWN)
    text = text_of(extract)
    assert (run.result.value, leaks(extract, run), f"of {run.ranked.total} " in text) == ("yes", set(), False)
    for said in (
        "Cannot tell",
        "Not applied",
        "best-ranked passages",
        "conclusion on the whole run",
        "0 of 0",
    ):
        assert said in text


def test_documents_left_out_by_rank_are_named_and_the_question_s_parts_are_erased(firm):
    firm.load({"A/zqfile.txt": "A vazão é de 12 m³/h.", "A/ata.txt": "Reunião."})
    firm.server.script = reading({"value": "12 m³/h", "why": "zqwhy"}, words=["zqword"])
    run = ask(firm, "Qual a vazão?", depth=1, not_applied=("zqpart",))
    assert records(export(firm, run, "x.xlsx"), "Coverage")[0]["Outcome"] == "Left out by rank"
    assert "Left out by rank In scope" in printed(export(firm, run, "x.pdf"))
    ask(firm, "Qual a vazão?", documents=("A/zqfile.txt",))
    firm.workspace.custody.erase(firm.workspace.custody.plan_erasure(site="A"), by=PREPARER)
    assert (places_with(firm.workspace.folder, "zqfile"), firm.workspace.verify().ok) == ([], True)
    assert [word for word in ("zqwhy", "zqword", "zqpart") if places_with(firm.workspace.folder, word)] == []
    assert "erased" in printed(export(firm, run, "x.pdf"))


def test_a_model_s_markdown_is_set_and_its_links_are_only_text(firm):
    firm.load({"A/a.txt": "Em 30 dias."})
    answer = "# Prazos\n\n3. **Trinta** dias\n\n| Item | Prazo |\n|--|--|\n| 1 | 30 |\n\n![x](https://a.example/x.png)"
    paper = export(firm, Programmer(firm).ask(finish(answer, citing("Prazo", "A/a.txt", "30 dias"))), "x.pdf")
    assert "Prazos 3. Trinta dias Item Prazo 1 30 ![x](https://a.example/x.png)" in page_texts(paper)[0]
    with pymupdf.open(paper) as pdf:
        assert (pdf[0].get_images(), "/URI" in everything_in(paper)) == ([], False)


@pytest.mark.parametrize(
    "text", ["> 5 mg/L", "2*3*4 m", "<b>a</b> &lt; ~~b~~", "- 5 °C", "|a|\n|-|\n|b|sobra|", "a_b_c.pdf"]
)
def test_markdown_loses_nothing_that_could_be_a_figure_or_a_name(text):
    cells = (cell for block in markdown_blocks(text) for cell in block.cells)
    assert " ".join("".join(words.text for words in cell.words) for cell in cells) == text


def test_a_default_name_says_what_it_is_and_an_extract_s_names_one_site(firm, tmp_path):
    firm.load({f"{OWN}/a.txt": "Em 5 dias.", f"{OTHER}/b.txt": "Em 6 dias."})
    run = firm.ask('Prazos: ../<a>|"Buriti"?\n')
    ending = f" - {run.started.astimezone():%Y-%m-%d} {run.id[-4:]}.xlsx"
    for options, name in (
        ((), f"Findings - {OWN}, {OTHER} - Prazos a Buriti"),
        (("--site", OWN), f"Extract - {OWN}"),
    ):
        written = firm.command("export", run.id, tmp_path / ".xlsx", *options, "--json").json["file"]
        assert (written, (tmp_path / (name + ending)).exists()) == (str(tmp_path / (name + ending)), True)
