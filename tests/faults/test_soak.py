"""Kills a load, a run, a signature and an export at random moments, at least a hundred times in all."""

import json
import os
import random
import re
import shutil
import time
import zipfile
from collections import Counter
from decimal import Decimal

import openpyxl
import pymupdf
import pytest

from tests.support.custody import load
from tests.support.firm import conditions, pdf_of
from tests.support.in_process import PoolWithoutProcesses
from tests.support.model_server import finds_deadlines
from tests.support.programmer import Programmer, finish, repl
from tests.support.signing import PASSPHRASE, PREPARER, confirm_all, sign
from veredas_desktop import Workspace
from veredas_desktop.freecode.sandbox.session import choose_kind
from veredas_desktop.workspace.standalone import verify_dossier

if os.name == "nt":
    pytest.skip("The victims are forked.", allow_module_level=True)

from tests.support.victims import Victim, settles

pytestmark = pytest.mark.slow

ASK = ("ask", "Quais são os prazos?", "--all", "--yes")


def kills(firm, commands, count, until=lambda: True):
    """Each time on a new copy of the workspace, and within the time that the work takes undisturbed.

    It goes on past `count` until the kills have reached what `until` asks for, and fails if they never do.
    """
    chance, seconds, killed = random.Random(count), None, 0
    for attempt in range(10 * count + 40):
        folder = shutil.copytree(firm.workspace.folder, firm.workspace.folder.with_name(f"copy-{attempt}"))
        firm.server.requests.clear()
        firm.server.billed.clear()
        victim = Victim([("-w", folder, *command) for command in commands])
        lived = victim.kill_after(200 if seconds is None else chance.uniform(0, seconds))
        assert set(victim.statuses) <= {0, 3}
        assert settles(victim.survivors) == []
        if len(victim.statuses) == len(commands):
            seconds = lived
            continue
        with Workspace(folder) as workspace:
            assert workspace.verify().problems == ()
            yield workspace, victim
            assert workspace.verify().problems == ()
        if (killed := killed + 1) >= count:
            if until():
                return
            # The machine may be busier than when the work was timed, which makes every kill too early.
            seconds *= 1.2
    pytest.fail("The kills never reached the moments that were wanted.")


def check_no_spend_is_lost(run, server):
    billed = sum(
        u["prompt_tokens"] * Decimal("0.25") + u["completion_tokens"] * 2 for u in list(server.billed)
    )
    assert run.spend.calls >= len(server.requests)
    assert billed / 10**6 <= run.spend.usd <= run.ceiling.limit.usd


def test_a_load(firm, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    firm.write({f"S{n % 3}/{n}.txt": conditions(100, n) for n in range(60)})
    with Workspace(tmp_path / "undisturbed") as undisturbed:
        undisturbed.ingest(firm.folder)
        expected = undisturbed.documents()
    # What the victim left is finished in this process, which is quicker.
    monkeypatch.setattr("veredas_desktop.workspace.corpus.ParserPool", PoolWithoutProcesses)
    kept = set()
    for workspace, _ in kills(firm, [("ingest", firm.folder)], 20, until=lambda: len(kept) > 1):
        kept.add(count := len(workspace.documents()))
        assert count == 0 or count + workspace.corpus.files_not_loaded() == len(expected)
        assert workspace.ingest(firm.folder).unchanged == count
        assert workspace.documents() == expected
        assert [*workspace.folder.rglob("*.part"), *scratch.glob("veredas-*")] == []


def conditions_in(prompt):
    return set(re.findall(r"^L\d+: Condicionante (\d+)", prompt[-1]["content"], re.MULTILINE))


def test_a_fixed_run(firm, server):
    firm.use_model(chunk_tokens=60)
    load(firm, {f"S{n % 3}/{n}.txt": conditions(2, 2 * n) for n in range(20)})
    server.script = lambda request: time.sleep(0.02) or finds_deadlines(request)
    interrupted = set()
    for workspace, _ in kills(firm, [ASK], 30, until=lambda: len(interrupted) >= 10):
        if not workspace.runs():
            assert server.requests == []
            continue
        check_no_spend_is_lost(run := workspace.run(workspace.runs()[0].id), server)
        if run.status == "complete":
            continue
        assert run.status == "interrupted"
        interrupted.add(workspace.folder)
        confirm_all(workspace, run)
        answered = {
            n
            for step in run.steps
            if step.reply
            for n in conditions_in(workspace.asking.exchange(step).prompt)
        }
        resumed = workspace.ask(workspace.plan_to_resume(run.id))
        later = [step for step in resumed.steps[len(run.steps) :] if step.prompt]
        sent = Counter(n for step in later for n in conditions_in(workspace.asking.exchange(step).prompt))
        assert sent == Counter(set(map(str, range(40))) - answered)
        assert (resumed.status, len(resumed.findings)) == ("complete", 40)
        assert resumed.undecided == 40 - len(run.findings)
        check_no_spend_is_lost(resumed, server)


def test_a_free_code_run(firm, server, sandbox_kind):
    load(firm, {f"A/{n}.txt": conditions(2, n) for n in range(4)})
    programmer = Programmer(firm, sandbox_kind)
    work = repl("print(llm_query_batched(list(context.values())), sum(range(3_000_000)))")
    programmer.replies(lambda request: work if len(request.body["messages"]) < 8 else finish())
    statuses = set()
    for workspace, victim in kills(firm, [(*ASK, "--mode", "free")], 8, lambda: "interrupted" in statuses):
        if sandbox_kind == "docker":
            assert settles(lambda: set(victim.containers()) - {"created"}) == set()  # noqa: B023
            # One that was made and never started is empty, and goes with the next plan.
            assert settles(lambda: choose_kind("docker") and victim.containers()) == []  # noqa: B023
        for summary in workspace.runs():
            statuses.add(summary.status)
            check_no_spend_is_lost(workspace.run(summary.id), server)
    assert statuses - {"complete"} == {"interrupted"}


def test_a_run_of_the_embedded_model(firm, tiny_model):
    load(firm, {"A/a.txt": "Em 10 dias."})
    settings = f"[embedded]\nfile = {json.dumps(str(tiny_model))}\nmax_output_tokens = 20"
    firm.workspace.settings_file.path.write_text(settings, "utf-8")
    statuses = set()
    for workspace, _ in kills(firm, [(*ASK, "--max-seconds", 4)], 4, lambda: "interrupted" in statuses):
        statuses.update(run.status for run in workspace.runs())
    assert "running" not in statuses


def test_deciding_and_signing(firm, monkeypatch):
    load(firm, {"A/a.txt": conditions(2)})
    run = firm.ask()
    firm.workspace.add_reviewer(PREPARER, PASSPHRASE)
    monkeypatch.setenv("VEREDAS_PASSPHRASE", PASSPHRASE)
    commands = [("decide", run.id, finding.id, "confirm", "--by", PREPARER) for finding in run.findings]
    commands.append(("sign", run.id, "--by", PREPARER))
    reached = set()
    for workspace, victim in kills(firm, commands, 15, until=lambda: 2 in reached):
        now = workspace.run(run.id)
        reached.add(done := len(victim.statuses))
        assert done <= 2 - now.undecided + len(now.signatures) <= done + 1
        if not now.signatures:
            confirm_all(workspace, now)
            sign(workspace, run.id, PREPARER)
        assert [signer.name for signer in workspace.verify().signers] == [PREPARER]


def is_whole(file):
    if file.suffix == ".zip":
        return zipfile.is_zipfile(file) and verify_dossier(file).ok
    if file.suffix == ".xlsx":
        return bool(openpyxl.load_workbook(file).sheetnames)
    with pymupdf.open(file) as pdf:
        return not pdf.is_repaired and "Condicionante 3" in "".join(page.get_text() for page in pdf)


def test_an_export(firm, tmp_path):
    load(firm, {"A/a.pdf": pdf_of(conditions(3))})
    confirm_all(firm.workspace, run := firm.ask())
    sign(firm.workspace, run.id, PREPARER)
    (out := tmp_path / "out").mkdir()
    files = [out / f"paper.{suffix}" for suffix in ("pdf", "xlsx", "zip")]
    for workspace, _ in kills(firm, [("export", run.id, file) for file in files], 15):
        # Each was there from the time before, and has given way to a whole new one or to none.
        assert list(map(is_whole, files)) == [True] * 3
        for file in files:
            workspace.export(run.id, file)
        assert sorted(out.iterdir()) == files
