"""What becomes of decisions, and of rows that a reviewer added, when their files change."""

import pytest

from tests.support.firm import pdf_of
from tests.support.readings import ask, condition, fields, reader
from tests.support.register import BY, FILES, MINE, item, update, view
from veredas_desktop.domain.findings import Excerpt

LICENCE, SHEET = "Mina/licenca.txt", "Mina/Laudos/agua.csv"
MISSED = "Cercar a nascente"
WHOLE = f"{MINE}\n{MISSED} em 10 dias."


def review(firm):
    """Confirms the first condition and the violation, corrects the third, and adds one."""
    workspace, run = firm.workspace, ask(firm, "conditions", sites=("Mina",), fresh=False)
    ids = {fields(finding).get("item"): finding.id for finding in run.findings}
    workspace.decide(run.id, ids["1"], "confirm", by=BY)
    workspace.review.correct_finding(run.id, ids["3"], by=BY, fields={"due": "01/09/2026"})
    workspace.review.add_finding(run.id, [Excerpt(LICENCE, quote=MISSED)], MISSED, by=BY, state="overdue")
    run = ask(firm, "exceedances", fresh=False)
    workspace.decide(run.id, next(f.id for f in run.findings if f.state == "violates"), "confirm", by=BY)


def decided(firm):
    now = view(firm)
    return [row.verdict.kind for row in (*now.obligations, *now.violations) if row.verdict]


def told(firm, **options):
    return sorted((each.cause, each.what.code.split(".")[1]) for each in view(firm, **options).unapplied)


@pytest.fixture
def firm(firm):
    update(firm, FILES | {LICENCE: WHOLE})
    review(firm)
    return firm


def test_decisions_stand_on_lines_that_a_new_copy_leaves_unchanged(firm):
    before = view(firm).obligations
    firm.load(
        {
            LICENCE: WHOLE.replace("do forno", "da caldeira").replace("Item |", "Anexo I\nItem |"),
            SHEET: FILES[SHEET] + "\n10/06/2026;P1;Zinco;0,1;mg/L;0,18",
        }
    )
    assert told(firm) == []
    update(firm, {})
    assert (decided(firm), told(firm)) == (["confirmed", "corrected", "added", "confirmed"], [])
    assert [row for row in view(firm).obligations if row.verdict] == [row for row in before if row.verdict]
    assert firm.workspace.register.finding(before[-1].id).statement == MISSED


def test_a_pdf_saved_again_keeps_its_decisions(firm):
    text = MINE.replace("7/2026", "11/2026")
    update(firm, {"Porto/licenca.pdf": pdf_of(text)})
    run = ask(firm, "conditions", sites=("Porto",), fresh=False)
    for finding in run.findings:
        firm.workspace.decide(run.id, finding.id, "confirm", by=BY)
    update(firm, {"Porto/licenca.pdf": pdf_of(text) + b"\n"})
    now = view(firm, site="Porto")
    assert ([bool(row.verdict) for row in (*now.licences, *now.obligations)], now.unapplied) == (
        [True] * 4,
        [],
    )


def test_a_decision_on_changed_words_is_told_of_until_it_is_made_again(firm):
    changed = WHOLE.replace("aquática", "terrestre").replace("10 dias.", "90 dias.")
    update(firm, {LICENCE: changed, SHEET: FILES[SHEET].replace("0,9", "0,8")})
    assert decided(firm) == ["confirmed"]
    assert told(firm) == [("changed", "added"), ("changed", "confirmed"), ("changed", "corrected")]
    assert told(firm, site="Pedreira") == []
    assert "3 decisions" in firm.command("register", "obligations").err
    [line] = [line for line in firm.command("register", "unapplied").out.splitlines() if MISSED in line]
    assert f"Added by {BY}" in line
    assert f"cites in {LICENCE} has changed" in line
    cautions = firm.workspace.register.export(firm.folder.parent / "a.ics", site="Mina")
    assert "3 decisions" in " ".join(cautions)
    review(firm)
    assert (decided(firm), told(firm)) == (["confirmed", "corrected", "added", "confirmed"], [])


def test_a_condition_that_grows_beyond_its_cited_lines_is_not_taken_as_decided(firm):
    def conditions(lines):
        return [
            condition(n, text[4:25], "30 dias", item="1") for n, text in lines.items() if text[:3] == "1 -"
        ]

    def read(text):
        firm.load({"Porto/licenca.txt": text})
        firm.server.script = reader(conditions)
        return ask(firm, "conditions", sites=("Porto",), fresh=False)

    head = MINE[: MINE.index("Item |")].replace("7/2026", "11/2026")
    run = read(text := f"{head}Condicionantes\n1 - Apresentar em 30 dias o estudo de ruído\n")
    firm.workspace.decide(run.id, next(f.id for f in run.findings if "item" in fields(f)), "confirm", by=BY)
    read(f"{text}e executar as obras de contenção.")
    [row] = view(firm, site="Porto").obligations
    assert ("contenção" in row.text, row.verdict, told(firm)) == (True, None, [("row", "confirmed")])


def test_a_renamed_site_or_a_removed_file_is_told_of_until_it_is_dismissed(firm):
    (firm.folder / SHEET).unlink()
    (firm.folder / "Mina").rename(firm.folder / "Norte")
    update(firm, {})
    moved = [("moved", kind) for kind in ("added", "confirmed", "corrected")]
    assert (decided(firm), told(firm, site="Norte")) == ([], [("gone", "confirmed"), *moved])
    assert firm.command("register", "unapplied", "--site", "Pedreira", "--dismiss", "--json").json == []
    assert len(firm.command("register", "unapplied", "--dismiss", "--json").json) == 4
    assert told(firm) == []


def test_a_renamed_file_keeps_its_decisions_and_an_erased_one_is_not_spoken_of(firm):
    workspace = firm.workspace
    (firm.folder / LICENCE).rename(firm.folder / "Mina/LO.txt")
    update(firm, {})
    assert (item(firm, 3).verdict.kind, told(firm)) == ("corrected", [])
    workspace.custody.erase(workspace.custody.plan_erasure(site="Mina"), by=BY)
    assert told(firm) == []


def test_two_rows_added_on_the_same_words_are_both_kept(firm):
    run = ask(firm, "conditions", sites=("Mina",), fresh=False)
    firm.workspace.review.add_finding(run.id, [Excerpt(LICENCE, quote=MISSED)], "Manter a cerca", by=BY)
    assert decided(firm).count("added") == 2
