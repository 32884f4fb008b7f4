from datetime import date

import openpyxl
import pytest

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.i18n.language import Language
from veredas_desktop.recipes.tables.limits import read_limit_table

ZINC = LimitRow(parameter="Zinco", limit="0,18 mg/L", source="Norma 1", valid_from=date(2020, 2, 1))


@pytest.mark.parametrize(
    "text",
    [
        "Teto\n\nParâmetro;VMP;Unidade;Fonte;Válido de\nZinco;0,18;mg/L;Norma 1;01/02/2020\nObs.: rever.\n",
        'parameter,limit (mg/L),source,valid_from,valid_to\nZinco,"0,18",Norma 1,2020-02-01,-\n',
    ],
)
def test_columns_in_either_language(tmp_path, text):
    (file := tmp_path / "limits.csv").write_bytes(text.encode("cp1252"))
    assert read_limit_table(file) == [ZINC]


def test_a_workbook_with_no_source_is_its_own(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Parâmetro", "Limite", "Ponto", "Válido até"])
    book.active.append(["pH", "6 a 9", "P-01", date(2030, 1, 2)])
    book.save(file := tmp_path / "limits.xlsx")
    assert read_limit_table(file) == [
        LimitRow(parameter="pH", limit="6 a 9", source="limits.xlsx", valid_to=date(2030, 1, 2), point="P-01")
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Cobre;;;", "both a parameter and a limit"),
        ("Cobre;ver nota;;", "not understood as a limit"),
        ("Cobre;1;2020;", "2020"),
        ("Cobre;1,500;;", "a thousand times"),
        ("Cobre;1;01/02/2020;01/01/2020", "ends before it begins"),
        ("Cobre;1;;;5", "beyond the last column"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, row, cause):
    (file := tmp_path / "limits.csv").write_text(f"Parâmetro;Limite;De;Até\nZinco;0.5;;\n{row}\n", "utf-8")
    with pytest.raises(VeredasError) as refusal:
        read_limit_table(file)
    said = Language().say(refusal.value.message)
    assert said.startswith("Row 3")
    assert cause in said


def test_a_sheet_without_the_columns_is_refused(tmp_path):
    (file := tmp_path / "limits.csv").write_text("a;b\n1;2\n")
    with pytest.raises(VeredasError, match="no rows under a heading"):
        read_limit_table(file)


def test_a_minimum_and_a_period_have_columns_of_their_own(tmp_path):
    rows = "pH;6;9;\nOD (mg/L);5;;desde 01/02/2020\nZinco;;5 mg/L;01/02/2010 a 31/12/2019\n"
    rows += "Boro;;1;até 31/12/2019"
    (file := tmp_path / "limits.csv").write_text(f"Parâmetro;Mínimo;Máximo;Vigência\n{rows}\n", "utf-8")
    assert [(row.parameter, row.limit, row.valid_from, row.valid_to) for row in read_limit_table(file)] == [
        ("pH", "6 a 9", None, None),
        ("OD", "≥ 5 mg/L", date(2020, 2, 1), None),
        ("Zinco", "≤ 5 mg/L", date(2010, 2, 1), date(2019, 12, 31)),
        ("Boro", "≤ 1", None, date(2019, 12, 31)),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Parâmetro;Limite;Classe\nZinco;5;3\nBoro;1;3", "“Classe” would not be used"),
        ("Parâmetro;;Limite\nZinco;dissolvido;5\nBoro;;1", "“B” would not be used"),
        ("Parâmetro;Limite (mg/L);Unidade\nZinco;5;µg/L\nBoro;1;", "more than one unit"),
        ("Parâmetro;Limite;Vigência\nZinco;5;31/12/2019\nBoro;1;", "31/12/2019"),
        ("Parameter;Limit;From\nZinc;5;03/04/2020\nBoron;1;", "day or the month first"),
        ("Parâmetro;Limite\nZinco;5\nBoro;1\nCobre: 2", "both a parameter and a limit"),
    ],
)
def test_whatever_would_go_unused_or_be_guessed_is_refused(tmp_path, text, cause):
    (file := tmp_path / "limits.csv").write_text(text + "\n", "utf-8")
    with pytest.raises(VeredasError, match=cause):
        read_limit_table(file)


def test_a_second_sheet_of_figures_with_no_heading_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Parâmetro", "Limite", "Observação"], ["Zinco", 5]):
        book.active.append(row)
    book.create_sheet("Outros").append(["Boro", 1])
    book.save(file := tmp_path / "limits.xlsx")
    with pytest.raises(VeredasError, match="“Outros” has figures"):
        read_limit_table(file)
