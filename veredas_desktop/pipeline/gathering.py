"""Takes the records as they come, and then runs the stages that need no model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from veredas_desktop.domain.events import Found
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan
from veredas_desktop.domain.stages import Stage
from veredas_desktop.pipeline.casefile import Casefile, Rules
from veredas_desktop.pipeline.checking import LIST
from veredas_desktop.pipeline.items import Item, Pairs, cross
from veredas_desktop.pipeline.reducing import Reducer
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.runs.selection import gives_documents
from veredas_desktop.text.folding import folded_words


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
        self._reducer = Reducer(recorder.run_id, sources)
        self._items: dict[str, dict[str, Item]] = defaultdict(dict)
        self._listed = 0
        self.found: set[str] = set()
        self.any_records = False
        # Why the findings fall short of what was read, if they do.
        self.shortfall: Message | None = None

    def add(self, stage: str, items: Sequence[Item]) -> None:
        self.any_records |= bool(items)
        if stage == self._live:
            self._listed += len(items)
            for finding in self._reducer.add(items):
                self._record(finding)
        else:
            self._items[stage].update((repr((item.fields, item.lines)), item) for item in items)

    def finish(self, case: Casefile) -> None:
        if self._live:
            self._recorder.step(
                "reduce", message("step.reduce", records=self._listed, findings=len(self.found))
            )
            return
        values: dict[str, Any] = {}
        step = None
        for stage in self._stages:
            if stage.op != "split" and not gives_documents(stage):
                given = [values[name] for name in stage.inputs if name in values]
                values[stage.name] = result = self._evaluate(stage, given, case)
                taken = sum(map(len, given)) if given else len(self._plan.pages.get(stage.name, ()))
                if stage.op != "map":
                    step = self._recorder.step(
                        stage.op, message("step.stage", name=stage.name, taken=taken, count=len(result))
                    )
        for finding in values[self._stages[-1].name]:
            # What no call gave is the last stage's own work.
            self._record(finding if finding.step else finding.model_copy(update={"step": step}))

    def _evaluate(self, stage: Stage, given: list[Any], case: Casefile) -> Any:
        match stage.op:
            case "map":
                # In reading order, so that the result does not depend on which reply came first.
                return sorted(self._items[stage.name].values(), key=self._place)
            case "peek":
                peek, pages = self._rules[stage.rule].apply, self._plan.pages[stage.name]
                return [item for doc, numbers in pages.items() for item in peek(self._sources, doc, numbers)]
            case "filter":
                wanted = {" ".join(folded_words(value)) for value in stage.values}
                return [
                    item for item in given[0] if " ".join(folded_words(item.keys[stage.rule] or "")) in wanted
                ]
            case "concat":
                return [entry for part in given for entry in part]
            case "cross":
                pairs = cross(stage, *given)
                if pairs.capped:
                    self.shortfall = message("ended.pairs_capped", cap=len(pairs))
                return pairs
        if stage.rule == LIST:
            return list(Reducer(case.run_id, self._sources).add(list(_flattened(given[0]))))
        return list(self._rules[stage.rule].apply(case, *given))

    def _place(self, item: Item) -> tuple[object, ...]:
        return self._sources.entries[item.doc].path, item.lines[:1], repr(item.fields)

    def _record(self, finding: Finding) -> None:
        self.found.add(finding.id)
        self._recorder.record(Found(finding=finding), {c.doc for c in finding.citations if c.doc})


def _flattened(given: Sequence[Item] | Pairs[Item, Item]) -> Iterator[Item]:
    """A pair is listed as one record with the lines and the values of both."""
    if not isinstance(given, Pairs):
        yield from given
        return
    for left, right in ((given.left[one], given.right[other]) for one, other in given.matches):
        fields = {**left.fields, "paired": right.fields["value"]}
        yield Item(
            left.doc, left.site, fields, left.lines + right.lines, left.unseen + right.unseen, step=left.step
        )
