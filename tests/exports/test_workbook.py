"""Numbers and dates are real ones, and text is only ever text."""

import zipfile
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from tests.support.firm import conditions
from tests.support.model_server import completion
from tests.support.papers import export, records, sheets
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.stages import FieldSpec
from veredas_desktop.exports.cells import written_book
from veredas_desktop.i18n.language import Language

LURES = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "#N/A", "#REF!", "{=A1}", "_x003D_1+1", "<b>&amp;</b>"]


def reading(values):
    def script(request):
        found = zip(request.lines, values, strict=True)
        return completion(request, [{"line": n, "subject": "dado", "value": value} for n, value in found])

    return script


def written(texts, folder):
    with written_book(folder / "cells.xlsx", Language(), "DRAFT", CancelToken()) as book:
        book.table("Sheet", [("Text", 10)], ([text] for text in texts))
    return [row[0] for row in openpyxl.load_workbook(folder / "cells.xlsx")["Sheet"].iter_rows(min_row=2)]


def test_values_have_their_types(firm):
    expected = {
        "0,38": 0.38,
        "-2": -2,
        "1.234,5": 1234.5,
        "12/03/2026": datetime(2026, 3, 12),
        "0742": "0742",
        "12345678901234567890": "12345678901234567890",
        "<0,01": "<0,01",
    }
    firm.server.script = reading(expected)
    firm.load({"Mina/dados.txt": "\n".join(f"O dado é {text}" for text in expected)})
    run = firm.ask(as_of=date(2026, 9, 30))
    firm.workspace.decide(run.id, run.findings[0].id, "confirm", by="Ana")
    file = export(firm, run, "book.xlsx")
    findings, summary = records(file, "Findings"), dict(sheets(file)["Summary"])
    assert [row["Value"] for row in findings] == list(expected.values())
    assert abs((findings[0]["When"] - datetime.now()).total_seconds()) < 300
    assert summary["Reference date"] == datetime(2026, 9, 30)
    assert summary["Cost (US$)"] == float(run.spend.usd)
    assert summary["Sign-off"].startswith("DRAFT")


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_sheets_follow_the_review_and_agree_with_each_other(firm, language):
    firm.load({"Mina/a.txt": conditions(3), "Mina/b.txt": "Nada.", "Mina/c.pdf": b"%PDF-1.7"})
    run = firm.ask()
    firm.workspace.review.correct_finding(run.id, run.findings[0].id, by="Ana", fields={"value": "7"})
    firm.workspace.decide(run.id, run.findings[1].id, "reject", by="Ana", reason="Repetida")
    firm.workspace.review.draw_sample(run.id, by="Ana")
    summary, findings, citations, coverage, review, samples = sheets(
        export(firm, run, "b.xlsx", language)
    ).values()
    words = Language(language)
    corrected = dict(zip(*findings[:2], strict=True))
    assert corrected[words("own_field.value")] == 7
    assert corrected[words("paper.original")] == run.findings[0].statement
    assert dict(summary)[words("workbook.standing")] == 2
    assert [(row[0], row[7]) for row in citations[1:]] == list(enumerate(conditions(3).split("\n"), 1))
    assert [(row[0], row[4]) for row in coverage[1:]] == [
        ("Mina/a.txt", 2),
        ("Mina/b.txt", 0),
        ("Mina/c.pdf", 0),
    ]
    assert [row[2] for row in review[1:]] == [1, 2, None]
    assert samples[1][:2] == (1, "Mina/b.txt")


def test_a_formula_in_a_question_a_name_or_a_document_stays_text(firm):
    formula = '=HYPERLINK("x","30 dias")'
    firm.load({"=1+1/@a.txt": formula})
    run = firm.ask("=2+2", ("dias",), fields=(FieldSpec(name="ponto", description="=4+4"),))
    firm.workspace.decide(run.id, run.findings[0].id, "reject", by="=3+3", reason="#N/A")
    file = export(firm, run, "book.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(file) for row in sheet for cell in row]
    assert {"=2+2", "=3+3", "=1+1", "=1+1/@a.txt", "#N/A", formula} <= {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} <= {"s", "n", "d", "inlineStr"}
    with zipfile.ZipFile(file) as package:
        assert not any(b"<f>" in package.read(name) for name in package.namelist())


def test_what_looks_like_a_formula_stays_text_even_if_edited(tmp_path):
    cells = written(LURES, tmp_path)
    assert [(cell.data_type, unescape(cell.value)) for cell in cells] == [("s", text) for text in LURES]
    assert all(cell.quotePrefix for cell in cells[:7])


def test_control_characters_are_numbered_and_a_long_text_says_that_it_was_cut(tmp_path):
    control, long = written(["a\x00b\x1b\uffff\ud800\r\nc", "😀" * 20_000], tmp_path)
    assert control.value == "a[U+0000]b[U+001B][U+FFFF][U+D800]\nc"
    assert len(long.value.encode("utf-16-le")) <= 2 * 32_767
    assert "😀… [too long for a cell" in long.value


@settings(max_examples=15)
@given(st.lists(st.builds(str.__add__, st.sampled_from(LURES), st.text(st.characters())), min_size=1))
def test_any_text_gives_a_text_cell(tmp_path_factory, texts):
    assert [cell.data_type for cell in written(texts, tmp_path_factory.mktemp("cells"))] == ["s"] * len(texts)
