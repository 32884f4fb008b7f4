"""Writes a run into the journal as it happens."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import (
    CallOpened,
    CallSettled,
    Event,
    Planned,
    RunEnded,
    StepTaken,
)
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.runs import CodeWork, Prompt, RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json


def new_id(initial: str) -> str:
    return f"{initial}{datetime.now(UTC):%y%m%d}-{secrets.token_hex(8)}"


def run_lock(run_id: str) -> str:
    return f"run {run_id}"


@contextmanager
def recording(
    store: Store, run_id: str, opening: Callable[[], tuple[Event, int]], planned: Planned
) -> Iterator["Recorder"]:
    """Holds the run's lock. A run that loses it without having ended reads as interrupted.

    `opening` is called under the lock, and gives the first event and the number of steps already taken.
    """
    # Only a resumed run can find its lock held, since a new run has a new id.
    busy = VeredasError("error.cannot_resume", cause=message("resuming.running"))
    with store.locks.hold(run_lock(run_id), busy):
        with store.transaction():
            event, steps = opening()
            store.journal.append(run_id, event)
            store.journal.append_and_anchor(run_id, planned)
        yield Recorder(store, run_id, steps)


class Recorder:
    """Safe to call from several threads. `documents` are the ids of those that the content quotes."""

    def __init__(self, store: Store, run_id: str, steps: int = 0) -> None:
        self.run_id = run_id
        self._store = store
        self._steps = steps
        self._numbering = threading.Lock()
        self._beyond_scope: tuple[str, ...] = ()

    def record(self, event: Event, documents: Iterable[str] = ()) -> None:
        self._store.journal.append(self.run_id, event, documents)

    @property
    def whole_scope(self) -> tuple[str, ...]:
        """Stands for `documents` where content may quote any of the run's, without a link for each."""
        return (self.run_id, *self._beyond_scope)

    def may_also_quote(self, documents: Iterable[str]) -> None:
        """Widens `whole_scope` from now on, as when a note brings in a document from outside the run."""
        self._beyond_scope = tuple(dict.fromkeys((*self._beyond_scope, *documents)))

    def step(
        self,
        kind: str,
        summary: Message,
        seconds: float = 0,
        work: CodeWork | None = None,
        *,
        documents: Sequence[str] = (),
    ) -> int:
        with self._numbering:
            self._steps += 1
            taken = StepTaken(number=self._steps, kind=kind, summary=summary, seconds=seconds, work=work)
            self.record(taken, self.whole_scope if work else documents)
            return self._steps

    def open_call(
        self,
        kind: str,
        summary: Message,
        model: str,
        prompt: Prompt,
        worst_case: Spend,
        documents: Sequence[str],
    ) -> int:
        with self._numbering, self._store.transaction():
            self._steps += 1
            stored = self._store.blobs.put(canonical_json(prompt), documents)
            opened = CallOpened(
                number=self._steps,
                kind=kind,
                summary=summary,
                model=model,
                prompt=stored,
                worst_case=worst_case,
            )
            self.record(opened, documents)
            return self._steps

    @contextmanager
    def settling(self, settled: CallSettled, reply: str | None, documents: Sequence[str]) -> Iterator[None]:
        with self._store.transaction():
            stored = None if reply is None else self._store.blobs.put(reply, documents)
            self.record(settled.model_copy(update={"reply": stored}), documents)
            yield

    def end(self, status: RunStatus, reason: Message | None) -> None:
        self._store.journal.append_and_anchor(self.run_id, RunEnded(status=status, reason=reason))
