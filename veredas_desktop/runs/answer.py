"""The answer in words. All but a free-code run's own conclusion is counted from findings and coverage."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.findings import UNJUDGED, Finding
from veredas_desktop.domain.listing import judged_states
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.language import Language

_NAMES_SHOWN = 3


def answered(run: Run) -> Run:
    """The run with its answer counted from its findings as they now stand. The headline comes first."""
    standing = run.standing
    parts = [_headline(run, standing), *(erasure.summary for erasure in run.erasures), *run.remarks]
    if run.is_draft:
        parts.append(message("answer.draft"))
    if run.unsupported:
        parts.append(message("answer.unsupported"))
    if not run.free and any(finding.state in UNJUDGED and not finding.added_by for finding in standing):
        # Asked what is overdue, a count of deadlines must not pass for a count of overdue ones.
        parts.append(message("answer.only_extracted"))
    if run.reason:
        parts.append(message("answer.incomplete", reason=run.reason))
    if flagged := sum(bool(finding.flags) for finding in standing):
        parts.append(message("answer.flagged", count=flagged))
    parts.extend(_what_review_changed(run, standing))
    parts.extend(_what_was_read(run.coverage))
    if run.files_not_loaded:
        parts.append(message("answer.files_not_loaded", count=run.files_not_loaded))
    return replace(run, answer=tuple(parts))


def _headline(run: Run, standing: Sequence[Finding]) -> Message:
    if run.conclusion:
        return message("answer.concluded", text=run.conclusion)
    states = Counter(finding.state for finding in standing)
    if states.keys() - UNJUDGED:
        return _by_state(states, run)
    if standing:
        documents = {c.doc for finding in standing for c in finding.citations if c.spans}
        return message("answer.findings", count=len(standing), documents=len(documents))
    if run.findings:
        return message("answer.none_stands")
    if run.status is RunStatus.RUNNING:
        return message("answer.none_yet")
    if run.free:
        return message("answer.no_answer")
    read = run.coverage.having(Outcome.READ, Outcome.PARTLY_READ)
    return message("answer.nothing_found" if read else "answer.nothing_read")


def _what_review_changed(run: Run, standing: Sequence[Finding]) -> Iterator[Message]:
    counts = {
        "rejected": len(run.findings) - len(standing),
        "corrected": sum(finding.original is not None for finding in standing),
        "added": sum(finding.added_by is not None for finding in standing),
    }
    if run.conclusion and any(counts.values()):
        yield message("answer.before_review", count=len(standing))
    yield from (message(f"answer.{name}", count=count) for name, count in counts.items() if count)
    if lapsed := sum(finding.decision is not None for finding in run.superseded):
        yield message("answer.superseded", count=lapsed)


def _by_state(states: Counter[str], run: Run) -> Message:
    parts = [message(f"count_of.{state}", count=states[state]) for state in judged_states() if states[state]]
    if others := sum(states[state] for state in UNJUDGED):
        parts.append(message("answer.with_no_state", count=others))
    listed = reduce(lambda first, rest: message("answer.and", first=first, rest=rest), parts)
    as_of = run.request.as_of
    return message("answer.states", states=listed, date=Language().day(as_of) if as_of else "")


def _what_was_read(coverage: Coverage) -> Iterator[Message]:
    counts = coverage.counts
    # In free-code mode the model's own code is a filter too, and one that the reviewer did not choose.
    searched = sum(entry.reason is not None for entry in coverage.having(Outcome.FILTERED_OUT))
    counts[Outcome.FILTERED_OUT] -= searched
    yield message("answer.read", count=counts[Outcome.READ], total=len(coverage.documents))
    others = (
        Outcome.PARTLY_READ,
        Outcome.NOT_READ,
        Outcome.FILTERED_OUT,
        Outcome.OUT_OF_SCOPE,
        Outcome.DUPLICATE,
    )
    for outcome in others:
        if counts[outcome]:
            yield message(f"answer.{outcome}", count=counts[outcome])
    if unfiled := coverage.without_a_site:
        yield message("answer.without_a_site", count=len(unfiled))
    if searched:
        yield message("answer.only_searched", count=searched)
    if unreadable := coverage.unreadable:
        names = [entry.path for entry in unreadable[:_NAMES_SHOWN]] + ["…"] * (len(unreadable) > _NAMES_SHOWN)
        yield message("answer.unreadable", count=len(unreadable), names="; ".join(names))
