"""Reads runs back by replaying their events. A live run and one from years ago take the same path."""

import gc
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

from veredas_desktop.domain import events
from veredas_desktop.domain.certificates import BROKEN_SIGNATURE, signatures_by_path
from veredas_desktop.domain.coverage import Coverage, Covered
from veredas_desktop.domain.custody import Erasure, Signature
from veredas_desktop.domain.custody_events import Erased
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import SuppliedFact, standing
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Ranked
from veredas_desktop.domain.runs import Exchange, Run, RunStatus, RunSummary, Step
from veredas_desktop.domain.spending import Spend
from veredas_desktop.questions.answer import answered
from veredas_desktop.questions.results import heeds_confirmations
from veredas_desktop.runs.recorder import run_lock
from veredas_desktop.runs.reviewed import Reviewed
from veredas_desktop.store import Store
from veredas_desktop.store.journal import WORKSPACE_CHAIN, Entry

_RUNS_KEPT = 3
_MANY_OBJECTS = 50_000


def load_run(store: Store, run_id: str, *, is_mine: bool = False) -> Run:
    """With `is_mine`, the caller holds the run's lock, and so nobody else is running it."""
    return _kept.setdefault(store, _Kept()).run(store, run_id, _is_alive(store, run_id, is_mine), answer=True)


def run_to_review(store: Store, run_id: str) -> Run:
    """The run without its answer, which takes the longest to work out and which no act of review needs."""
    return _kept.setdefault(store, _Kept()).run(store, run_id, _is_alive(store, run_id, False), answer=False)


def _is_alive(store: Store, run_id: str, is_mine: bool) -> bool:
    if not any(entry.chain == run_id for entry in store.journal.entries_of_kind(events.RunStarted)):
        raise VeredasError("error.no_such_run", run=run_id)
    # The lock is looked at first: once it is free, the entries read after that are all there will be.
    return not is_mine and store.locks.is_held(run_lock(run_id))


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
            tuple(dict.fromkeys(signers.get(entry.chain, ()))),
            bool(started.request.updates),
        )
        for entry in reversed(starts)
        if isinstance(started := journal.event(entry), events.RunStarted)
    ]


def last_plan(store: Store, run_id: str) -> events.Planned:
    """Its coverage has the documents as the scope and the filter left them, before anything was read."""
    plans = store.journal.entries_of_kind(events.Planned)
    event = store.journal.event(next(entry for entry in reversed(plans) if entry.chain == run_id))
    assert isinstance(event, events.Planned)
    return event


def exchange(store: Store, step: Step) -> Exchange:
    prompt = json.loads(store.blobs.get(step.prompt)) if step.prompt else None
    return Exchange(prompt, store.blobs.get(step.reply) if step.reply else None)


class _Kept:
    """The latest runs' replays, so that reading a run again costs only its new records."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._replays: dict[str, tuple[Replay, Entry]] = {}
        self._workspace_records = 0

    def run(self, store: Store, run_id: str, alive: bool, *, answer: bool) -> Run:
        with self._lock, without_garbage_collection():
            self._forget_if_outdated(store)
            replay, last = self._replays.pop(run_id, (None, None))
            entries = store.journal.entries(run_id, after=last.position - 1 if last else 0)
            if replay and entries[:1] == [last]:
                new = entries[1:]
            else:
                new = entries = store.journal.entries(run_id) if last else entries
                replay = Replay(run_id, entries[0].time)
            for entry, event in zip(new, store.journal.events(new), strict=True):
                replay.apply(event, entry.position, entry.time)
            self._replays = dict([*self._replays.items(), (run_id, (replay, entries[-1]))][-_RUNS_KEPT:])
            run = replay.unanswered(alive=alive)
            if not answer:
                return run
            broken = _paths_with_a_broken_signature(store, run)
            return replay.with_answer(_with_warnings(run, broken), broken)

    def _forget_if_outdated(self, store: Store) -> None:
        """Anything but a head in the workspace's chain, such as an erasure, may change what a run holds."""
        entries = store.journal.entries(WORKSPACE_CHAIN, after=self._workspace_records)
        if any(entry.kind != events.HeadRecorded.KIND for entry in entries):
            self._replays.clear()
        self._workspace_records = entries[-1].position if entries else self._workspace_records


def _paths_with_a_broken_signature(store: Store, run: Run) -> frozenset[str]:
    signed = store.certificates.signed()
    broken = {sha256: found for sha256, found in signed.items() if any(s.intact is False for s in found)}
    return frozenset(signatures_by_path(run.coverage.documents, broken))


def _with_warnings(run: Run, paths: frozenset[str]) -> Run:
    """They are added as the run is read, so that they reach runs made before signatures were checked."""
    if not paths:
        return run

    def warned(finding: Finding) -> Finding:
        if not any(citation.path in paths for citation in finding.citations):
            return finding
        citations = tuple(c.warned(BROKEN_SIGNATURE) if c.path in paths else c for c in finding.citations)
        flags = tuple(dict.fromkeys((*finding.flags, BROKEN_SIGNATURE)))
        return finding.model_copy(update={"citations": citations, "flags": flags})

    return replace(run, findings=tuple(map(warned, run.findings)))


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """A replay makes many objects and no cycles. Looking through them for garbage would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled and gc.get_count()[0] > _MANY_OBJECTS:
            # Or the next collection would look through them all. This only makes them old, unless the
            # program freezes objects itself.
            freezes = gc.get_freeze_count()
            gc.freeze()
            if not freezes:
                gc.unfreeze()
        if was_enabled:
            gc.enable()


_kept: WeakKeyDictionary[Store, _Kept] = WeakKeyDictionary()


class Replay:
    def __init__(self, run_id: str, began: datetime) -> None:
        self.id, self.began = run_id, began
        self.started: events.RunStarted | None = None
        self.ended: events.RunEnded | None = None
        self.concluded: events.Concluded | None = None
        self.last_worked: datetime | None = None
        self.idle = timedelta()
        self.files_not_loaded = 0
        self.ranked: Ranked | None = None
        self.covered: dict[str, Covered] = {}
        self.steps: dict[int, Step] = {}
        self.reviewed = Reviewed()
        self.erasures: list[Erasure] = []
        self.facts_used: list[SuppliedFact] = []
        self.last_change = 0
        # The position of the latest record that is no act of review.
        self.last_other_record = 0
        self._answered: tuple[object, Run] | None = None
        self.as_signed: list[Run] = []
        self.signatures: list[Signature] = []

    def apply(self, event: events.Event, position: int, at: datetime) -> None:
        if type(event) is events.Found or not isinstance(event, events.ReviewEvent):
            self.last_other_record = position
        if type(event) is events.Found:
            # Most records are these, and matching a model's class is slow.
            self.last_change, self.last_worked = position, at
            self.reviewed.found(event.finding)
            return
        if not isinstance(event, events.Signed | Erased):
            self.last_change = position
        match event:
            case _ if isinstance(event, events.ReviewEvent):
                self.reviewed.apply(event, position, self.signatures, self.covered)
            case events.Concluded():
                self.concluded = event
            case events.Resumed():
                self._resume(event, at)
            case events.Withdrawn():
                for finding in event.findings:
                    self.reviewed.withdraw(finding)
            case Erased():
                self.erasures.append(event.erasure)
            case events.Signed():
                self.signatures.append(event.signature)
                self.as_signed.append(replace(self.run(alive=False), as_signed=()))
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
                self.files_not_loaded, self.ranked = event.files_not_loaded, event.ranked
            case events.FactUsed():
                self.facts_used.append(event.fact)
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
            case events.RunEnded():
                self.ended = event

    def run(self, *, alive: bool) -> Run:
        return answered(self.unanswered(alive=alive))

    def with_answer(self, run: Run, warned: frozenset[str]) -> Run:
        """Most acts of review change nothing that the answer rests on, and the last one then still holds."""
        grounds = (
            *(
                self.last_other_record,
                self.reviewed.changes,
                run.status,
                len(run.findings),
                run.superseded,
                warned,
            ),
            self.last_change if heeds_confirmations(run) else None,
        )
        if self._answered is None or self._answered[0] != grounds:
            self._answered = grounds, answered(run)
        return replace(run, answer=self._answered[1].answer, result=self._answered[1].result)

    def unanswered(self, *, alive: bool) -> Run:
        assert self.started is not None
        if self.ended:
            status, reason = self.ended.status, self.ended.reason
        elif alive:
            status, reason = RunStatus.RUNNING, None
        else:
            status, reason = RunStatus.INTERRUPTED, message("ended.interrupted")
        coverage = Coverage.model_construct(documents=tuple(self.covered.values()))
        supplied = (act.fact for act in self.reviewed.acts.values() if act.fact and not act.undone)
        return Run(
            id=self.id,
            request=self.started.request,
            status=status,
            started=self.began,
            seconds=((self.last_worked or self.began) - self.began - self.idle).total_seconds(),
            model=self.started.model,
            destination=self.started.destination,
            ceiling=self.started.ceiling,
            reason=reason,
            answer=(),
            coverage=coverage,
            steps=tuple(self.steps.values()),
            findings=self.reviewed.findings(),
            signatures=tuple(self.signatures),
            free=self.started.free,
            conclusion=self.concluded.text if self.concluded else None,
            is_draft=self.concluded is not None and not self.concluded.ready,
            remarks=self.concluded.remarks if self.concluded else (),
            files_not_loaded=self.files_not_loaded,
            ranked=self.ranked,
            samples=self.reviewed.samples(coverage),
            rest_samples=self.reviewed.rest_samples(),
            acts=tuple(self.reviewed.acts.values()),
            superseded=self.reviewed.superseded(),
            erasures=tuple(self.erasures),
            last_change=self.last_change,
            conclusion_by_reviewer=self.reviewed.conclusion(),
            second_review=self.reviewed.second_review(self.signatures),
            as_signed=tuple(self.as_signed),
            facts=standing((*self.facts_used, *supplied)),
        )
