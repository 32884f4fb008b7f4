"""Reads runs back from the journal. A live run and one from years ago take the same path."""

import json
import threading
from weakref import WeakKeyDictionary

from veredas_desktop.domain import events
from veredas_desktop.domain.coverage import Coverage
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.runs import Exchange, Run, RunStatus, RunSummary, Step
from veredas_desktop.runs.recorder import run_lock
from veredas_desktop.runs.replay import Replay
from veredas_desktop.store import Store
from veredas_desktop.store.journal import WORKSPACE_CHAIN, Entry

_RUNS_KEPT = 3


def load_run(store: Store, run_id: str, *, is_mine: bool = False) -> Run:
    """With `is_mine`, the caller holds the run's lock, and so nobody else is running it."""
    if not any(entry.chain == run_id for entry in store.journal.entries_of_kind(events.RunStarted)):
        raise VeredasError("error.no_such_run", run=run_id)
    # The lock is looked at first: once it is free, the entries read after that are all there will be.
    alive = not is_mine and store.locks.is_held(run_lock(run_id))
    return _kept.setdefault(store, _Kept()).run(store, run_id, alive)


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


class _Kept:
    """The latest runs' replays, so that reading a run again costs only its new records."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._replays: dict[str, tuple[Replay, Entry]] = {}
        self._workspace_records = 0

    def run(self, store: Store, run_id: str, alive: bool) -> Run:
        with self._lock:
            self._forget_if_outdated(store)
            replay, last = self._replays.pop(run_id, (None, None))
            entries = store.journal.entries(run_id, after=last.position - 1 if last else 0)
            if replay and entries[:1] == [last]:
                new = entries[1:]
            else:
                new = entries = store.journal.entries(run_id) if last else entries
                replay = Replay(run_id, entries[0].time)
            for entry in new:
                replay.apply(store.journal.event(entry), entry.position, entry.time)
            self._replays = dict([*self._replays.items(), (run_id, (replay, entries[-1]))][-_RUNS_KEPT:])
            return replay.run(alive=alive)

    def _forget_if_outdated(self, store: Store) -> None:
        """Anything but a head in the workspace's chain, such as an erasure, may change what a run holds."""
        entries = store.journal.entries(WORKSPACE_CHAIN, after=self._workspace_records)
        if any(entry.kind != events.HeadRecorded.KIND for entry in entries):
            self._replays.clear()
        self._workspace_records = entries[-1].position if entries else self._workspace_records


_kept: WeakKeyDictionary[Store, _Kept] = WeakKeyDictionary()
