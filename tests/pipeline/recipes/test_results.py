"""Each rule of the exceedances and cross recipes, on a corpus made up for it."""

import pytest

from tests.support.firm import pdf_of
from tests.support.readings import ask, explained, fields, reader

pytestmark = pytest.mark.slow

HEAD = "Ponto | Parâmetro | Resultado | Unidade | LQ | VMP"
ZINC = "P-01 | Zinco | 7,5 | mg/L | 0,1 | 5"
REPORT = "Mina/Laudo 1.txt"
NOTICE = "Mina/Notificação.txt"


def report(*rows, head=HEAD, number=1, issued="20/03/2026", note=""):
    opening = [f"LAUDO Nº {number}/2026", f"Emissão: {issued}", "Coleta: 10/03/2026"]
    return "\n".join([*opening, head, *rows, note])


def rows(firm, files, recipe="exceedances", **readings):
    firm.load(files)
    firm.server.script = reader(**readings)
    return ask(firm, recipe).findings


def states(findings):
    return sorted(finding.state for finding in findings)


def test_each_kind_of_row(firm):
    expected = {
        ZINC: "violates",
        "P-01 | Cobre | <LQ | mg/L | 0,1 | 1": "complies",
        "P-01 | Cádmio | <LQ | mg/L | 0,1 | 0,005": "inconclusive",
        "P-01 | Bário | n.a. | mg/L | 0,1 | 1": "not_measured",
        "P-01 | Boro | 2 | mg/L | 0,1 | -": "inconclusive",
        "P-01 | Chumbo | 35 | µg/L | 1 | 0,03 mg/L": "violates",
        "P-01 | Oxigênio dissolvido | 2 | mg/L | 0,1 | 5": "inconclusive",
        "Branco de campo | Zinco | 0,2 | mg/L | 0,1 | 5": "quality_control",
        "P-01 DUP | Zinco | 7,4 | mg/L | 0,1 | 5": "quality_control",
        "Rio Branco | Zinco | 1 | mg/L | 0,1 | 5": "complies",
    }
    found = rows(firm, {REPORT: report(*expected)})
    assert {row.citations[0].quote: row.state for row in found} == expected
    assert {fields(row)["sampled"] for row in found} == {"2026-03-10"}


@pytest.mark.parametrize(
    "table",
    [
        ["Ponto | Zinco (mg/L) | pH", "P-01 | 7,5 | 7", "P-02 | 1 | 8", "VMP | 5 | 6 a 9"],
        ["Parâmetro | Unidade | VMP | P-01 | P-02", "Zinco | mg/L | 5 | 7,5 | 1", "pH | - | 6 a 9 | 7 | 8"],
        [
            HEAD,
            ZINC,
            " | pH | 7 | - | - | 6 a 9",
            "P-02 | Zinco | 1 | mg/L | - | 5",
            " | pH | 8 | - | - | 6 a 9",
        ],
    ],
)
def test_other_shapes_of_table(firm, table):
    found = rows(firm, {REPORT: report(*table[1:], head=table[0])})
    assert {(fields(row)["point"], fields(row)["subject"]): row.state for row in found} == {
        ("P-01", "Zinco"): "violates",
        ("P-01", "pH"): "complies",
        ("P-02", "Zinco"): "complies",
        ("P-02", "pH"): "complies",
    }


def limit(text, valid_to="", site="", point=""):
    return f"Zinco total;{text} mg/L;Norma {text};{valid_to};{site};{point}"


@pytest.mark.parametrize(
    ("printed", "limits", "state", "source"),
    [
        ("10", [limit("5")], "complies", None),
        ("-", [limit("5", valid_to="01/01/2025"), limit("9")], "complies", "Norma 9"),
        ("-", [limit("5", point="P1"), limit("9", site="Porto")], "violates", "Norma 5"),
        ("-", [limit("5"), limit("9")], "inconclusive", None),
    ],
)
def test_the_firms_limit_serves_where_none_is_printed(firm, printed, limits, state, source):
    (file := firm.folder.parent / "limits.csv").write_text(
        "\n".join(["parameter;limit;source;to;site;point", *limits])
    )
    firm.workspace.asking.import_limits(file)
    [row] = rows(firm, {REPORT: report(ZINC[:-1] + printed)})
    assert (row.state, fields(row).get("limit_source")) == (state, source)


@pytest.mark.parametrize(
    ("second", "expected", "flags"),
    [
        (report("P1 | Zn | 7500 | µg/L | 1 | 5000", number=2), ["violates"], ()),
        (report(ZINC.replace("7,5", "0,75"), number=2), ["inconclusive"], ("conflicting_values",)),
        (
            report(
                ZINC.replace("7,5", "0,75"),
                number=2,
                issued="25/03/2026",
                note="Substitui o laudo nº 01/2026.",
            ),
            ["complies", "replaced"],
            (),
        ),
    ],
)
def test_one_sample_is_counted_once(firm, second, expected, flags):
    found = rows(firm, {REPORT: report(ZINC), "Mina/Laudo 2.txt": second})
    assert (states(found), found[0].flags) == (expected, flags)
    assert any(len({citation.path for citation in row.citations}) == 2 for row in found)


PROSE = report("Zinco: 7,5 mg/L (limite de 5000 µg/L).", "Cobre: 0,2 mg/L.", head="Amostra do poço P-01.")
READ = {"subject": "Zinco", "value": "7,5", "unit": "mg/L", "limit": "5000", "point": "P-01"}


@pytest.mark.parametrize(
    ("slip", "flag"),
    [
        ({}, None),
        ({"date": "20/03/2026", "unit": ""}, None),
        ({"value": "0,2"}, "value_not_in_lines"),
        ({"value": "5000", "limit": ""}, "value_misplaced"),
        ({"subject": "Cobre"}, "subject_not_in_lines"),
        ({"point": "P-02"}, "point_not_in_lines"),
        ({"limit": "10"}, "limit_not_in_lines"),
        ({"line": 99}, "not_found"),
    ],
)
def test_the_models_reading_is_checked(firm, slip, flag):
    [row] = rows(firm, {REPORT: PROSE}, results={"Zinco:": READ | slip})
    assert (row.state, row.flags) == (("inconclusive", (flag,)) if flag else ("violates", ()))
    assert flag or fields(row)["sampled"] == "2026-03-10"


def test_a_skipped_row_and_an_empty_reading_are_rows(firm):
    table = report("Zinco | 7,5 mg/L", "Cobre | 0,2 mg/L", head="Metal | Teor")
    found = rows(
        firm,
        {REPORT: table, "Mina/Laudo 2.txt": PROSE},
        results={"Zinco |": {"subject": "Zinco", "value": "7,5"}},
    )
    assert sorted(row.flags for row in found) == [(), ("no_results",), ("result_skipped",)]


def test_a_report_filed_as_another_type_is_named(firm):
    [row] = rows(firm, {"Mina/Protocolo 5.txt": report(ZINC)})
    assert (row.state, row.flags) == ("inconclusive", ("unread_document",))


ALLEGED = {"subject": "zinco", "value": "7,5", "unit": "mg/L", "point": "P1", "date": "10/03/2026"}


def crossed(firm, sampled="10/03/2026", files=None, **slips):
    when = f"Amostra coletada em {sampled}." if sampled else ""
    found = "Em P1, e não em P2, havia 7,5 mg/L de zinco dissolvido, acima do limite."
    text = f"NOTIFICAÇÃO\nData: 15/04/2026\n{when}\n{found}"
    readings = {"havia": ALLEGED | {"date": sampled} | slips}
    return rows(firm, {REPORT: report(ZINC), NOTICE: text} | (files or {}), "cross", notices=readings)


@pytest.mark.parametrize(("sampled", "flags"), [("10/03/2026", ()), ("", ("paired_by_window",))])
def test_a_pair_has_the_result_first_and_the_notice_second(firm, sampled, flags):
    [row] = crossed(firm, sampled)
    assert (row.state, row.flags) == ("paired", flags)
    assert [citation.path for citation in row.citations[:2]] == [REPORT, NOTICE]
    assert "same value" in explained(row)


@pytest.mark.parametrize("other", [{"point": "P2"}, {"sampled": "10/04/2026"}])
def test_another_point_or_sample_leaves_both_unmatched(firm, other):
    found = crossed(firm, **other)
    assert states(found) == ["notice_unmatched", "result_unmatched"]
    assert all(row.searched for row in found)


@pytest.mark.parametrize(
    "slip",
    [{"point": ""}, {"subject": "zinco dissolvido"}, {"value": "9"}, {"line": 99}, {"sampled": "08/03/2026"}],
)
def test_a_near_match_is_undetermined(firm, slip):
    assert states(crossed(firm, **slip)) == ["undetermined"] * 2


def test_an_unreadable_document_could_be_either_match(firm):
    found = crossed(firm, point="P2", files={"Mina/Cópia.pdf": pdf_of("x", password="p")})
    assert states(found) == ["undetermined"] * 2
    assert all("Cópia.pdf" in explained(row) for row in found)


def test_a_notice_that_the_model_skipped_is_a_row(firm):
    found = rows(firm, {REPORT: report(ZINC), NOTICE: "Data: 15/04/2026\nZinco acima do limite."}, "cross")
    assert sorted((row.state, *row.flags) for row in found) == [
        ("undetermined",),
        ("undetermined", "allegation_skipped"),
    ]
