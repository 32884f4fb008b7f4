"""Builds a run from its chain of events, one at a time."""

from dataclasses import replace
from datetime import datetime, timedelta

from veredas_desktop.domain import events
from veredas_desktop.domain.coverage import Coverage, Covered
from veredas_desktop.domain.custody_events import Erased
from veredas_desktop.domain.erasures import Erasure
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.runs import Run, RunStatus, Step
from veredas_desktop.domain.signatures import Signature
from veredas_desktop.domain.spending import Spend
from veredas_desktop.runs.answer import answered
from veredas_desktop.runs.reviewed import Reviewed


class Replay:
    def __init__(self, run_id: str, began: datetime) -> None:
        self.id, self.began = run_id, began
        self.started: events.RunStarted | None = None
        self.ended: events.RunEnded | None = None
        self.concluded: events.Concluded | None = None
        self.last_worked: datetime | None = None
        self.idle = timedelta()
        self.files_not_loaded = 0
        self.covered: dict[str, Covered] = {}
        self.steps: dict[int, Step] = {}
        self.reviewed = Reviewed()
        self.erasures: list[Erasure] = []
        self.last_change = 0
        self.as_signed: list[Run] = []
        self.signatures: list[Signature] = []

    def apply(self, event: events.Event, position: int, at: datetime) -> None:
        if not isinstance(event, events.Signed | Erased):
            self.last_change = position
        match event:
            case _ if isinstance(event, events.ReviewEvent):
                self.reviewed.apply(event, position, len(self.signatures), self.covered)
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
                self.reviewed.found(event.finding)
            case events.RunEnded():
                self.ended = event

    def run(self, *, alive: bool) -> Run:
        assert self.started is not None
        if self.ended:
            status, reason = self.ended.status, self.ended.reason
        elif alive:
            status, reason = RunStatus.RUNNING, None
        else:
            status, reason = RunStatus.INTERRUPTED, message("ended.interrupted")
        coverage = Coverage.model_construct(documents=tuple(self.covered.values()))
        run = Run(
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
            samples=self.reviewed.samples(coverage),
            acts=tuple(self.reviewed.acts.values()),
            superseded=self.reviewed.superseded(),
            erasures=tuple(self.erasures),
            last_change=self.last_change,
            as_signed=tuple(self.as_signed),
        )
        return answered(run)
