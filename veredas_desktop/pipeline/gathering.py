"""Takes the records as they come, and then runs the stages that need no model."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.events import DocumentsCovered, Found
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.pipeline.casefile import Casefile, Rules
from veredas_desktop.pipeline.checking import LIST
from veredas_desktop.pipeline.items import Item, Pairs
from veredas_desktop.pipeline.keeping import keep_records
from veredas_desktop.pipeline.reducing import Reducer
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.pipeline.stages import ByStage, evaluate
from veredas_desktop.questions.relevance import marked
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.runs.selection import gives_documents
from veredas_desktop.runs.starting import why_cancelled

_GRACE_SECONDS = 2
_GRACE_SHARE = 0.1


class _Grace(CancelToken):
    """Cancelled a little after the run is, so that a stopped run still gets the results of small tables."""

    def __init__(self, by_hand: CancelToken, clock: CancelToken, time_limit: float) -> None:
        super().__init__()
        self._by_hand, self._clock, self._time_limit = by_hand, clock, time_limit
        self._since: float | None = None

    @property
    def cancelled(self) -> bool:
        if not self._clock.cancelled:
            return False
        self._since = self._since or time.monotonic()
        share = 0 if self._by_hand.cancelled else _GRACE_SHARE * self._time_limit
        return time.monotonic() - self._since >= max(_GRACE_SECONDS, share)


class Gatherer:
    def __init__(self, rules: Rules, plan: FixedPlan, sources: Sources, recorder: Recorder) -> None:
        self._rules = rules
        self._plan = plan
        self._sources = sources
        self._recorder = recorder
        self._stages = plan.request.stages or ()
        last = self._stages[-1]
        maps = {stage.name for stage in self._stages if stage.op == "map"}
        # Where records are only listed, each is a finding at once, and none need be held.
        self._live = last.inputs[0] if last.rule == LIST and last.inputs[0] in maps else None
        self._reducer = Reducer(recorder.run_id, sources, plan)
        self._items: dict[str, dict[str, Item]] = defaultdict(dict)
        self._listed = 0
        self.found: set[str] = set()
        self.any_records = False
        # Why the findings fall short of what was read, if they do.
        self.shortfall: Message | None = None
        # Told to stop before every finding was made.
        self.stopped = False

    def add(self, stage: str, items: Sequence[Item]) -> None:
        self.any_records |= bool(items)
        if stage == self._live:
            self._listed += len(items)
            for finding in self._reducer.add(items):
                self._record(finding)
        else:
            self._items[stage].update((repr((item.fields, item.lines)), item) for item in items)

    @property
    def _records(self) -> ByStage:
        return {stage: list(items.values()) for stage, items in self._items.items()}

    def finish(self, case: Casefile, by_hand: CancelToken, clock: CancelToken) -> None:
        """What the model was paid to read always becomes findings. What a peek reads can be stopped."""
        if self._live:
            self._recorder.step(
                "reduce", message("step.reduce", records=self._listed, findings=len(self.found))
            )
            return
        keep_records(case, self._records)
        if self._plan.request.updates:
            return
        if any(self._plan.counts.get(name) for name in self._plan.pages):
            self._sources.cancel = _Grace(by_hand, clock, self._plan.request.max_seconds or 0)
        try:
            findings = self._findings(case)
        except Cancelled:
            self.stopped, self._sources.cancel = True, CancelToken()
            peeked = (doc for pages in self._plan.pages.values() for doc in pages)
            with_rows = [doc for doc in peeked if any(size.rows for size in self._sources.sizes(doc))]
            findings = self._findings(self._read_in_part(case, with_rows, why_cancelled(by_hand)[1]))
        left_out: set[str] = set()
        for finding, was_paid_for in findings:
            if was_paid_for or not self._sources.cancel.cancelled:
                self._record(finding)
            else:
                self.stopped = True
                left_out |= finding.documents
        self._read_in_part(case, left_out, why_cancelled(by_hand)[1])

    def _read_in_part(self, case: Casefile, documents: Iterable[str], reason: Message) -> Casefile:
        """Records that these documents were not read in full after all, and gives the case as it then is."""
        read = {entry.doc for entry in case.coverage.having(Outcome.READ)}
        if not (outcomes := {doc: Outcome.PARTLY_READ for doc in documents if doc in read}):
            return case
        self._recorder.record(DocumentsCovered(outcomes=outcomes, reason=reason))
        entries = (
            entry._replace(outcome=Outcome.PARTLY_READ, reason=reason) if entry.doc in outcomes else entry
            for entry in case.coverage.documents
        )
        return replace(case, coverage=Coverage.model_construct(documents=tuple(entries)))

    def _findings(self, case: Casefile) -> Iterator[tuple[Finding, bool]]:
        """Each with whether a call gave it."""
        values: dict[str, Any] = {}
        step = None
        for stage in self._stages:
            if stage.op != "split" and not gives_documents(stage):
                given = [values[name] for name in stage.inputs if name in values]
                is_given_up = self.stopped and stage.op == "peek"
                result = [] if is_given_up else evaluate(self._rules, stage, given, case, self._records)
                values[stage.name] = result
                if isinstance(result, Pairs) and result.capped:
                    self.shortfall = message("ended.pairs_capped", cap=len(result))
                taken = sum(map(len, given)) if given else len(self._plan.pages.get(stage.name, ()))
                if stage.op == "peek" and (unread := [item for item in result if item.unread]):
                    case = self._read_in_part(case, (item.doc for item in unread), unread[0].unread)
                if stage.op != "map":
                    step = self._recorder.step(
                        stage.op, message("step.stage", name=stage.name, taken=taken, count=len(result))
                    )
        # What no call gave is the last stage's own work.
        return (
            (finding, True) if finding.step else (finding.model_copy(update={"step": step}), False)
            for finding in values[self._stages[-1].name]
        )

    def _record(self, finding: Finding) -> None:
        self.found.add(finding.id)
        self._recorder.record(
            Found(finding=marked(finding, self._plan.request, self._plan.corpus)),
            {c.doc for c in finding.citations if c.doc},
        )
