"""A run's answer in words: the direct answer first, then all that qualifies it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.facts import SUPPLIED
from veredas_desktop.domain.findings import UNJUDGED, Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.runs import Result, Run, RunStatus
from veredas_desktop.i18n.language import Language
from veredas_desktop.questions.results import by_state, leading_rows, result_of

_NAMES_SHOWN = 3


def answered(run: Run) -> Run:
    """The run with its answer worked out from its findings as they now stand."""
    standing, request = run.standing, run.request
    if request.kind and not run.free and request.question != GAP:
        result = result_of(run, standing)
    else:
        value = run.conclusion if request.kind == "lookup" else None
        result = Result(
            request.kind or "list", value, (_headline(run, standing),), tuple(f.id for f in standing)
        )
    headline, *rest = result.parts
    if leading := leading_rows(run, standing):
        headline = message("result.after", first=leading, rest=headline)
    ignored = [message("result.not_applied", words="”, “".join(request.not_applied))] * bool(
        request.not_applied
    )
    result = result._replace(parts=(headline, *ignored, *rest))
    parts = [*result.parts, *(erasure.summary for erasure in run.erasures), *run.remarks]
    if run.is_draft:
        parts.append(message("answer.draft"))
    if run.unsupported:
        parts.append(message("answer.unsupported"))
    is_a_listing = not run.free and request.kind in (None, "list", "count")
    if (
        is_a_listing
        and all(f.state in UNJUDGED for f in run.findings if not f.original and not f.added_by)
        and any(
            f.state in UNJUDGED and (f.original or f).state in UNJUDGED and not f.added_by for f in standing
        )
    ):
        # Asked what is overdue, a count of deadlines must not pass for a count of overdue ones.
        parts.append(message("answer.only_extracted"))
    if run.reason:
        parts.append(message("answer.incomplete", reason=run.reason))
    # Few findings are remarkable, and each pass over ten thousand delays a decision.
    remarkable = [f for f in standing if f.flags or f.misses or f.original or f.added_by]
    if flagged := sum(bool(finding.flags) and not finding.misses for finding in remarkable):
        parts.append(message("answer.flagged", count=flagged))
    parts.extend(_what_review_changed(run, len(standing), remarkable))
    if apart := sum(finding.outside for finding in remarkable):
        parts.append(message("result.outside", count=apart))
    if run.ranked and not run.ranked.is_whole:
        parts.append(message("result.ranked", count=len(run.ranked.passages), total=run.ranked.total))
    parts.extend(_what_was_read(run))
    if run.files_not_loaded:
        parts.append(message("answer.files_not_loaded", count=run.files_not_loaded))
    return replace(run, answer=tuple(parts), result=result)


def _headline(run: Run, standing: Sequence[Finding]) -> Message:
    if run.request.updates:
        return message("register.run_answer", count=len(run.coverage.having(Outcome.READ)))
    if run.conclusion:
        return message("answer.concluded", text=run.conclusion)
    states = Counter(finding.state for finding in standing)
    if states.keys() - UNJUDGED:
        as_of = Language().day(run.request.as_of) if run.request.as_of else ""
        return message("answer.states", states=by_state(states), date=as_of)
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


def _what_review_changed(run: Run, standing: int, remarkable: Sequence[Finding]) -> Iterator[Message]:
    counts = {
        "rejected": len(run.findings) - standing,
        "corrected": sum(finding.original is not None for finding in remarkable),
        "added": sum(finding.added_by is not None for finding in remarkable),
    }
    if supplied := sum(SUPPLIED in finding.flags for finding in remarkable):
        yield message("fact.in_answer", count=supplied)
    if run.conclusion and any(counts.values()):
        yield message("answer.before_review", count=standing)
    yield from (message(f"answer.{name}", count=count) for name, count in counts.items() if count)
    if lapsed := sum(finding.decision is not None for finding in run.superseded):
        yield message("answer.superseded", count=lapsed)


def _what_was_read(run: Run) -> Iterator[Message]:
    coverage = run.coverage
    counts = coverage.counts
    # In free-code mode the model's own code is a filter too, and one that the reviewer did not choose.
    by_rank = sum(entry.by_rank for entry in coverage.documents)
    searched = sum(e.reason is not None and not e.by_rank for e in coverage.having(Outcome.FILTERED_OUT))
    unasked = sum(entry.is_unasked for entry in coverage.documents)
    counts[Outcome.FILTERED_OUT] -= searched + by_rank
    counts[Outcome.OUT_OF_SCOPE] -= unasked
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
    if by_rank:
        yield message("result.left_by_rank", count=by_rank)
    if unasked:
        yield message("result.unasked", count=unasked)
    if unfiled := coverage.without_a_site:
        yield message("answer.without_a_site", count=len(unfiled))
    if searched:
        yield message("answer.only_searched", count=searched)
    if unreadable := run.unreadable_that_matter:
        names = [entry.path for entry in unreadable[:_NAMES_SHOWN]] + ["…"] * (len(unreadable) > _NAMES_SHOWN)
        yield message("answer.unreadable", count=len(unreadable), names="; ".join(names))
    if ruled_out := len(coverage.unreadable) - len(unreadable):
        yield message("answer.out_of_period", count=ruled_out)
