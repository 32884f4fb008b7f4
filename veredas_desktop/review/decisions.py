"""A person's verdict on a finding. A later verdict replaces an earlier one, and the journal keeps both."""

from datetime import UTC, datetime
from typing import Literal

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Decided
from veredas_desktop.domain.findings import Decision
from veredas_desktop.domain.text import one_line, storable
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store


def person(name: str) -> str:
    if not (name := one_line(name)):
        raise VeredasError("error.no_name")
    return name


def decide(
    store: Store,
    run_id: str,
    finding_id: str,
    verdict: Literal["confirm", "reject"],
    by: str,
    reason: str | None,
) -> Decision:
    reason = storable(reason or "").strip() or None
    if verdict == "reject" and not reason:
        raise VeredasError("error.rejection_needs_reason")
    decision = Decision(
        finding=finding_id, verdict=verdict, by=person(by), reason=reason, at=datetime.now(UTC)
    )
    with store.transaction():
        run = load_run(store, run_id)
        finding = next((finding for finding in run.findings if finding.id == finding_id), None)
        if finding is None:
            raise VeredasError("error.no_such_finding", finding=one_line(finding_id), run=run_id)
        if run.signatures:
            raise VeredasError("error.already_signed", by=run.signatures[0].by)
        cited = {citation.doc for citation in finding.citations if citation.doc}
        store.journal.append_and_anchor(run_id, Decided(decision=decision), cited)
    return decision
