"""Read: sends the chunks through the ledger, several at a time, and records what comes of each."""

import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.events import DocumentsCovered
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import documents_behind
from veredas_desktop.domain.plans import Chunk, FixedPlan
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.memory.recall import still_allowed
from veredas_desktop.models.replies import CallFailed, Fault
from veredas_desktop.pipeline.allowances import anchored, schema_for, skipped_rows, tidied, without_its_loop
from veredas_desktop.pipeline.coverage import CoverageCounter, documents_of
from veredas_desktop.pipeline.gathering import Gatherer
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.placing import grounded, placed
from veredas_desktop.pipeline.prompts import ShownChunk, asks_the_question, show
from veredas_desktop.pipeline.records import Records, parse_records
from veredas_desktop.pipeline.reuse import Shelf, model_key
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.pipeline.splitting import halve
from veredas_desktop.runs.ledger import (
    Answered,
    Call,
    CeilingReached,
    Ledger,
    ServerOverran,
    failure_message,
    pause,
)
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store

_RETRIES = 2
_HALVINGS = 4
_REPORT_SECONDS = 0.5


@dataclass(frozen=True)
class _Task:
    chunk: Chunk
    retries: int = 0
    halvings: int = 0
    # What went wrong the last time that these lines were sent.
    setback: Message | None = None
    # These lines already count as read, and whatever comes of this call changes no coverage.
    second_look: bool = False


class _Understood(NamedTuple):
    step: int
    items: list[Item]
    whole: bool
    cut: bool
    # Rows that deserve a second look.
    skipped: Chunk | None


class ChunkReader:
    """Reads a plan's chunks. Worker threads make the calls; coverage is counted in the caller's thread."""

    def __init__(
        self,
        store: Store,
        plan: FixedPlan,
        sources: Sources,
        recorder: Recorder,
        gatherer: Gatherer,
        on_progress: OnProgress,
    ) -> None:
        self._store = store
        self._plan = plan
        self._recorder = recorder
        self._on_progress = on_progress
        self._sources = sources
        self._gatherer = gatherer
        self._stages = {stage.name: stage for stage in plan.request.stages or () if stage.op == "map"}
        self._shelves = {
            name: Shelf(store, sources, stage, plan.request, model_key(plan))
            for name, stage in self._stages.items()
        }
        self._coverage = CoverageCounter(plan)
        self._queue = deque(map(_Task, plan.chunks))
        self._second_looks: deque[_Task] = deque()
        self._done = 0
        self._due = time.monotonic() + plan.seconds
        self._halt: tuple[RunStatus, Message] | None = None
        self._first_failure: Message | None = None
        self._ceiling_reached = False
        self._cover(self._coverage.at_the_start())

    def read(self, ledger: Ledger, cancel: CancelToken) -> None:
        calls = CancelToken(cancel)
        running: dict[Future[_Understood], _Task] = {}
        with ThreadPoolExecutor(self._plan.model.concurrency) as threads:
            try:
                while True:
                    # They come last, so that they use only the reserve that no retry needed.
                    if self._second_looks and not self._queue and not running:
                        self._queue.append(self._second_looks.popleft())
                    while self._queue and len(running) < self._plan.model.concurrency and self._going(calls):
                        task = self._queue.popleft()
                        shown = self._show(task.chunk)
                        running[threads.submit(self._send, ledger, task, shown, calls)] = task
                    self._report(len(running))
                    if not running:
                        return
                    for future in wait(running, _REPORT_SECONDS, FIRST_COMPLETED).done:
                        self._take(future, running.pop(future))
            finally:
                calls.cancel()

    def halt(self, status: RunStatus, reason: Message) -> None:
        """Sends nothing more. Calls in flight are paid for, so their replies are still used."""
        self._halt = self._halt or (status, reason)

    def finish(self) -> tuple[RunStatus, Message | None]:
        """Records what was left unread, and says how the run ended."""
        if self._coverage.all_read:
            return RunStatus.COMPLETE, None
        if self._halt:
            status, reason = self._halt
        elif self._first_failure:
            status, reason = RunStatus.FAILED, message("ended.calls_failed", cause=self._first_failure)
        else:
            status, reason = RunStatus.PARTIAL, message("ended.ceiling")
        self._cover(self._coverage.unfinished(message("ended.ceiling") if self._ceiling_reached else reason))
        got_something = self._coverage.any_read or self._gatherer.any_records
        return RunStatus.PARTIAL if status is RunStatus.FAILED and got_something else status, reason

    def _going(self, cancel: CancelToken) -> bool:
        return not self._halt and not cancel.cancelled

    def _show(self, chunk: Chunk) -> ShownChunk:
        """A note that is withdrawn while the run goes on is left out of the calls that remain."""
        request, site = self._plan.request, self._sources.entries[chunk.passages[0].doc].site
        notes = still_allowed(self._store, request, self._plan.notes.get(site, ()))
        return show(chunk, self._stages[chunk.stage], request, self._sources, notes)

    def _send(self, ledger: Ledger, task: _Task, shown: ShownChunk, cancel: CancelToken) -> _Understood:
        if task.retries:
            cancel.sleep(pause(task.retries - 1))
        documents = documents_of(task.chunk)
        schema = schema_for(self._stages[task.chunk.stage], shown, self._sources, self._plan.model.traits)
        summary = message(
            "step.second_look" if task.second_look else "step.read_again" if task.setback else "step.read",
            lines=len(shown.lines),
            documents=len(documents),
            first=PurePosixPath(self._sources.entries[documents[0]].path).name,
        )
        understood: list[_Understood] = []
        quoted = [*documents, *documents_behind(shown.notes)]

        def keep(answered: Answered) -> None:
            understood.append(self._understand(answered, task, shown))

        ledger.call(Call("read", summary, shown.prompt, schema, quoted, keep=keep), cancel)
        return understood[0]

    def _understand(self, answered: Answered, task: _Task, shown: ShownChunk) -> _Understood:
        """Also shelves the reading, from where a resumed or a later run takes it."""
        chunk, cut, sources = task.chunk, answered.reply.cut, self._sources
        records, whole = parse_records(answered.reply.text)
        whole = whole and not cut
        stage, traits, given = self._stages[chunk.stage], self._plan.model.traits, records
        if stage.brief:
            records = [anchored(record, shown, sources) for record in records]
        elif traits.rambles:
            (given, whole), is_full = without_its_loop(Records(records, whole), shown, sources)
            cut, records = cut or is_full, [tidied(record, shown, sources) for record in given]
        if asks_the_question(stage):
            records = [
                grounded(record, shown, sources, self._plan.request.question, traits) for record in records
            ]
        items = placed(records, stage, shown, sources, answered.step)
        deserves_another = traits.skips_rows and not stage.brief and whole and not task.second_look
        skipped = skipped_rows(given, items, shown, sources) if deserves_another else None
        covers = whole and not task.second_look
        if covers or items:
            self._shelves[chunk.stage].keep(
                chunk, items, self._recorder.run_id, answered.step, shown.notes, covers=covers
            )
        return _Understood(answered.step, items, whole, cut, skipped)

    def _take(self, future: Future[_Understood], task: _Task) -> None:
        self._done += 1
        try:
            self._use(future.result(), task)
        except CallFailed as failure:
            if not task.second_look:
                self._recover(task, failure)
        except CeilingReached:
            # A smaller chunk further on may still fit.
            self._ceiling_reached = True
            if task.setback:
                self._give_up(task, task.setback)
        except ServerOverran as overrun:
            self.halt(RunStatus.STOPPED, overrun.reason)
        except Cancelled:
            pass

    def _use(self, understood: _Understood, task: _Task) -> None:
        chunk, (step, items, whole, cut, skipped) = task.chunk, understood
        if skipped:
            self._second_looks.append(_Task(skipped._replace(stage=chunk.stage), second_look=True))
        with self._store.transaction():
            self._gatherer.add(chunk.stage, items)
            if task.second_look:
                return
            if whole:
                self._cover(self._coverage.read(chunk))
                return
            self._cover(self._coverage.touched({line.doc for item in items for line in item.lines}))
        if cut:
            self._split_again(task, message("call.reply_cut"))
        else:
            reason = message("call.reply_unusable", step=step)
            self._recorder.step("check", reason)
            self._retry(task, reason)

    def _recover(self, task: _Task, failure: CallFailed) -> None:
        reason = failure_message(failure)
        if failure.fault.ends_the_run:
            self.halt(RunStatus.FAILED, reason)
        elif failure.fault in (Fault.TOO_LONG, Fault.PROMPT_CUT):
            self._split_again(task, reason)
        elif failure.fault is Fault.BAD_REQUEST:
            self._give_up(task, reason)
        else:
            self._retry(task, reason)

    def _retry(self, task: _Task, reason: Message) -> None:
        """At the back of the queue, so that second tries never use up the room of first ones."""
        if task.retries < _RETRIES:
            self._queue.append(replace(task, retries=task.retries + 1, setback=reason))
        else:
            self._give_up(task, reason)

    def _split_again(self, task: _Task, reason: Message) -> None:
        halves = halve(task.chunk, self._sources) if task.halvings < _HALVINGS else []
        if halves:
            self._coverage.divided(task.chunk, halves)
            self._queue.extend(_Task(half, halvings=task.halvings + 1, setback=reason) for half in halves)
        else:
            self._give_up(task, reason)

    def _give_up(self, task: _Task, reason: Message) -> None:
        self._coverage.failed(task.chunk, reason)
        self._first_failure = self._first_failure or reason

    def _cover(self, events: Iterable[DocumentsCovered]) -> None:
        for event in events:
            self._recorder.record(event)

    def _report(self, running: int) -> None:
        total = self._done + running + len(self._queue) + len(self._second_looks)
        activity = message("progress.reading", done=self._done, total=total)
        self._on_progress(
            Progress(activity, self._done, total, self._recorder.run_id, self._due - time.monotonic())
        )
