import io
import json

import pytest

from tests.support.custody import load, members_of, places_with, zip_of
from tests.support.firm import pdf_of
from tests.support.model_server import completion
from tests.support.programmer import Programmer, citing, finish, repl
from tests.support.signing import PREPARER, REVIEWER, confirm_all, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.store import Store
from veredas_desktop.store.files import Originals

pytestmark = pytest.mark.slow

# Each stands in one place only, so a failure names the place that was missed.
SECRETS = (
    "zqtext zqolder zqname zqmember zqlocked zqtyped zqreason zqnote zqmemory zqquestion zqanswer".split()
)
SHARED = "Norma comum zqshared: 5 dias."


def erase(workspace, **target):
    return workspace.custody.erase(workspace.custody.plan_erasure(**target), by=REVIEWER)


def found_in(folder):
    return [word for word in SECRETS if places_with(folder, word)]


def paths(workspace):
    return [document.path for document in workspace.documents()]


def test_no_byte_of_an_erased_site_remains_and_every_run_still_opens_and_verifies(firm, server, tmp_path):
    workspace = firm.workspace
    load(firm, {"A/licença.txt": "zqolder 9 dias"})
    load(
        firm,
        {
            "A/licença.txt": "Fulano zqtext entrega em 10 dias.",
            "A/zqname.txt": "Outro prazo de 15 dias.",
            "A/pacote.zip": zip_of({"ata.txt": "zqmember 20 dias"}),
            "A/fechado.pdf": pdf_of("zqlocked 25 dias", password="abre"),
            "A/norma.txt": SHARED,
            "B/norma.txt": SHARED,
            "B/licença.txt": "Beltrano entrega em 30 dias.",
        },
    )
    workspace.corpus.unlock("A/fechado.pdf", "abre")
    store = Store(workspace.folder)
    store.extractions.add_transcription(
        workspace.corpus.document("A/fechado.pdf").sha256, (1, PREPARER, "", "zqtyped")
    )
    store.close()
    assert firm.command("memory", "add", "zqmemory", "--by", PREPARER, "--site", "A").status == 0
    wide, only_b = firm.ask(sites=()), firm.ask(sites=("B",))
    only_a = firm.ask("Prazos de zqquestion?", sites=("A",), terms=("zqtext", "dias"))
    reused = firm.ask(sites=(), fresh=False)
    free = Programmer(firm).ask(
        repl("print(llm_query(' '.join(context.values())))"),
        finish("zqanswer", citing("zqanswer", "A/licença.txt", "zqtext entrega")),
        sites=(),
    )
    of_a = next(finding for finding in wide.findings if finding.site == "A")
    for run in (wide, only_b, only_a, free):
        confirm_all(workspace, run)
    workspace.review.correct_finding(wide.id, of_a.id, by=PREPARER, statement="zqreason", reason="zqreason")
    workspace.review.note(wide.id, of_a.id, "zqnote", by=PREPARER)
    for run in (wide, only_b, only_a):
        sign(workspace, run.id, PREPARER, "Ciente." if run is only_b else "Ver zqname.txt.")
    untouched = workspace.run(only_b.id)
    workspace.backup()
    assert found_in(workspace.folder) == SECRETS

    printed = firm.command("erase", "--site", "a", "--by", REVIEWER, "--yes", "--json")
    assert set(printed.json["signed_runs"]) == {wide.id, only_a.id}
    assert printed.err.index(wide.id) < printed.err.index("A/licença.txt")
    assert printed.json["spared"] == ["B/norma.txt"]
    assert found_in(workspace.folder) == []
    assert paths(workspace) == ["B/licença.txt", "B/norma.txt"]
    assert [hit.path for hit in workspace.search("zqshared")] == ["B/norma.txt"]

    result = firm.command("verify", "--json").json
    assert (result["problems"], len(result["signers"]), result["erased"][0]["site"]) == ([], 1, "A")
    after = workspace.run(only_b.id)
    assert (after.findings, after.steps, after.erasures, after.stale) == (
        untouched.findings,
        untouched.steps,
        (),
        False,
    )
    for run in (wide, only_a, reused, free):
        after = workspace.run(run.id)
        assert (after.spend, after.coverage.counts) == (run.spend, run.coverage.counts)
        assert f"Erased by {REVIEWER}" in firm.command("show", run.id).out
        assert firm.command("trace", run.id).status == 0
        for suffix in (".zip", ".jsonl", ".xlsx", ".pdf") if run is wide else (".zip", ".jsonl"):
            workspace.export(run.id, tmp_path / f"out{suffix}")
        assert firm.command("verify", tmp_path / "out.zip", "--json").json["problems"] == []
    survivors = [f for f in workspace.run(wide.id).findings if f.state != "erased"]
    assert [f.citations[0].quote for f in survivors] == ["Beltrano entrega em 30 dias."]
    (backup,) = (workspace.folder / "backups").iterdir()
    with Workspace(backup) as copy:
        assert copy.verify().ok


def test_one_document_goes_with_its_copies_and_its_archive_but_not_its_neighbours(firm):
    secret = "zqtext 10 dias"
    inner = zip_of({"alvo.txt": secret})
    files = {"A/p.zip": zip_of({"in.zip": inner, "vizinho.txt": "Em 20 dias."}), "A/cópia.txt": secret}
    load(firm, {**files, "A/outro.txt": "Em 30 dias."})
    run = firm.ask()
    plan = firm.workspace.custody.plan_erasure(document="A/p.zip/in.zip/alvo.txt")
    assert plan.implied == ("A/cópia.txt", "A/p.zip", "A/p.zip/in.zip")
    firm.workspace.custody.erase(plan, by=REVIEWER)
    load(firm)
    assert (found_in(firm.workspace.folder), paths(firm.workspace)) == (
        [],
        ["A/outro.txt", "A/p.zip/vizinho.txt"],
    )
    after = firm.workspace.run(run.id)
    assert sorted(finding.state for finding in after.findings) == ["erased", "found", "found"]
    assert {entry.path for entry in after.coverage.documents} == {"[…]", *paths(firm.workspace)}
    erase(firm.workspace, document="A/outro.txt")
    assert (places_with(firm.workspace.folder, "outro.txt"), firm.workspace.verify().problems) == ([], ())
    assert len(firm.ask(fresh=False).findings) == 1


def test_a_finding_with_no_place_goes_with_the_call_that_made_it(firm, server):
    load(firm, {"A/a.txt": "zqtext", "A/b.txt": "Nada.", "B/b.txt": "Outra coisa."})
    server.script = lambda r: completion(
        r, [{"line": 99, "subject": "zqtext", "value": ""}] * ("zqtext" in r.text)
    )
    assert [finding.located for finding in firm.ask().findings] == [False]
    erase(firm.workspace, document="A/a.txt")
    assert found_in(firm.workspace.folder) == []


def test_a_reply_that_another_site_also_had_stays_with_that_site(firm):
    load(firm, {"A/a.txt": "Nada.", "B/b.txt": "Nada também."})
    firm.ask(sites=("A",))
    other = firm.ask(sites=("B",))
    erase(firm.workspace, site="A")
    reply = next(firm.workspace.asking.exchange(step).reply for step in other.steps if step.reply)
    assert (json.loads(reply), firm.workspace.run(other.id).erasures) == ({"records": []}, ())
    assert firm.plan(sites=("B",), fresh=False).calls == 0
    assert firm.ask(sites=("B",), fresh=False).status == "complete"


def test_a_reload_does_not_bring_it_back_and_says_so(firm):
    secret = "zqtext 10 dias"
    load(firm, {"A/a.txt": secret, "A/b.txt": "zqolder", "B/b.txt": "Em 20 dias."})
    erase(firm.workspace, site="A")
    report = load(firm)
    assert (report.erased, paths(firm.workspace), firm.workspace.corpus.files_not_loaded()) == (
        2,
        ["B/b.txt"],
        0,
    )

    load(firm, {"A/b.txt": "zqolder, editado", "C/renomeado.txt": secret})
    assert [entry.path for entry in firm.ask().coverage.unreadable] == ["A/b.txt", "C/renomeado.txt"]
    assert found_in(firm.workspace.folder) == []
    load(firm, {"C/novo.zip": zip_of({"dentro.txt": secret})})
    assert firm.workspace.corpus.document("C/novo.zip/dentro.txt").reason.code == "erased.file"
    assert (firm.workspace.search("zqtext"), firm.workspace.verify().problems) == ([], ())

    assert firm.command("readmit", 2, "--by", REVIEWER).status == 2
    assert firm.command("readmit", 1, "--by", REVIEWER).status == 0
    assert firm.command("erasures", "--json").json[0]["readmitted_by"] == REVIEWER
    load(firm)
    assert {hit.path for hit in firm.workspace.search("zqtext")} == {
        "A/a.txt",
        "C/renomeado.txt",
        "C/novo.zip/dentro.txt",
    }


def test_a_site_that_has_left_the_folder_can_still_be_erased(firm):
    load(firm, {"A/a.txt": "zqtext", "B/b.txt": "Nada."})
    (firm.folder / "A/a.txt").unlink()
    load(firm)
    assert found_in(firm.workspace.folder) == ["zqtext"]
    erase(firm.workspace, site="A")
    assert found_in(firm.workspace.folder) == []


def test_an_imported_run_is_erased_too_and_its_old_dossier_cannot_restore_it(firm, tmp_path):
    load(firm, {"A/zqname.txt": "zqtext 10 dias", "B/b.txt": "Em 20 dias."})
    run, first = firm.ask(), tmp_path / "first.zip"
    later = firm.ask()
    confirm_all(firm.workspace, run)
    firm.workspace.review.note(run.id, run.findings[0].id, "zqnote", by=PREPARER)
    sign(firm.workspace, run.id, PREPARER)
    firm.workspace.export(run.id, first)
    firm.workspace.export(later.id, tmp_path / "later.zip")
    with Workspace(tmp_path / "other") as other:
        other.import_dossier(first)
        erase(other, site="A")
        assert other.import_dossier(first).outcome == "ahead"
        with pytest.raises(VeredasError, match="was erased here"):
            other.import_dossier(tmp_path / "later.zip")
        assert (found_in(other.folder), other.verify().problems) == ([], ())
        assert other.corpus.stored_page(run.findings[1].citations[0].extraction, 1)[0].text == "Em 20 dias."
        other.export(run.id, tmp_path / "erased.zip")
    assert not any(b"zq" in data for data in members_of(tmp_path / "erased.zip").values())
    with Workspace(tmp_path / "third") as third:
        third.import_dossier(tmp_path / "erased.zip")
        assert [finding.state for finding in third.run(run.id).findings] == ["found", "erased"]
        assert third.verify().problems == ()
    # A dossier never destroys anything: the sender's erasure is only reported.
    assert firm.workspace.import_dossier(tmp_path / "erased.zip").outcome == "forward"
    assert (firm.workspace.verify().problems, len(firm.workspace.search("zqtext"))) == ((), 1)
    erase(firm.workspace, site="A")
    assert (found_in(firm.workspace.folder), firm.workspace.verify().problems) == ([], ())


def test_nothing_is_erased_without_a_yes_a_name_or_the_facts_that_were_shown(firm, monkeypatch):
    load(firm, {"A/a.txt": "zqtext 10 dias"})
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    for arguments, cause in [
        (["--site", "A", "--by", REVIEWER], "Nothing was erased"),
        (["--site", "A", "--by", " ", "--yes"], "Give the name"),
        (["--site", "Z", "--by", REVIEWER, "--yes"], "no site"),
        (["A/z.txt", "--by", REVIEWER, "--yes"], "no document"),
        (["--by", REVIEWER, "--yes"], "either"),
        (["A/a.txt", "--site", "A", "--by", REVIEWER, "--yes"], "either"),
    ]:
        printed = firm.command("erase", *arguments)
        assert (printed.status, cause in printed.err) == (2, True)
    shown = firm.workspace.custody.plan_erasure(site="A")
    firm.ask()
    with pytest.raises(VeredasError, match="no longer those that you were shown"):
        firm.workspace.custody.erase(shown, by=REVIEWER)
    assert len(firm.workspace.search("zqtext")) == 1

    made_before = firm.plan()
    erase(firm.workspace, site="A")
    with pytest.raises(VeredasError, match="erased after this plan"):
        firm.workspace.ask(made_before)


def test_an_erasure_that_was_cut_short_is_reported_and_then_finished(firm, monkeypatch):
    def refuse(*_):
        raise PermissionError("in use")

    load(firm, {"A/a.txt": "zqtext"})
    with monkeypatch.context() as patch:
        patch.setattr(Originals, "delete", refuse)
        with pytest.raises(VeredasError, match="still on disk"):
            erase(firm.workspace, site="A")
    assert [problem.code for problem in firm.workspace.verify().problems] == ["problem.erasure_unfinished"]
    assert firm.command("verify").status == 0
    assert found_in(firm.workspace.folder) == []


@pytest.mark.parametrize("by_an_earlier_version", [False, True])
def test_of_a_linked_backups_folder_only_this_workspace_s_copies_go(firm, tmp_path, by_an_earlier_version):
    workspace, disk = firm.workspace, tmp_path / "disk"
    (disk / "2026-01-01T000000-000000.part").mkdir(parents=True)
    (disk / "photos.zip").write_text("x")
    with Workspace(tmp_path / "other") as other:
        other.backup(disk)
        other.add_reviewer(PREPARER, "x")
        other.backup(disk)
    theirs = set(disk.rglob("*"))
    (workspace.folder / "backups").symlink_to(disk)
    load(firm, {"A/a.txt": "zqtext 5 dias", "B/b.txt": "Nada."})
    if by_an_earlier_version:
        firm.ask()
    ours = workspace.backup()
    if by_an_earlier_version:
        (workspace.folder / "backups.made").unlink()
    plan = workspace.custody.plan_erasure(site="A")
    assert (plan.backups, plan.other_backups) == (1, 2)
    workspace.custody.erase(plan, by=REVIEWER)
    assert (ours.exists(), theirs <= set(disk.rglob("*")), places_with(disk, "zqtext")) == (False, True, [])


def test_work_beside_a_running_erasure_says_so_and_reports_no_tampering(firm, tmp_path):
    load(firm, {"A/a.txt": "5 dias", "B/b.txt": "6 dias"})
    workspace, run, said = firm.workspace, firm.ask(), []

    def meanwhile(progress):
        if progress.activity.code == "erasing.sweeping":
            for work in (
                workspace.verify,
                workspace.backup,
                lambda: workspace.export(run.id, tmp_path / "a.pdf"),
            ):
                with pytest.raises(VeredasError, match="is erasing documents"):
                    work()
                said.append(work)

    workspace.custody.erase(workspace.custody.plan_erasure(site="A"), by=REVIEWER, on_progress=meanwhile)
    assert (len(said), (workspace.folder / "backups").exists(), workspace.verify().ok) == (3, False, True)
