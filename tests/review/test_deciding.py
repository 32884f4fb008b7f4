"""Correcting, noting, adding and undoing: the original stays, and the totals follow."""

import random

import pytest

from tests.support.firm import conditions, pdf_of
from tests.support.readings import ask, fields, reader
from tests.support.reviews import BY, LICENCE, OTHER, answer, quick_loading, record  # noqa: F401
from tests.support.signing import sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.domain.findings import Citation, Excerpt, FieldValue, Finding
from veredas_desktop.domain.listing import Listing, doubts, totals
from veredas_desktop.domain.pages import Box
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text, restated, review_lines

pytestmark = pytest.mark.usefixtures("quick_loading")


@pytest.fixture
def run(firm):
    firm.load({"A/a.txt": conditions(3), "B/b.pdf": pdf_of("Capa", "Cercar o poço até março\nPintar o muro")})
    return firm.ask()


def test_a_correction_keeps_the_original_and_changes_the_totals(firm):
    firm.load({"Mina/LO 7-2025.txt": LICENCE})
    firm.server.script = reader()
    workspace, run = firm.workspace, ask(firm, "conditions")
    first = run.findings[1]
    assert "1 overdue · 1 upcoming" in answer(run)

    changes = {"due": "5/4/2025", "delivered": "01/04/2025"}
    workspace.review.correct_finding(run.id, first.id, by=BY, state="met", fields=changes)
    workspace.decide(run.id, first.id, "confirm", by=OTHER)

    run = workspace.run(run.id)
    now = run.findings[1]
    assert "1 upcoming · 1 met" in answer(run)
    assert totals(run.findings) == {"Mina": {"upcoming": 1, "met": 1, "valid": 1}}
    assert (now.original, now.decision.by) == (first, OTHER)
    assert [field.value for field in now.fields if field.name == "due"] == ["2025-04-05"]
    assert now.statement.endswith("2025-04-05")
    assert review_lines(now, Language()) == [
        "Corrected in review — State: Overdue → Met; Due: 05/03/2025 → 05/04/2025; Delivered: — → 01/04/2025."
    ]
    with pytest.raises(VeredasError, match="31/02/2025"):
        workspace.review.correct_finding(run.id, first.id, by=BY, fields={"due": "31/02/2025"})

    back = {"due": "05/03/2025", "delivered": ""}
    assert (
        workspace.review.correct_finding(run.id, first.id, by=BY, state="overdue", fields=back).correction
        is None
    )


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Ferro · 5 mg/L · PM-01", "Ferro · 0,5 mg/L · PM-01"),
        ("Ferro · 5 mg/L · limite 15,5 · 5/2026", "Ferro · 0,5 mg/L · limite 15,5 · 5/2026"),
        ("Ferro · 5 mg/L · ponto 5", "Ferro: 0,5"),
    ],
)
def test_a_statement_follows_its_value_and_no_other_number(statement, expected):
    def having(value):
        values = FieldValue(name="subject", text="Ferro"), FieldValue(name="result", text=value)
        return Finding(id="f", statement=statement, state="violates", fields=values)

    assert restated(having("5"), having("0,5")) == expected


def test_rejected_findings_leave_the_count(firm, run):
    for count, finding in zip((2, 1, 0), run.findings, strict=True):
        firm.workspace.decide(run.id, finding.id, "reject", by=BY, reason="não é prazo")
        headline = Language().say(firm.workspace.run(run.id).answer[0])
        assert headline.startswith(f"{count} finding" if count else "No finding stands")


def test_a_missed_finding_is_cited_from_a_quote_a_box_or_a_bare_region(firm, run):
    def add(**where):
        return firm.workspace.review.add_finding(run.id, [Excerpt("B/b.pdf", **where)], "Cerca", by=BY)

    (firm.folder / "B/b.pdf").unlink()
    firm.load()
    quoted, boxed = add(quote="Cercar o poço"), add(page=2, box=Box(0.1, 0.1, 0.9, 0.122))
    region = add(page=2, box=Box(0.5, 0.5, 0.75, 0.6))
    assert [f.citations[0].quote for f in (quoted, boxed, region)] == [
        "Cercar o poço",
        "Cercar o poço até março",
        "",
    ]
    assert (region.flags, region.citations[0].boxes[0].box) == (("region_only",), (0.5, 0.5, 0.75, 0.6))
    assert (boxed.site, boxed.citations[0].page, boxed.decision.verdict) == ("B", 2, "confirm")
    assert answer(firm.workspace.run(run.id)).startswith("6 findings in 2 documents.")
    for wrong, cause in [
        ({"quote": "derrubar a mata"}, "not in B/b.pdf"),
        ({"page": 3, "box": Box(0, 0, 1, 1)}, "has 2 pages"),
        ({"page": 2, "box": Box(0.5, 0, 0.2, 1)}, "left, top"),
        ({"page": 2, "ranges": ((3, 9000),)}, "select the evidence"),
    ]:
        with pytest.raises(VeredasError, match=cause):
            add(**wrong)


def test_undoing_walks_back_through_every_state(firm, run):
    workspace, dice, states = firm.workspace, random.Random(6), [run.findings]
    for turn in range(40):
        key = dice.choice(states[-1]).id
        dice.choice(
            [
                lambda key, _: workspace.decide(run.id, key, "confirm", by=BY),
                lambda key, text: workspace.decide(run.id, key, "reject", by=BY, reason=text),
                lambda key, text: workspace.review.correct_finding(
                    run.id, key, by=BY, fields={"value": text}
                ),
                lambda key, text: workspace.review.note(run.id, key, text, by=BY),
                lambda _, text: workspace.review.add_finding(
                    run.id, [Excerpt("B/b.pdf", quote="muro")], text, by=BY
                ),
            ]
        )(key, f"{turn} meses")
        states.append(workspace.run(run.id).findings)
    with Workspace(workspace.folder) as afresh:
        assert afresh.run(run.id) == workspace.run(run.id)
    for earlier in reversed(states[:-1]):
        workspace.review.undo(run.id, by=BY)
        assert workspace.run(run.id).findings == earlier
    with pytest.raises(VeredasError, match="nothing to undo"):
        workspace.review.undo(run.id, by=BY)
    assert (len(workspace.run(run.id).acts), workspace.verify().ok) == (80, True)


def test_nobody_undoes_the_work_of_another(firm, run):
    workspace = firm.workspace
    workspace.decide(run.id, run.findings[0].id, "confirm", by=BY)
    workspace.decide(run.id, run.findings[0].id, "reject", by=OTHER, reason="repetido")
    workspace.review.undo(run.id, by=BY.upper())
    assert workspace.run(run.id).findings[0].decision.by == OTHER
    added = workspace.review.add_finding(run.id, [Excerpt("B/b.pdf", quote="muro")], "Muro", by=BY)
    workspace.review.note(run.id, added.id, "Conferido em campo.", by=OTHER)
    with pytest.raises(VeredasError, match="Reject it instead"):
        workspace.review.undo(run.id, by=BY)


def test_changes_after_a_signature_are_addenda_and_what_was_signed_stays(firm, run):
    workspace, first = firm.workspace, run.findings[0]
    for finding in run.findings:
        workspace.decide(run.id, finding.id, "confirm", by=BY)
    sign(workspace, run.id, BY)
    signed = workspace.run(run.id)
    workspace.review.correct_finding(run.id, first.id, by=OTHER, fields={"value": "12 dias"}, reason="errata")
    sign(workspace, run.id, OTHER)
    workspace.review.undo(run.id, by=BY)

    run = workspace.run(run.id)
    assert [(act.kind, act.by, act.signatures) for act in run.addenda] == [
        ("correct", OTHER, 1),
        ("undo", BY, 2),
    ]
    assert f"(errata; Value: 11 dias → 12 dias; before: Confirmed by {BY})" in act_text(
        run.addenda[0], Language()
    )
    assert (run.as_signed[0].findings, run.as_signed[0].answer) == (signed.findings, signed.answer)
    assert [fields(each.findings[0])["value"] for each in run.as_signed] == ["11 dias", "12 dias"]
    assert (run.as_signed[1].undecided, run.undecided, workspace.verify().ok) == (0, 1, True)


def test_what_a_failed_transaction_wrote_is_not_remembered(firm, run):
    def fail():
        with firm.workspace._store.transaction():
            firm.workspace.decide(run.id, run.findings[0].id, "confirm", by=BY)
            assert firm.workspace.run(run.id).undecided == 2
            raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        fail()
    firm.workspace.decide(run.id, run.findings[1].id, "confirm", by=BY)
    assert [bool(f.decision) for f in firm.workspace.run(run.id).findings] == [False, True, False]


def test_doubtful_findings_come_first_in_order_of_gravity(firm, run):
    cited = run.findings[0].citations[0]
    kinds = {
        "other": {"flags": ("line_added",)},
        "value_not_in_quote": {"flags": ("value_not_in_lines",)},
        "hidden_text": {"citations": (cited.model_copy(update={"warnings": ("hidden_text",)}),)},
        "low_confidence": {"flags": ("line_added", "low_confidence")},
        "approximate": {"citations": (Citation(**{**dict(cited), "status": "approximate"}),)},
        "not_located": {"citations": (Citation(status="not_found", quote="x"),)},
    }
    made = [run.findings[0].model_copy(update={"id": name, **change}) for name, change in kinds.items()]
    findings = record(firm.workspace, run, made).findings
    assert [f.id for f in Listing().of(findings)] == [*reversed(kinds), *(f.id for f in run.findings)]
    assert [doubts(finding)[0] for finding in made] == list(kinds)
    assert [f.id for f in Listing(kind="hidden_text").of(findings)] == ["hidden_text"]
    assert Listing(text="LAUDO 13", site="A").of(findings) == [run.findings[2]]
