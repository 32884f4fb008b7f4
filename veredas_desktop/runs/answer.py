"""The answer in words. It is counted from the findings and the coverage, and no model writes it."""

from collections.abc import Iterator, Sequence

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.runs import RunStatus

_NAMES_SHOWN = 3


def answer_for(
    status: RunStatus,
    reason: Message | None,
    findings: Sequence[Finding],
    coverage: Coverage,
    files_not_loaded: int,
) -> tuple[Message, ...]:
    """The first message is the headline."""
    parts = [_headline(status, findings, coverage)]
    if findings:
        # Asked what is overdue, a count of deadlines must not pass for a count of overdue ones.
        parts.append(message("answer.only_extracted"))
    if reason:
        parts.append(message("answer.incomplete", reason=reason))
    if flagged := sum(bool(finding.flags) for finding in findings):
        parts.append(message("answer.flagged", count=flagged))
    if rejected := sum(f.decision is not None and f.decision.verdict == "reject" for f in findings):
        parts.append(message("answer.rejected", count=rejected))
    parts.extend(_what_was_read(coverage))
    if files_not_loaded:
        parts.append(message("answer.files_not_loaded", count=files_not_loaded))
    return tuple(parts)


def _headline(status: RunStatus, findings: Sequence[Finding], coverage: Coverage) -> Message:
    if findings:
        documents = {
            citation.doc for finding in findings for citation in finding.citations if citation.located
        }
        return message("answer.findings", count=len(findings), documents=len(documents))
    if status is RunStatus.RUNNING:
        return message("answer.none_yet")
    read = coverage.having(Outcome.READ, Outcome.PARTLY_READ)
    return message("answer.nothing_found" if read else "answer.nothing_read")


def _what_was_read(coverage: Coverage) -> Iterator[Message]:
    counts = coverage.counts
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
    if unreadable := coverage.unreadable:
        names = [entry.path for entry in unreadable[:_NAMES_SHOWN]] + ["…"] * (len(unreadable) > _NAMES_SHOWN)
        yield message("answer.unreadable", count=len(unreadable), names="; ".join(names))
