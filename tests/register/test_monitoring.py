"""Results by point and parameter, and their plots."""

import tempfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.firm import Firm
from tests.support.model_server import ModelServer
from tests.support.readings import AS_OF, ask
from tests.support.register import BY, HEAD, supply, update
from veredas_desktop import VeredasError


def sheet(*rows):
    return HEAD + "\n".join(rows)


def test_a_plot_converts_units_marks_bounds_and_names_what_it_leaves_out(firm):
    rows = (
        "10/02/2026;P1;Zinco;0,9;mg/L;0,18",
        "10/03/2026;P-1;Zinco;<0,01;mg/L;0,18",
        "10/04/2026;P1;Zinco;50;µg/L;180",
        "10/05/2026;P1;Zinco;frasco quebrado;mg/L;0,18",
        "10/11/2026;P1;Zinco;0,1;mg/L;0,18",
    )
    update(firm, {"Mina/Laudos/agua.csv": sheet(*rows)})
    register = firm.workspace.register
    [series] = register.series(as_of=AS_OF)
    plot = register.plot(series, as_of=AS_OF)
    assert [(point.day.month, point.sign, point.value, point.maximum) for point in plot.drawn] == [
        (2, "", 0.9, 0.18),
        (3, "<", 0.01, 0.18),
        (4, "", 0.05, 0.18),
    ]
    assert (plot.unit, [row.sampled for row in plot.not_drawn]) == ("mg/L", [date(2026, 5, 10)])
    cell = register.finding(plot.drawn[1].row.id).citations[0]
    assert (cell.cell[-1], "<0,01" in cell.quote) == ("3", True)


def test_two_names_become_one_point(firm):
    rows = ("10/02/2026;P1;Zinco;0,9;mg/L;0,18", "10/03/2026;Jusante;Zinco;0,1;mg/L;0,18")
    update(firm, {"Mina/Laudos/agua.csv": sheet(*rows)})
    register = firm.workspace.register
    assert [series.results for series in register.series()] == [1, 1]
    fact = supply(firm, register.results(point="jusante")[0], "same_point", "P1")
    assert [series.results for series in register.series()] == [2]
    register.withdraw(fact.id, by=BY, reason="Engano.")
    assert len(register.series()) == 2


def test_a_point_that_no_result_has_is_refused_and_not_answered_with_nothing(firm):
    update(firm)
    with pytest.raises(VeredasError, match="P1"):
        firm.workspace.register.results(point="P7")


def test_a_rejected_violation_is_no_longer_one(firm):
    update(firm)
    run = ask(firm, "exceedances", fresh=False)
    [violation] = [finding for finding in run.findings if finding.state == "violates"]
    firm.workspace.decide(run.id, violation.id, "reject", by=BY, reason="Amostra trocada.")
    register = firm.workspace.register
    assert register.view().violations == []
    assert [row.state for row in register.results()] == ["inconclusive", "complies"]


ROWS = st.builds(
    "10/0{}/2026;P{};Zinco;{};mg/L;0,18".format,
    st.integers(1, 2),
    st.integers(1, 2),
    st.sampled_from(["0,1", "0,9", "<0,01"]),
)
EDITS = st.tuples(st.sampled_from("abc"), st.none() | st.lists(ROWS, min_size=1, max_size=3))


@pytest.mark.slow
@settings(max_examples=6)
@given(st.lists(EDITS, min_size=2, max_size=5))
def test_results_kept_through_any_edits_are_those_of_reading_the_folder_afresh(edits):
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        firms = []
        for name in ("stepwise", "afresh"):
            (root := Path(scratch) / name).mkdir()
            firms.append(Firm(root, server, text_in_process=True))
        files = {"Mina/Laudos/antigo.csv": sheet("10/01/2026;P1;Zinco;0,1;mg/L;0,18")}
        for name, rows in edits:
            if rows:
                files[f"Mina/Laudos/{name}.csv"] = sheet(*rows)
            elif files.pop(f"Mina/Laudos/{name}.csv", None):
                (firms[0].folder / f"Mina/Laudos/{name}.csv").unlink()
            update(firms[0], files)
        update(firms[1], files)
        with firms[0].workspace as stepwise, firms[1].workspace as afresh:
            assert sorted(stepwise.register.results()) == sorted(afresh.register.results())
            assert afresh.register.results()
