"""Takes earlier decisions over. Each becomes a new decision, by the person who takes it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from veredas_desktop.domain.changes import Difference
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Decided
from veredas_desktop.domain.findings import Decision
from veredas_desktop.domain.runs import Run
from veredas_desktop.review.acting import person, record_about
from veredas_desktop.review.adding import new_finding_id, record_added
from veredas_desktop.review.comparing import compare
from veredas_desktop.review.correcting import correction_of
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line


def carry_over(store: Store, run_id: str, earlier_id: str, by: str, findings: Sequence[str] | None) -> int:
    """With no `findings`, takes the offers for those that are the same. A changed one must be named."""
    by = person(by)
    earlier = load_run(store, earlier_id)
    with store.transaction():
        run = load_run(store, run_id)
        offers = {offer.finding.id: offer for offer in compare(run, earlier).offers}
        if findings is None:
            findings = [key for key, offer in offers.items() if offer.kind == "same"]
        for key in dict.fromkeys(findings):
            if key not in offers:
                raise VeredasError("refused.not_offered", finding=one_line(key))
            _take(store, run, earlier_id, offers[key], by)
    return len(set(findings))


def _take(store: Store, run: Run, source: str, offer: Difference, by: str) -> None:
    earlier, now = offer.earlier, offer.now
    assert earlier is not None
    assert earlier.decision is not None
    if now is None:
        again = {"id": new_finding_id(), "added_by": by, "decision": None, "notes": (), "original": None}
        record_added(store, run, earlier.model_copy(update=again), source)
        return
    was = earlier.decision.correction
    texts = {field.name: field.text for field in was.fields} if was else {}
    decision = Decision(
        finding=now.id,
        verdict=earlier.decision.verdict,
        by=by,
        reason=earlier.decision.reason,
        at=datetime.now(UTC),
        correction=correction_of(now, texts, was.state, was.statement) if was else None,
        carried_from=source,
    )
    record_about(store, run, now, Decided(decision=decision))
