"""However a sheet is saved, it gives the same results or limits, or else a flag or a refusal."""

import csv
import datetime
import io
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.sheets import results_in
from veredas_desktop import VeredasError
from veredas_desktop.recipes.tables.limits import read_limit_table
from veredas_desktop.rules.limits import compare

QUICK = settings(max_examples=80, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
MONTHS = "jan fev mar abr mai jun jul ago set out nov dez".split()
DATES = [
    lambda day: f"{day:%d/%m/%Y}",
    lambda day: f"{day.day}.{day.month}.{day:%y}",
    lambda day: f"{day:%Y-%m-%d} 00:00:00",
    lambda day: f"{day.day}-{MONTHS[day.month - 1]}-{day:%y}",
    lambda day: str((day - datetime.date(1899, 12, 30)).days),
]
TITLES = [
    [],
    [["Monitoramento de 2026"]],
    [["Laboratório X"], ["Cliente:", "Mina"], []],
    [["Resultados", "2026"]],
]
LIMITS = {"Zinco": Decimal("0.18"), "Cloreto": Decimal("1250")}

savings = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(";,\t|"),
        "case": st.sampled_from([str, str.upper, str.lower]),
        "date": st.sampled_from(DATES),
        "number": st.sampled_from(["{:f}", "{:,f}"]),
        "marks": st.sampled_from([",.", ".,"]),
        "title": st.sampled_from(TITLES),
        "gaps": st.sets(st.integers(1, 6), max_size=2),
        "padded": st.booleans(),
    }
)
days = st.dates(datetime.date(2015, 1, 1), datetime.date(2026, 12, 31))
figures = st.sampled_from([Decimal(text) for text in ("0.05", "0.18", "0.9", "12.5", "300", "1300", "1.125")])
samples = st.lists(st.tuples(days, st.sampled_from(["", "<"]), figures, figures), min_size=2, max_size=4)


def saved(rows, how):
    def text(cell):
        if isinstance(cell, Decimal):
            return how["number"].format(cell).translate(str.maketrans(",.", how["marks"]))
        return how["case"](how["date"](cell) if isinstance(cell, datetime.date) else cell)

    spaced = [each for at, row in enumerate(rows) for each in [[]] * (at in how["gaps"]) + [row]]
    width = len(rows[0]) * how["padded"]
    writer = csv.writer(out := io.StringIO(), delimiter=how["separator"])
    writer.writerows([*map(text, row), *[""] * (width - len(row))] for row in how["title"] + spaced)
    return out.getvalue()


def long_rows(found):
    yield ["Data da coleta", "Ponto", "Parâmetro", "Sinal", "Resultado", "Unidade", "VMP"]
    for at, (day, sign, *values) in enumerate(found):
        for (name, limit), value in zip(LIMITS.items(), values, strict=True):
            yield [day, f"P{at}", name, sign, value, "mg/L", limit]


def wide_rows(found):
    yield ["Ponto", "Data", "LD", "Zinco (mg/L)", "LD", "Cloreto (mg/L)"]
    yield from ([f"P{at}", day, sign, one, sign, other] for at, (day, sign, one, other) in enumerate(found))
    yield ["Limite", "", "", LIMITS["Zinco"], "", LIMITS["Cloreto"]]


@pytest.mark.slow
@QUICK
@given(samples, st.sampled_from([long_rows, wide_rows]), savings)
def test_no_result_is_misread_in_silence(firm, found, shape, how):
    expected = [
        (
            f"p{at}",
            day,
            name.lower(),
            "complies" if value <= limit else "inconclusive" if sign else "violates",
        )
        for at, (day, sign, *values) in enumerate(found)
        for (name, limit), value in zip(LIMITS.items(), values, strict=True)
    ]
    results = results_in(firm, saved(list(shape(found)), how))
    assert [(r.point.lower(), r.date, r.parameter.lower()) for r in results] == [row[:3] for row in expected]
    for result, (*_, state) in zip(results, expected, strict=True):
        assert result.state == state or (result.state, result.flags) == (
            "inconclusive",
            ("notation_in_doubt",),
        )


@QUICK
@given(st.lists(st.tuples(figures, days), min_size=2, max_size=4), savings)
def test_no_limit_is_misread_in_silence(tmp_path, limits, how):
    rows = [
        [f"Substância {name}", limit, "mg/L", day] for name, (limit, day) in zip("abcd", limits, strict=False)
    ]
    (file := tmp_path / "limits.csv").write_text(
        saved([["Parâmetro", "Limite", "Unidade", "Válido de"], *rows], how), "utf-8"
    )
    try:
        read = read_limit_table(file)
    except VeredasError as refusal:
        if "a thousand times" in str(refusal):
            return
        raise
    assert [row.valid_from for row in read] == [day for _, day in limits]
    for row, (limit, _) in zip(read, limits, strict=True):
        near = (f"{limit * Decimal(share):.5f} mg/L".replace(".", ",") for share in ("1", "1.01"))
        assert [compare(result, row.limit).verdict for result in near] == ["complies", "violates"]
