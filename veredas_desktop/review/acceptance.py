"""Accepting the findings that raise no doubt, once a recorded random sample of them has been confirmed."""

import secrets
from datetime import UTC, datetime

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import RestAccepted, RestSampled
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.recipes import recipes
from veredas_desktop.domain.review import RestSample, person
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.runs.history import run_to_review
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line


def rest_of(run: Run, *, without_verdict: bool = False) -> list[Finding]:
    """The undecided findings with no flag and no note, in a state that their recipe lets a sample stand for.

    `without_verdict` adds those that had nothing to be judged by, such as results with no limit.
    """
    if run.free or (recipe := recipes().get(run.request.recipe)) is None:
        return []
    reasons = set(recipe.without_verdict if without_verdict else ())
    return [
        finding
        for finding in run.findings
        if finding.awaits_decision and finding.located and not (finding.flags or finding.notes)
        if finding.state in recipe.by_sample or any(step.code in reasons for step in finding.explanation)
    ]


def sample_rest(
    store: Store, run_id: str, by: str, size: int, seed: str | None, confidence: int, without_verdict: bool
) -> RestSample:
    """An unfinished or failed sample bars another, so that nobody can draw until one comes out clean."""
    by = person(by)
    if size < 1 or not 50 <= confidence <= 99:
        raise VeredasError("refused.sample_size")
    with store.transaction():
        run = run_to_review(store, run_id)
        if run.status is RunStatus.RUNNING:
            raise VeredasError("refused.sample_while_running")
        for earlier in run.rest_samples:
            if earlier.state not in ("accepted", "void"):
                raise _refusal(earlier)
        if not (rest := rest_of(run, without_verdict=without_verdict)):
            raise VeredasError("rest.nothing")
        drawn = RestSampled(
            number=len(run.rest_samples) + 1,
            seed=one_line(seed or "") or secrets.token_hex(6),
            confidence=confidence,
            findings=tuple(finding.id for finding in rest),
            size=size,
            by=by,
            at=datetime.now(UTC),
        )
        store.journal.append_and_anchor(run_id, drawn)
    return run_to_review(store, run_id).rest_samples[-1]


def accept_rest(store: Store, run_id: str, by: str) -> RestSample:
    """Accepts what the latest sample was drawn from, less what was since decided, noted or flagged."""
    by = person(by)
    with store.transaction():
        run = run_to_review(store, run_id)
        if not run.rest_samples:
            raise VeredasError("rest.no_sample")
        if (sample := run.rest_samples[-1]).state != "clean":
            raise _refusal(sample)
        population = set(sample.population)
        rest = tuple(each.id for each in rest_of(run, without_verdict=True) if each.id in population)
        accepted = RestAccepted(sample=sample.number, findings=rest, by=by, at=datetime.now(UTC))
        store.journal.append_and_anchor(run_id, accepted)
    return run_to_review(store, run_id).rest_samples[-1]


def _refusal(sample: RestSample) -> VeredasError:
    left = len(sample.drawn) - sample.confirmed
    return VeredasError(f"rest.is_{sample.state}", number=sample.number, count=left)
