import pytest

from tests.support.office import docx, open_document, paragraph, read, saved, workbook_of, zipped
from veredas_desktop.corpus.parsers import limits


@pytest.mark.parametrize(
    ("limit", "value", "data", "reason"),
    [
        ("MAX_CELLS", 3, b"a;b\n1;2\n", "cell"),
        ("MAX_CELLS", 3, saved(workbook_of([1, 2], [3, 4])), "cell"),
        ("MAX_COLUMNS", 2, b"a;b;c\n1;2;3\n", "column"),
        ("MAX_CHARACTERS", 5, b"a long text", "text"),
        ("MAX_CHARACTERS", 5, docx(paragraph("a long text")), "text"),
        ("MAX_MARKUP_BYTES", 0, b"<html>text", "markup"),
        ("MAX_MEMBERS", 1, zipped({"a": "1", "b": "2"}), "member"),
        ("MAX_EXPANDED_BYTES", 100, docx(paragraph("text")), "expansion"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_the_file_is_too_large(monkeypatch, limit, value, data, reason):
    assert read(data).status == "read"
    monkeypatch.setattr(limits, limit, value)
    extraction = read(data)
    assert (extraction.status, extraction.reason.code) == ("too_large", f"reason.over_{reason}_limit")


def test_a_cell_repeated_over_the_whole_sheet_is_refused_before_it_is_written():
    table = (
        '<table:table><table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell table:number-columns-repeated="16000"><text:p>x</text:p></table:table-cell>'
        "</table:table-row></table:table>"
    )
    assert read(open_document("spreadsheet", table)).status == "too_large"


@pytest.mark.parametrize(
    ("limit", "value", "refused"),
    [
        ("MAX_FILE_BYTES", 1000, ["padding"]),
        ("RATIO_APPLIES_FROM_BYTES", 1000, ["padding"]),
        ("MAX_EXPANDED_BYTES", 1_000_005, ["last"]),
    ],
)
def test_only_the_members_past_a_limit_are_refused(monkeypatch, limit, value, refused):
    monkeypatch.setattr(limits, limit, value)
    members = read(zipped({"first": "text", "padding": bytes(1_000_000), "last": "text"})).members
    assert [member.name for member in members if member.failure] == refused
    assert {member.failure.status for member in members if member.failure} == {"too_large"}
