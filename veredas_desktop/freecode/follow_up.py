"""Follow-up questions: restating one as a whole question, and passing on the earlier run's findings."""

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.runs import Prompt, Run
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.sandbox.protocol import Json, shortened
from veredas_desktop.models.prompting import template, without_control_tokens
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.runs.history import last_plan, load_run
from veredas_desktop.runs.ledger import Call
from veredas_desktop.runs.single_call import SingleCall
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line

_ANSWER_CHARS = 1500
_LONGEST_FOLLOW_UP = 2000


def earlier_variables(store: Store, run_id: str | None, context: Context) -> dict[str, Json]:
    """A finding that quotes a document outside the new scope stays out of the sandbox.

    So does one that only losing attempts made, unless a person has decided on it.
    """
    if run_id is None:
        return {}
    earlier = load_run(store, run_id)
    # A finding with no located citation could be about any document that the earlier run had.
    same_scope = all(entry.doc in context for entry in last_plan(store, run_id).coverage.selected)
    findings = [
        {
            "statement": finding.statement,
            "decision": finding.decision.verdict if finding.decision else None,
            "citations": [
                {"doc": c.doc, "page": c.page, "quote": c.quote} for c in finding.citations if c.located
            ],
        }
        for finding in earlier.findings
        if (finding.located or same_scope)
        and (finding.decision or "not_chosen" not in finding.flags)
        and all(citation.doc in context for citation in finding.citations if citation.located)
    ]
    return {"earlier_findings": findings}


def restating_call(root: ReaderModel, run: Run, follow_up: str) -> SingleCall:
    call = Call("restate", message("step.restate", run=run.id), _prompt(run, follow_up), None, [run.id])
    return SingleCall(root, call, "error.not_restated")


def _prompt(run: Run, follow_up: str) -> Prompt:
    if not follow_up.strip():
        raise VeredasError("error.no_question")
    answer = "\n".join([run.conclusion or "", *(finding.statement for finding in run.findings)]).strip()
    text = template("restate.txt").substitute(
        question=run.request.question,
        sites=", ".join(run.request.sites or ()) or "all",
        answer=shortened(answer, _ANSWER_CHARS) or "(none)",
        follow_up=shortened(one_line(follow_up), _LONGEST_FOLLOW_UP),
    )
    return [{"role": "user", "content": without_control_tokens(text)}]
