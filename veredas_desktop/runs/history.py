"""Reads runs back from the journal. A live run and one from years ago take the same path."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

from veredas_desktop.domain import events
from veredas_desktop.domain.coverage import Coverage, Covered
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.runs import Exchange, Run, RunStatus, RunSummary, Step
from veredas_desktop.domain.signatures import Signature
from veredas_desktop.domain.spending import Spend
from veredas_desktop.runs.answer import answer_for
from veredas_desktop.runs.recorder import run_lock
from veredas_desktop.store import Store


def load_run(store: Store, run_id: str, *, is_mine: bool = False) -> Run:
    """With `is_mine`, the caller holds the run's lock, and so nobody else is running it."""
    if not any(entry.chain == run_id for entry in store.journal.entries_of_kind(events.RunStarted)):
        raise VeredasError("error.no_such_run", run=run_id)
    # The lock is looked at first: once it is free, the entries read after that are all there will be.
    alive = not is_mine and store.locks.is_held(run_lock(run_id))
    replay = _Replay()
    entries = store.journal.entries(run_id)
    for entry in entries:
        replay.apply(store.journal.event(entry), entry.time)
    return replay.run(run_id, entries[0].time, alive)


def list_runs(store: Store) -> list[RunSummary]:
    """Newest first."""
    journal = store.journal
    starts = journal.entries_of_kind(events.RunStarted)
    resumed = {entry.chain: entry.position for entry in journal.entries_of_kind(events.Resumed)}
    ends = [e for e in journal.entries_of_kind(events.RunEnded) if e.position > resumed.get(e.chain, 0)]
    ended = {entry.chain for entry in ends}
    alive = {e.chain for e in starts if e.chain not in ended and store.locks.is_held(run_lock(e.chain))}
    statuses: dict[str, RunStatus] = dict.fromkeys(alive, RunStatus.RUNNING)
    signers: dict[str, tuple[str, ...]] = {}
    for entry in ends + journal.entries_of_kind(events.Signed):
        event = journal.event(entry)
        if isinstance(event, events.RunEnded):
            statuses[entry.chain] = event.status
        elif isinstance(event, events.Signed):
            signers[entry.chain] = (*signers.get(entry.chain, ()), event.signature.by)
    return [
        RunSummary(
            entry.chain,
            started.request.question,
            started.request.mode,
            statuses.get(entry.chain, RunStatus.INTERRUPTED),
            entry.time,
            signers.get(entry.chain, ()),
        )
        for entry in reversed(starts)
        if isinstance(started := journal.event(entry), events.RunStarted)
    ]


def planned_coverage(store: Store, run_id: str) -> Coverage:
    """The documents as the scope and the filter left them, before anything was read."""
    planned = next(
        entry for entry in reversed(store.journal.entries(run_id)) if entry.kind == events.Planned.KIND
    )
    event = store.journal.event(planned)
    assert isinstance(event, events.Planned)
    return event.coverage


def exchange(store: Store, step: Step) -> Exchange:
    prompt = json.loads(store.blobs.get(step.prompt)) if step.prompt else None
    return Exchange(prompt, store.blobs.get(step.reply) if step.reply else None)


class _Replay:
    def __init__(self) -> None:
        self.started: events.RunStarted | None = None
        self.ended: events.RunEnded | None = None
        self.concluded: events.Concluded | None = None
        self.last_worked: datetime | None = None
        self.idle = timedelta()
        self.files_not_loaded = 0
        self.covered: dict[str, Covered] = {}
        self.steps: dict[int, Step] = {}
        self.findings: dict[str, Finding] = {}
        self.signatures: list[Signature] = []

    def apply(self, event: events.Event, at: datetime) -> None:
        match event:
            case events.Decided(decision=decision):
                decided = self.findings[decision.finding].model_copy(update={"decision": decision})
                self.findings[decision.finding] = decided
            case events.Concluded():
                self.concluded = event
            case events.Resumed():
                self._resume(event, at)
            case events.Withdrawn():
                self.findings = {key: f for key, f in self.findings.items() if key not in event.findings}
            case events.Signed():
                self.signatures.append(event.signature)
            case _:
                self.last_worked = at
                self._apply_work(event, at)

    def _resume(self, event: events.Resumed, at: datetime) -> None:
        """The run's ceiling becomes what it has spent, plus the new one."""
        assert self.started is not None
        spent = sum((step.spend for step in self.steps.values()), Spend())
        ceiling = event.ceiling.model_copy(update={"input": event.ceiling.input + spent})
        self.started = self.started.model_copy(update={**dict(event), "ceiling": ceiling})
        self.ended = None
        self.idle += at - (self.last_worked or at)
        self.last_worked = at

    def _apply_work(self, event: events.Event, at: datetime) -> None:
        match event:
            case events.RunStarted():
                self.started = event
            case events.Planned():
                self.covered = {entry.doc: entry for entry in event.coverage.documents}
                self.files_not_loaded = event.files_not_loaded
            case events.StepTaken():
                self.steps[event.number] = Step(
                    event.number, event.kind, event.summary, at, seconds=event.seconds, work=event.work
                )
            case events.CallOpened():
                self.steps[event.number] = Step(
                    event.number,
                    event.kind,
                    event.summary,
                    at,
                    event.model,
                    event.prompt,
                    spend=event.worst_case,
                )
            case events.CallSettled():
                self.steps[event.number] = replace(
                    self.steps[event.number],
                    reply=event.reply,
                    outcome=event.outcome,
                    spend=event.spend,
                    usage_reported=event.usage_reported,
                    seconds=event.seconds,
                )
            case events.DocumentsCovered():
                for doc, outcome in event.outcomes.items():
                    self.covered[doc] = self.covered[doc]._replace(outcome=outcome, reason=event.reason)
            case events.Found():
                earlier = self.findings.get(event.finding.id)
                decision = {"decision": earlier.decision if earlier else None}
                self.findings[event.finding.id] = event.finding.model_copy(update=decision)
            case events.RunEnded():
                self.ended = event

    def run(self, run_id: str, began: datetime, alive: bool) -> Run:
        assert self.started is not None
        if self.ended:
            status, reason = self.ended.status, self.ended.reason
        elif alive:
            status, reason = RunStatus.RUNNING, None
        else:
            status, reason = RunStatus.INTERRUPTED, message("ended.interrupted")
        coverage = Coverage.model_construct(documents=tuple(self.covered.values()))
        findings = tuple(sorted(self.findings.values(), key=_reading_order))
        run = Run(
            id=run_id,
            request=self.started.request,
            status=status,
            started=began,
            seconds=((self.last_worked or began) - began - self.idle).total_seconds(),
            model=self.started.model,
            destination=self.started.destination,
            ceiling=self.started.ceiling,
            reason=reason,
            answer=(),
            coverage=coverage,
            steps=tuple(self.steps.values()),
            findings=findings,
            signatures=tuple(self.signatures),
            free=self.started.free,
            conclusion=self.concluded.text if self.concluded else None,
        )
        is_draft = self.concluded is not None and not self.concluded.ready
        return replace(run, answer=answer_for(run, self.files_not_loaded, is_draft=is_draft))


def _reading_order(finding: Finding) -> tuple[bool, str, int, int]:
    """By document and place, whichever call came back first. Findings with no place go last."""
    first = next((citation for citation in finding.citations if citation.spans), None)
    if first is None:
        return True, "", 0, 0
    return False, first.path or "", first.spans[0].page, first.spans[0].start
