"""Nothing is paid for twice: not by a second question, and not by a resumed run."""

import pytest

from tests.support.firm import conditions
from tests.support.model_server import completion, deadline_records, error, finds_deadlines
from tests.support.signing import sign
from veredas_desktop import VeredasError
from veredas_desktop.domain.stages import FieldSpec

pytestmark = pytest.mark.slow

FILES = {"A/a.txt": conditions(30), "A/b.txt": conditions(5, start=100), "A/empty.txt": "Nada a declarar."}


def statements(run):
    return [(finding.statement, finding.citations) for finding in run.findings]


def lines_sent(server):
    return sorted(line for request in server.requests for line in request.lines.values())


def test_asking_again_pays_only_for_new_documents_however_they_were_packed(firm, server):
    firm.load(FILES)
    first = firm.ask(chunk_tokens=150)
    server.requests.clear()
    again = firm.ask(fresh=False)
    assert (again.status, again.spend.calls, again.ceiling.limit.usd) == ("complete", 0, 0)
    assert (statements(again), again.coverage.counts["read"]) == (statements(first), 3)
    reuses = [step for step in again.steps if step.kind == "reuse"]
    assert {step.summary.params["run"] for step in reuses} == {first.id}
    assert {finding.step for finding in again.findings} <= {step.number for step in reuses}

    firm.load({"A/aa.txt": conditions(1, start=500)})
    assert len(firm.ask(fresh=False).findings) == 36
    assert lines_sent(server) == [conditions(1, start=500)]


@pytest.mark.parametrize("change", ["text", "question", "fields", "model", "fresh"])
def test_any_change_is_read_again(firm, change):
    firm.load(FILES)
    firm.ask()
    if change == "text":
        firm.load({"A/b.txt": conditions(5, start=200)})
    firm.use_model(name="other" if change == "model" else "scripted")
    plan = firm.plan(
        "Outra pergunta?" if change == "question" else "Quais são os prazos?",
        fields=(FieldSpec(name="ponto"),) if change == "fields" else (),
        fresh=change == "fresh",
    )
    sent = {passage.doc for chunk in plan.chunks for passage in chunk.passages}
    assert len(sent) == (1 if change == "text" else 3)


def test_a_reading_that_was_cut_or_unusable_is_not_kept(firm, server):
    firm.load({"A/a.txt": conditions(1)})
    for script in (
        lambda r: completion(r, deadline_records(r), finish="length"),
        lambda r: completion(r, "?"),
    ):
        server.script = script
        assert firm.ask().status != "complete"
        assert firm.plan(fresh=False).calls == 1


@pytest.mark.parametrize("missed", [1, 8])
def test_asking_again_keeps_what_only_a_cut_reply_gave(firm, server, missed):
    def cut_then_forgetful(request):
        if len(request.lines) == 8:
            return completion(request, deadline_records(request), finish="length")
        records = deadline_records(request)
        return completion(request, [r for r in records if f"Condicionante {missed}:" not in r["subject"]])

    firm.load({"A/a.txt": conditions(8, start=1)})
    server.script = cut_then_forgetful
    first = firm.ask()
    assert (first.status, first.spend.calls, len(first.findings)) == ("complete", 3, 8)
    again = firm.ask(fresh=False)
    assert again.spend.calls == 0
    assert sorted(statements(again)) == sorted(statements(first))


def partial_run(firm, server):
    firm.load(FILES)
    server.script = lambda r: error(400) if "Condicionante 20:" in r.text else finds_deadlines(r)
    run = firm.ask(chunk_tokens=150)
    failed = next(request for request in server.requests if "Condicionante 20:" in request.text)
    server.script = finds_deadlines
    server.requests.clear()
    return run, sorted(failed.lines.values())


def test_resume_reads_only_the_rest_and_keeps_the_decisions(firm, server):
    run, missing = partial_run(firm, server)
    decided = run.findings[0].id
    firm.workspace.decide(run.id, decided, "confirm", by="A")
    refused = firm.command("resume", run.id, "--max-cost", "0.0001", "--yes")
    assert (refused.status, server.requests) == (2, [])

    printed = firm.command("resume", run.id, "--yes", "--json")
    resumed = firm.workspace.run(run.id)
    assert (printed.status, printed.json["id"], resumed.status) == (0, run.id, "complete")
    assert "Ceiling US$" in printed.err
    assert lines_sent(server) == missing
    assert (len(resumed.findings), resumed.coverage.counts["read"]) == (35, 3)
    assert [finding.id for finding in resumed.findings if finding.decision] == [decided]
    assert run.spend.usd < resumed.spend.usd <= resumed.ceiling.limit.usd
    assert [step.number for step in resumed.steps] == list(range(1, len(resumed.steps) + 1))
    assert ([summary.status for summary in firm.workspace.runs()], firm.workspace.verify().ok) == (
        ["complete"],
        True,
    )
    assert "It is complete" in firm.command("resume", run.id, "--yes").err


def test_findings_of_a_document_that_has_gone_are_withdrawn_on_resuming(firm, server):
    run, _ = partial_run(firm, server)
    (firm.folder / "A/b.txt").unlink()
    firm.load()
    resumed = firm.workspace.ask(firm.workspace.plan_to_resume(run.id))
    assert ({f.citations[0].path for f in resumed.findings}, resumed.stale) == ({"A/a.txt"}, False)


def test_a_second_resume_says_that_the_run_is_going(firm, server):
    run, _ = partial_run(firm, server)
    plan, refusals, reader = firm.workspace.plan_to_resume(run.id), [], server.script

    def resume_again(request):
        with pytest.raises(VeredasError) as refusal:
            firm.workspace.ask(plan)
        refusals.append(str(refusal.value))
        return reader(request)

    server.script = resume_again
    assert firm.workspace.ask(plan).status == "complete"
    assert refusals
    assert all("It is still running" in refusal for refusal in refusals)


def test_a_run_that_was_signed_meanwhile_is_not_resumed(firm, server):
    run, _ = partial_run(firm, server)
    plan = firm.workspace.plan_to_resume(run.id)
    for finding in run.findings:
        firm.workspace.decide(run.id, finding.id, "confirm", by="A")
    sign(firm.workspace, run.id, "A", "Parcial.")
    with pytest.raises(VeredasError, match="It is signed"):
        firm.workspace.ask(plan)
    assert server.requests == []
