"""Accepting the compliant results by a recorded sample."""

import openpyxl
import pymupdf
import pytest

from tests.support.signing import PREPARER, REVIEWER, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.domain.review import draw
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text

HEAD = "Coleta;Ponto;Parâmetro;Resultado;Unidade;Limite\n"
COMPLIANT = "".join(f"10/02/2026;P{n};Zinco;0,1;mg/L;0,18\n" for n in range(20))
OTHERS = """10/02/2026;P20;Zinco;0,9;mg/L;0,18
ontem;P21;Zinco;0,1;mg/L;0,18
10/02/2026;P22;Boro;0,1;mg/L;
"""


@pytest.fixture
def run(firm):
    firm.load({"Mina/Laudos/r.csv": HEAD + COMPLIANT + OTHERS})
    return firm.ask("?", recipe="exceedances")


def confirm(firm, run, ids):
    for finding in ids:
        firm.workspace.decide(run.id, finding, "confirm", by=PREPARER)


def accepted(firm, run):
    sample = firm.workspace.review.sample_rest(run.id, by=PREPARER, size=5, seed="x")
    confirm(firm, run, sample.drawn)
    return firm.workspace.review.accept_rest(run.id, by=PREPARER)


def signed(firm, run):
    accepted(firm, run)
    confirm(firm, run, [f.id for f in firm.workspace.run(run.id).findings if f.awaits_decision])
    sign(firm.workspace, run.id, PREPARER)
    return firm.workspace.run(run.id)


def test_violating_flagged_and_unjudged_rows_are_left_to_decide(firm, run):
    sample = accepted(firm, run)
    after = firm.workspace.run(run.id)
    assert (sample.state, len(sample.population), sample.accepted.count, sample.bound) == (
        "accepted",
        20,
        15,
        8,
    )
    assert sample.drawn == draw(sample.population, 5, "x")
    assert [f.statement[:3] for f in after.findings if f.awaits_decision] == ["P20", "P21", "P22"]
    assert sum(bool(f.decision and f.decision.by_sample) for f in after.findings) == 15
    assert act_text(after.acts[-1], Language()) == "Accepted 15 findings on sample 1, without checking each"
    with pytest.raises(VeredasError, match="3 findings"):
        sign(firm.workspace, run.id, PREPARER)


def test_results_with_no_limit_are_sampled_only_when_asked(firm, run):
    assert len(firm.workspace.review.sample_rest(run.id, by=PREPARER, without_verdict=True).population) == 21


def test_an_unfinished_or_failed_sample_bars_acceptance_and_another_draw(firm, run):
    review = firm.workspace.review
    first, *others = review.sample_rest(run.id, by=PREPARER, size=3).drawn
    confirm(firm, run, others)
    for cause in ("1 finding left", "rejected or corrected"):
        for act in (review.accept_rest, review.sample_rest):
            with pytest.raises(VeredasError, match=cause):
                act(run.id, by=PREPARER)
        review.correct_finding(run.id, first, by=PREPARER, fields={"result": cause})


def test_it_lapses_when_a_sampled_finding_is_rejected_later(firm, run):
    sample = accepted(firm, run)
    firm.workspace.decide(run.id, sample.drawn[0], "reject", by=REVIEWER, reason="É do branco.")
    after = firm.workspace.run(run.id)
    assert (after.rest_samples[0].state, after.undecided) == ("failed", 18)


def test_undoing_it_keeps_a_decision_made_since(firm, run):
    sample = accepted(firm, run)
    unseen = next(finding for finding in sample.population if finding not in sample.drawn)
    firm.workspace.decide(run.id, unseen, "reject", by=REVIEWER, reason="Duplicado.")
    assert firm.workspace.review.undo(run.id, by=PREPARER).kind == "accept_rest"
    after = firm.workspace.run(run.id)
    assert (after.rest_samples[0].state, after.undecided) == ("clean", 17)


def test_it_is_not_carried_over_as_if_each_had_been_checked(firm, run):
    accepted(firm, run)
    again = firm.ask("?", recipe="exceedances")
    assert firm.workspace.review.carry_over(again.id, run.id, by=PREPARER) == 5


@pytest.mark.slow
def test_it_is_signed_shown_in_the_papers_and_travels(firm, run, tmp_path):
    final = signed(firm, run)
    for name in ("run.zip", "run.xlsx", "run.pdf"):
        firm.workspace.export(run.id, tmp_path / name)
    cells = [
        cell
        for sheet in openpyxl.load_workbook(tmp_path / "run.xlsx")
        for row in sheet.values
        for cell in row
    ]
    # Each result, and its two citations.
    assert cells.count("Accepted by sample") == 3 * 15
    paper = " ".join(" ".join(page.get_text().split()) for page in pymupdf.open(tmp_path / "run.pdf"))
    assert "at most 8 of the 20 are wrong" in paper
    with Workspace(tmp_path / "other") as other:
        other.import_dossier(tmp_path / "run.zip")
        arrived = other.run(run.id)
        assert (arrived.rest_samples, arrived.findings) == (final.rest_samples, final.findings)
        assert other.verify().problems == ()


@pytest.mark.slow
def test_it_survives_an_erasure(firm, run):
    signed(firm, run)
    workspace = firm.workspace
    workspace.tables.assign_class("Mina", "P1", 2, by=PREPARER)
    workspace.custody.erase(workspace.custody.plan_erasure(site="Mina"), by=REVIEWER)
    after = workspace.run(run.id)
    assert (after.rest_samples[0].state, after.undecided, workspace.verify().problems) == ("accepted", 0, ())
    assert workspace.tables.water_classes() == []


def test_the_commands(firm, run):
    drawn = firm.command("sample", "rest", run.id, "--by", PREPARER, "--size", 2, "--json").json
    assert firm.command("sample", "accept", run.id, "--by", PREPARER).status == 2
    confirm(firm, run, drawn["drawn"])
    assert "accepted 18 findings" in firm.command("sample", "accept", run.id, "--by", PREPARER).out
    assert firm.command("show", run.id, "--json").json["rest_samples"][0]["accepted"]["count"] == 18
