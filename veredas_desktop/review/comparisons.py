"""Pairs a run's findings with an earlier run's, and carries the earlier decisions over."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Decided, FindingAdded
from veredas_desktop.domain.findings import Decision, Finding
from veredas_desktop.domain.review import Comparison, Difference, person
from veredas_desktop.domain.runs import Run
from veredas_desktop.review.corrections import correction_of, new_finding_id, record_added
from veredas_desktop.review.decisions import record_about
from veredas_desktop.runs.history import list_runs, run_to_review
from veredas_desktop.store import Store
from veredas_desktop.text.folding import fold, folded_words, one_line

_ORDER = ("changed", "new", "gone", "same")
_NAMING_FIELDS = ("subject", "item", "point", "sampled")


class _Traits(NamedTuple):
    """What is compared of a finding, as the machine gave it before any correction."""

    evidence: Hashable
    claim: Hashable
    name: Hashable
    # The path and the words of its first citation, if that has a place.
    path: str | None
    quote: str | None


# From the surest likeness to the loosest. None pairs with nothing.
_LIKENESSES: tuple[Callable[[_Traits], Hashable], ...] = (
    lambda t: (t.evidence, t.claim),
    lambda t: (t.evidence, t.name),
    lambda t: t.path and (t.path, t.quote, t.claim),
    lambda t: t.path and (t.path, t.quote, t.name),
    lambda t: t.path and t.evidence,
    lambda t: t.path and (t.path, t.name),
    lambda t: t.quote and (t.path, t.quote),
)


def earlier_run(store: Store, run: Run) -> str | None:
    """The latest earlier run of the same question that someone reviewed, or else just the latest."""
    question = folded_words(run.request.question)
    same = [
        s.id for s in list_runs(store) if s.started < run.started and folded_words(s.question) == question
    ]
    if len(same) < 2:
        return next(iter(same), None)
    reviewed = {e.chain for kind in (Decided, FindingAdded) for e in store.journal.entries_of_kind(kind)}
    return next((run_id for run_id in same if run_id in reviewed), same[0])


def compare(run: Run, earlier: Run) -> Comparison:
    """A run that is compared with itself is compared with what its resumptions superseded."""
    is_own = earlier.id == run.id
    before = [
        f for f in (reversed(run.superseded) if is_own else earlier.findings) if f.state != ERASED_STATE
    ]
    after = [finding for finding in run.findings if finding.state != ERASED_STATE]
    then, now = _traits(earlier, before), _traits(run, after)
    pairs = _pairs(now, then)
    differences = []
    for at, finding in enumerate(after):
        if (other := pairs.get(at)) is not None:
            same_evidence = now[at].evidence == then[other].evidence
            is_same = same_evidence and now[at].claim == then[other].claim
            differences.append(
                Difference("same" if is_same else "changed", finding, before[other], same_evidence)
            )
        elif not is_own:
            differences.append(Difference("new", finding, None))
    present = {(e.doc, e.extraction) for e in run.coverage.documents if e.outcome is not Outcome.OUT_OF_SCOPE}
    paired = set(pairs.values())
    for finding in (finding for at, finding in enumerate(before) if at not in paired):
        can_return = bool(finding.added_by) and all(
            (c.doc, c.extraction) in present for c in finding.citations
        )
        differences.append(Difference("gone", None, finding, can_return))
    return Comparison(run.id, earlier.id, tuple(sorted(differences, key=lambda d: _ORDER.index(d.kind))))


def _traits(run: Run, findings: Sequence[Finding]) -> list[_Traits]:
    files = {entry.extraction: entry.sha256 for entry in run.coverage.documents}

    def of(finding: Finding) -> _Traits:
        places = frozenset(
            (
                files.get(c.extraction or "", c.extraction),
                c.bundle_page,
                c.status,
                c.quote,
                c.spans,
                () if c.quote else c.boxes,
            )
            for c in finding.citations
        )
        values = tuple((field.name, field.text) for field in finding.fields)
        name = tuple(fold(text) for field, text in values if field in _NAMING_FIELDS) or fold(
            finding.statement
        )
        claim = (finding.state, finding.statement, values, frozenset(finding.flags), finding.search)
        first = next((citation for citation in finding.citations if citation.spans), None)
        path, quote = (first.path, first.quote) if first else (None, None)
        return _Traits((finding.site, places), claim, name, path, quote)

    return [of(finding.original or finding) for finding in findings]


def _pairs(now: Sequence[_Traits], then: Sequence[_Traits]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for likeness in _LIKENESSES:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, traits in enumerate(then):
            if at not in taken and (key := likeness(traits)):
                waiting[key].append(at)
        for at, traits in enumerate(now):
            if at not in pairs and (alike := waiting.get(likeness(traits))):
                pairs[at] = alike.popleft()
    return pairs


def carry_over(store: Store, run_id: str, earlier_id: str, by: str, findings: Sequence[str] | None) -> int:
    """With no `findings`, takes the offers for those that are the same. A changed one must be named."""
    by = person(by)
    earlier = run_to_review(store, earlier_id)
    with store.transaction():
        run = run_to_review(store, run_id)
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
