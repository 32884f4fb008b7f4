"""CONAMA 357's limits, and the points that they apply to."""

from collections import defaultdict
from pathlib import Path

import openpyxl
import pytest

from tests.support.readings import ask, explained, fields
from tests.support.sheets import results_in
from veredas_desktop.domain.tables import WATER_CLASSES
from veredas_desktop.recipes.tables.classes import class_table
from veredas_desktop.recipes.tables.names import parameter_key
from veredas_desktop.rules.measurements import Range, Unreadable, parse_limit

BY = "Revisora de Teste"
HEAD = "Data;Ponto;Parâmetro;Resultado;Unidade\n"
PUBLISHED = Path(__file__).parents[4] / "shared/real/files/ptbr/planilhas/tab_conama_357.xlsx"


def test_they_apply_only_to_assigned_points_and_cite_the_article(firm):
    sheet = HEAD + "10/02/2026;P-01;Zinco;0,9;mg/L\n10/02/2026;P-02;Zinco;0,9;mg/L\n"
    firm.load({"Mina/r.csv": sheet, "Porto/r.csv": sheet.replace("0,9", "0,8")})
    assert firm.command("water-class", "set", "P1", 2, "--site", "mina", "--by", BY).status == 0
    judged, *others = ask(firm, "exceedances").findings
    assert (judged.state, fields(judged)["limit_source"]) == (
        "violates",
        "CONAMA 357/2005, art. 15 c/c art. 14, II",
    )
    assert f"{BY} assigned P1 to class 2" in explained(judged)
    assert [finding.state for finding in others] == ["inconclusive"] * 3
    assert firm.command("water-class", "clear", "p 01", "--site", "Mina", "--by", BY, "--json").json == []


@pytest.mark.parametrize(
    "wrong", [("P1", 5), ("-", 2), ("P1", 2, "--flow", "rio"), ("P1", 2, "--site", "Outra")]
)
def test_a_wrong_assignment_is_refused(firm, wrong):
    firm.load({"Mina/a.txt": "Nada."})
    assert firm.command("water-class", "set", "--site", "Mina", "--by", BY, *wrong).status == 2
    assert firm.workspace.tables.water_classes() == []


@pytest.mark.parametrize(
    ("rows", "options", "state"),
    [
        (["Fósforo total;0,04;mg/L"], {}, "inconclusive"),
        (["Fósforo total;0,2;mg/L"], {}, "violates"),
        (["Fósforo total;0,04;mg/L"], {"flow": "lotic"}, "complies"),
        (["Fósforo total;0,04;mg/L"], {"flow": "lentic"}, "violates"),
        (["N amoniacal;1,5;mg/L"], {}, "inconclusive"),
        (["N amoniacal;1,5;mg/L", "pH;8,0;"], {}, "complies"),
        (["N amoniacal;1,5;mg/L", "pH;8,1;"], {}, "violates"),
        (["Arsênio;1;µg/L"], {}, "complies"),
        (["Arsênio;1;µg/L"], {"fishing": True}, "violates"),
        (["Coliformes termotolerantes;900;UFC/100mL"], {}, "complies"),
        (["Coliformes termotolerantes;1100;NMP/100mL"], {}, "inconclusive"),
        (["OD;4,9;mg/L"], {}, "violates"),
        (["Ferro total;9;mg/L"], {}, "inconclusive"),
    ],
)
def test_limits_that_depend_on_more_than_the_class(firm, rows, options, state):
    firm.load({"Mina/a.txt": "Nada."})
    firm.workspace.tables.assign_class("Mina", "P1", 2, by=BY, **options)
    assert results_in(firm, HEAD + "".join(f"10/02/2026;P1;{row}\n" for row in rows))[0].state == state


def test_every_limit_is_understood_and_has_a_freshwater_article():
    for number in WATER_CLASSES:
        for row in class_table(number):
            assert not isinstance(parse_limit(row.limit), Unreadable)
            assert row.source.startswith(f"CONAMA 357/2005, art. {13 + number}")


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs the published sheet")
def test_the_figures_agree_with_a_published_sheet_but_for_its_slips():
    def key(number, name):
        return int(number), parameter_key(name if name.endswith("eno") else name.partition(" (")[0])

    theirs, ours = defaultdict(set), defaultdict(set)
    for row in openpyxl.load_workbook(PUBLISHED, data_only=True).worksheets[0].iter_rows(2, values_only=True):
        if row[1] == "qualidade" and (figures := {x for x in row[6:8] if isinstance(x, int | float)}):
            theirs[key(row[2][-1], row[4].removeprefix("Densidade de "))] |= figures
    for number in WATER_CLASSES:
        for row in class_table(number):
            limit = parse_limit(row.limit)
            if isinstance(limit, Range) and row.condition != "fishing" and "mm3" not in row.limit:
                name = row.parameter.removeprefix("Densidade de ")
                ours[key(number, name)] |= {float(each.with_comma) for each in limit.numbers}
    differing = {name: (ours[name], theirs[name]) for name in {*ours, *theirs} if ours[name] != theirs[name]}
    # The resolution's own text has our figures.
    assert differing == {(3, "cobalto"): ({0.2}, {0}), (3, "sulfeto"): ({0.3}, {0.03})}
