"""Checks a plan's stages before anything runs.

A stage takes only earlier ones, so every plan ends. Only Map calls a model, only on the chunks of a Split,
and no combinator turns records back into documents or chunks, so every call is known beforehand.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.stages import SCOPE, Stage
from veredas_desktop.pipeline.casefile import Rules
from veredas_desktop.runs.selection import DOCUMENT_RULES
from veredas_desktop.shipped import prompt_file

MOST_STAGES = 40
MOST_FIELDS = 12
OWN_FIELDS = ("subject", "value", "line", "also", "site")
# The pipeline's own reduce, which makes a finding of each record as the replies come.
LIST = "list"

_NAME = re.compile(r"[^\W\d]\w{0,39}")


class _Type(NamedTuple):
    name: str
    keys: frozenset[str] = frozenset()
    # A peek's records, which are known before any call.
    known: bool = False


class _Refused(Exception):
    def __init__(self, code: str, **params: int | str | Message) -> None:
        self.cause = message(f"stage.{code}", **params)


def check_stages(stages: Sequence[Stage], rules: Rules) -> None:
    if not 0 < len(stages) <= MOST_STAGES:
        raise VeredasError("error.plan_size", most=MOST_STAGES)
    types = {SCOPE: _Type("documents")}
    checks: dict[str, Callable[[Stage, Sequence[_Type]], _Type]] = {
        "filter": _filter,
        "peek": partial(_peek, rules),
        "split": _split,
        "map": _map,
        "concat": _concat,
        "cross": _cross,
        "reduce": partial(_reduce, rules),
    }
    used = {name for stage in stages for name in stage.inputs} | {stages[-1].name}
    for stage in stages:
        try:
            if stage.name in types:
                raise _Refused("name_taken")
            if later := [name for name in stage.inputs if name not in types]:
                raise _Refused("no_such_input", name=later[0])
            types[stage.name] = checks[stage.op](stage, [types[name] for name in stage.inputs])
            if stage.name not in used:
                raise _Refused("unused")
            if stage is stages[-1] and types[stage.name].name != "findings":
                raise _Refused("no_findings")
        except _Refused as refusal:
            raise VeredasError("error.plan_refused", stage=stage.name, cause=refusal.cause) from None


def _expect(inputs: Sequence[_Type], *wanted: str) -> None:
    if (given := tuple(kind.name for kind in inputs)) != wanted:
        raise _Refused("wrong_type", wanted=", ".join(wanted), given=", ".join(given) or "—")


def _filter(stage: Stage, inputs: Sequence[_Type]) -> _Type:
    if stage.rule in DOCUMENT_RULES["filter"]:
        _expect(inputs, "documents")
    else:
        _expect(inputs, "records")
        if stage.rule not in inputs[0].keys:
            raise _Refused("no_such_rule", rule=stage.rule)
    return inputs[0]._replace(known=False)


def _peek(rules: Rules, stage: Stage, inputs: Sequence[_Type]) -> _Type:
    _expect(inputs, "documents")
    if stage.rule in DOCUMENT_RULES["peek"]:
        return inputs[0]
    if stage.rule not in rules or not rules[stage.rule].is_peek:
        raise _Refused("no_such_rule", rule=stage.rule)
    return _Type("records", frozenset(rules[stage.rule].keys), known=True)


def _split(stage: Stage, inputs: Sequence[_Type]) -> _Type:
    """After the documents may come peeks, whose lines code has read and the model need not."""
    if not all(kind.known for kind in inputs[1:]) or (inputs and inputs[0].name != "documents"):
        raise _Refused("ceiling_unknown")
    _expect(inputs[:1], "documents")
    return _Type("chunks")


def _map(stage: Stage, inputs: Sequence[_Type]) -> _Type:
    if any(kind.name not in ("chunks", "documents") for kind in inputs):
        raise _Refused("ceiling_unknown")
    if any(kind.name == "documents" for kind in inputs):
        raise _Refused("unbounded_leaf")
    _expect(inputs, "chunks")
    if not _NAME.fullmatch(stage.prompt) or not prompt_file(f"{stage.prompt}-example.toml").is_file():
        raise _Refused("no_such_rule", rule=stage.prompt)
    names = [field.name for field in stage.fields]
    if len(names) > MOST_FIELDS:
        raise _Refused("too_many_fields", most=MOST_FIELDS)
    for position, name in enumerate(names):
        if not _NAME.fullmatch(name) or name in (*OWN_FIELDS, *names[:position]):
            raise _Refused("bad_field", name=name, reserved=", ".join(OWN_FIELDS))
    return _Type("records", frozenset(["site", "subject", "value", *names]))


def _concat(stage: Stage, inputs: Sequence[_Type]) -> _Type:
    kind = "findings" if inputs and inputs[0].name == "findings" else "records"
    _expect(inputs, *[kind] * max(len(inputs), 2))
    return _Type(kind, frozenset.intersection(*(given.keys for given in inputs)))


def _cross(stage: Stage, inputs: Sequence[_Type]) -> _Type:
    if len(inputs) != 2 or not all(kind.keys for kind in inputs):
        _expect(inputs, "records", "records")
    if stage.cap is None:
        raise _Refused("no_cap")
    wanted = {*stage.values, *(["date"] if stage.days is not None else [])}
    if not stage.values or not wanted <= inputs[0].keys & inputs[1].keys:
        raise _Refused("unknown_keys", known=", ".join(sorted(inputs[0].keys & inputs[1].keys)))
    return _Type(f"{inputs[0].name} × {inputs[1].name}")


def _reduce(rules: Rules, stage: Stage, inputs: Sequence[_Type]) -> _Type:
    if stage.rule == LIST:
        _expect(inputs, "records × records" if inputs and "×" in inputs[0].name else "records")
        return _Type("findings")
    if stage.rule not in rules or rules[stage.rule].is_peek:
        raise _Refused("no_such_rule", rule=stage.rule)
    _expect(inputs, *rules[stage.rule].takes)
    return _Type(rules[stage.rule].gives, frozenset(rules[stage.rule].keys))
