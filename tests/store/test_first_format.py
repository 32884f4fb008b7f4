"""Every version must open what the first one wrote. The fixtures are never made again."""

import json
import zipfile
from datetime import date
from pathlib import Path

import pytest

from tests.support.custody import places_with
from tests.support.signing import PREPARER, REVIEWER, sign
from veredas_desktop import Workspace
from veredas_desktop.workspace.standalone import verify_dossier

FIXTURES = Path(__file__).parents[1] / "fixtures"
DOSSIER = FIXTURES / "first-format-dossier.zip"
WRITTEN = json.loads((FIXTURES / "first-format.json").read_text("utf-8"))


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(FIXTURES / "first-format.zip") as archive:
        archive.extractall(tmp_path / "old")
    with Workspace(tmp_path / "old") as workspace:
        yield workspace


def check_the_fixed_run(workspace, run):
    corrected, rejected = run.findings
    assert (corrected.statement, corrected.notes[0].text) == ("Laudo em 90 dias", "Conferido na página 2.")
    assert (rejected.decision.reason, rejected.citations[0].cell[-2:]) == ("Não é condicionante.", "A2")
    assert [(s.by, s.role) for s in run.signatures] == [(PREPARER, "preparer"), (REVIEWER, "reviewer")]
    assert (len(run.addenda), run.samples[0].checked, run.stale) == (1, 1, False)
    citation = corrected.citations[0]
    assert "laudo em 90 dias" in workspace.corpus.stored_page(citation.extraction, citation.page)[0].text
    assert workspace.corpus.draw_page(citation.extraction, citation.page, 100).rgb


def test_the_first_workspace_opens_whole_and_verifies(old):
    result = old.verify()
    assert result.problems == ()
    assert {run.id: run.head for run in result.runs} == WRITTEN["heads"]
    assert {s.name: s.fingerprint for s in result.signers if s.known} == WRITTEN["fingerprints"]
    free, fixed, wide = (old.run(summary.id) for summary in old.runs())
    check_the_fixed_run(old, fixed)
    assert (free.conclusion, free.findings[0].decision.verdict) == ("Um prazo, de 15 dias.", "confirm")
    assert "Resposta ao ofício" in str([old.asking.exchange(step).prompt for step in free.steps])
    assert (wide.erasures[0].site, [f.state for f in wide.findings].count("erased")) == ("Campo", 1)
    assert (len(old.documents()), [hit.path for hit in old.search("recibos entrega")]) == (
        6,
        ["Serra/anexos.zip/recibo.txt"],
    )
    assert [note.text for note in old.notes.all()] == ["O poço PM-01 também é chamado de poço 1."]


def test_it_can_still_be_signed_and_erased(old):
    free = old.runs()[0]
    assert sign(old, free.id, REVIEWER).role == "reviewer"
    old.custody.erase(old.custody.plan_erasure(site="Serra"), by=REVIEWER)
    assert (old.verify().problems, places_with(old.folder, "hidrômetro")) == ((), [])


def test_the_first_dossier_verifies_and_opens_whole(tmp_path):
    result = verify_dossier(DOSSIER)
    assert (result.problems, result.runs[0].head) == ((), WRITTEN["heads"][result.runs[0].id])
    assert {signer.name: signer.fingerprint for signer in result.signers} == WRITTEN["fingerprints"]
    with Workspace(tmp_path) as workspace:
        check_the_fixed_run(workspace, workspace.run(workspace.import_dossier(DOSSIER).run))
        assert workspace.verify().problems == ()


def test_the_runs_and_decisions_of_a_first_workspace_feed_the_register(tmp_path):
    with zipfile.ZipFile(FIXTURES / "first-format-conditions.zip") as archive:
        archive.extractall(tmp_path)
    with Workspace(tmp_path) as workspace:
        rows = workspace.register.view(as_of=date(2026, 10, 20), site="Mina").obligations
        assert [(row.item, row.state, row.due, row.verdict and row.verdict.confirmed_by) for row in rows] == [
            ("1", "met", date(2026, 4, 1), "Revisora de Teste"),
            ("2", "not_triggered", None, None),
            ("3", "overdue", date(2026, 10, 19), None),
        ]
        assert workspace.verify().problems == ()
