"""The answer in words. All but a free-code run's own conclusion is counted from findings and coverage."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.language import Language, catalogue
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.runs import Run, RunStatus

_NAMES_SHOWN = 3
_UNJUDGED = ("found", "flagged")


def answer_for(run: Run, files_not_loaded: int, *, is_draft: bool) -> tuple[Message, ...]:
    """The first message is the headline."""
    findings = run.findings
    parts = [_headline(run)]
    if is_draft:
        parts.append(message("answer.draft"))
    if run.unsupported:
        parts.append(message("answer.unsupported"))
    if any(finding.state in _UNJUDGED for finding in findings) and not run.free:
        # Asked what is overdue, a count of deadlines must not pass for a count of overdue ones.
        parts.append(message("answer.only_extracted"))
    if run.reason:
        parts.append(message("answer.incomplete", reason=run.reason))
    if flagged := sum(bool(finding.flags) for finding in findings):
        parts.append(message("answer.flagged", count=flagged))
    if rejected := sum(f.decision is not None and f.decision.verdict == "reject" for f in findings):
        parts.append(message("answer.rejected", count=rejected))
    parts.extend(_what_was_read(run.coverage))
    if files_not_loaded:
        parts.append(message("answer.files_not_loaded", count=files_not_loaded))
    return tuple(parts)


def _headline(run: Run) -> Message:
    if run.conclusion:
        return message("answer.concluded", text=run.conclusion)
    standing = (f for f in run.findings if not (f.decision and f.decision.verdict == "reject"))
    if states := Counter(finding.state for finding in standing if finding.state not in _UNJUDGED):
        return _by_state(states, run)
    if run.findings:
        documents = {c.doc for finding in run.findings for c in finding.citations if c.located}
        return message("answer.findings", count=len(run.findings), documents=len(documents))
    if run.status is RunStatus.RUNNING:
        return message("answer.none_yet")
    if run.free:
        return message("answer.no_answer")
    read = run.coverage.having(Outcome.READ, Outcome.PARTLY_READ)
    return message("answer.nothing_found" if read else "answer.nothing_read")


def _by_state(states: Counter[str], run: Run) -> Message:
    """The states come in the order of the catalogue, which has the gravest first."""
    order = [code.removeprefix("count_of.") for code in catalogue() if code.startswith("count_of.")]
    parts = [message(f"count_of.{state}", count=states[state]) for state in order if states[state]]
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
    if searched:
        yield message("answer.only_searched", count=searched)
    if unreadable := coverage.unreadable:
        names = [entry.path for entry in unreadable[:_NAMES_SHOWN]] + ["…"] * (len(unreadable) > _NAMES_SHOWN)
        yield message("answer.unreadable", count=len(unreadable), names="; ".join(names))
