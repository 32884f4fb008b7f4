"""The model returns line numbers; code copies the text and checks the values."""

import pytest

from tests.support.model_server import completion
from veredas_desktop.pipeline.records import Record, parse_records

LICENCE = """9. Apresentar o laudo
no prazo de 90 dias.
Chumbo < 0,005 mg/L e cádmio < 0,005 mg/L
Vence em 3 de maio de 2027"""


@pytest.fixture
def findings_for(firm, server):
    def ask(*records, files=None):
        firm.load(files or {"A/a.txt": LICENCE})
        given = [
            {"line": at[0], "subject": subject, "value": value, "also": at[1:]}
            for at, subject, value in records
        ]
        server.script = lambda request: completion(request, given)
        return firm.ask().findings

    return ask


def test_the_quote_is_the_document_s_own_text(findings_for):
    (finding,) = findings_for(([1, 2], "Laudo", "90 DIAS"))
    (citation,) = finding.citations
    assert (finding.state, finding.statement, finding.site) == ("found", "Laudo: 90 DIAS", "A")
    assert (citation.status, citation.path, citation.page) == ("exact", "A/a.txt", 1)
    assert citation.quote == "9. Apresentar o laudo\nno prazo de 90 dias."


@pytest.mark.parametrize(
    ("record", "flags"),
    [
        (([1, 2], "Laudo", "9 dias"), ("value_not_in_lines",)),
        (([1], "Laudo", "90 dias"), ("value_not_in_lines",)),
        (([3], "Chumbo", "0,05 mg/L"), ("value_not_in_lines",)),
        (([3], "Chumbo", "0,005 mg/L"), ("qualifier_omitted",)),
        (([3], "Chumbo", "<0,005 mg"), ("qualifier_omitted",)),
        (([3], "Chumbo", "<0,005 mg/L"), ()),
        (([2], "Laudo em 30 dias", ""), ("number_not_in_lines",)),
        (([4], "Validade", "2027-05-03"), ()),
        (([4], "Validade", "05/03/2027"), ("value_not_in_lines",)),
    ],
)
def test_a_value_that_is_not_in_its_lines_is_flagged(findings_for, record, flags):
    (finding,) = findings_for(record)
    assert (finding.flags, finding.state) == (flags, "flagged" if flags else "found")


def test_lines_that_were_not_shown_are_not_found(findings_for):
    findings = findings_for(
        ([5], "a", ""), ([0], "b", ""), ([-1], "c", ""), ([7, 8], "d", ""), ([2, 99], "e", "90 dias")
    )
    statuses = {f.fields[0].text: [citation.status for citation in f.citations] for f in findings}
    assert statuses == {**{subject: ["not_found"] for subject in "abcd"}, "e": ["exact", "not_found"]}
    assert all("not_found" in finding.flags for finding in findings)


def test_values_are_typed(findings_for):
    findings = findings_for(
        ([1], "a", "9"), ([2], "b", "90 dias"), ([3], "c", "0,005"), ([4], "d", "3 de maio de 2027")
    )
    assert [(f.fields[1].kind, f.fields[1].value) for f in findings] == [
        *(("number", "9"), ("text", None), ("number", "0.005"), ("date", "2027-05-03"))
    ]


def test_a_repeat_is_dropped_but_two_subjects_on_a_line_are_kept(findings_for):
    lead, cadmium = ([3], "Chumbo", "< 0,005 mg/L"), ([3], "Cádmio", "< 0,005 mg/L")
    findings = findings_for(lead, lead, cadmium)
    assert len({finding.id for finding in findings}) == len(findings) == 2


def test_the_row_comes_before_the_head_that_was_cited_with_it(findings_for):
    (finding,) = findings_for(
        ([1, 2], "Cercar", "30 dias"), files={"A/a.csv": "Obrigação;Prazo\nCercar;30 dias\nPintar;1 ano"}
    )
    assert [citation.cell for citation in finding.citations] == ["CSV!A2", "CSV!A1"]
    assert finding.fields[1].citations == (0,)


TASKS = {"A/a.csv": "Obrigação;Prazo\nCercar toda a reserva;30 dias\nPintar o muro norte;1 ano"}


def test_a_number_that_is_one_line_off_gets_the_row_meant_and_a_flag(findings_for):
    (finding,) = findings_for(([1], "Cercar toda a reserva", "30 dias"), files=TASKS)
    assert [citation.cell for citation in finding.citations] == ["CSV!A2", "CSV!A1"]
    assert (finding.flags, finding.state) == (("line_added",), "flagged")


@pytest.mark.parametrize("subject", ["Pintar o muro norte", "Paint the north wall", "Cercar"])
def test_a_line_is_not_added_on_thin_evidence(findings_for, subject):
    (finding,) = findings_for(([3], subject, "1 ano"), files=TASKS)
    assert ([citation.cell for citation in finding.citations], finding.flags) == (["CSV!A3"], ())


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"records": [{"line": 1, "subject": "a", "value": "5"}]}\n```',
        '<think>{"records": []}</think>\n{"records": [{"line": 1, "subject": "a", "value": 5}]}',
    ],
)
def test_replies_from_servers_that_skip_the_schema_are_understood(reply):
    assert parse_records(reply) == ([Record(line=1, subject="a", value="5")], True)
