"""Works out the stages that follow the reading. They need no model, so they can be run again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from veredas_desktop.domain.stages import Stage
from veredas_desktop.pipeline.casefile import Casefile, Rules
from veredas_desktop.pipeline.checking import LIST
from veredas_desktop.pipeline.items import Item, Pairs, cross
from veredas_desktop.pipeline.reducing import Reducer
from veredas_desktop.text.folding import folded_words

# The model's records, by the name of the Map stage that gave them.
ByStage = Mapping[str, Sequence[Item]]


def evaluate(rules: Rules, stage: Stage, given: list[Any], case: Casefile, records: ByStage) -> Any:
    match stage.op:
        case "map":
            # In reading order, so that the result does not depend on which reply came first.
            return sorted(
                records.get(stage.name, ()),
                key=lambda item: (case.sources.entries[item.doc].path, item.lines[:1], repr(item.fields)),
            )
        case "peek":
            peek, pages = rules[stage.rule].apply, case.plan.pages.get(stage.name, {})
            return [item for doc, numbers in pages.items() for item in peek(case.sources, doc, numbers)]
        case "filter":
            wanted = {" ".join(folded_words(value)) for value in stage.values}
            return [
                item for item in given[0] if " ".join(folded_words(item.keys[stage.rule] or "")) in wanted
            ]
        case "concat":
            return [entry for part in given for entry in part]
        case "cross":
            return cross(stage, *given)
    if stage.rule == LIST:
        return list(Reducer(case.run_id, case.sources, case.plan).add(list(_flattened(given[0]))))
    return list(rules[stage.rule].apply(case, *given))


def value_of(rules: Rules, name: str, case: Casefile, records: ByStage) -> Any:
    """What the stage of that name gives, from records that were kept."""
    stages = {stage.name: stage for stage in case.plan.request.stages or ()}
    values: dict[str, Any] = {}

    def value(stage: Stage) -> Any:
        if stage.name not in values:
            given = [] if stage.op in ("map", "peek") else [value(stages[each]) for each in stage.inputs]
            values[stage.name] = evaluate(rules, stage, given, case, records)
        return values[stage.name]

    return value(stages[name])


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
