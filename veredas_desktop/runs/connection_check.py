"""Tests a model's settings with invented text, and learns the server's window and habits."""

import json
import time
from contextlib import suppress
from typing import Any

from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.servers import ConnectionReport
from veredas_desktop.domain.settings import EndpointSettings, ModelLimits
from veredas_desktop.models import servers, tokens
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.prompting import json_part, template, without_thinking
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.replies import CallFailed, Fault, Model, Reply
from veredas_desktop.runs.ledger import failure_message, overrun_in

_FIELDS = {"value": {"type": "string"}, "line": {"type": "integer"}}
_RECORD = {"type": "object", "properties": _FIELDS, "required": list(_FIELDS), "additionalProperties": False}
_SCHEMA = {
    "type": "object",
    "properties": {"records": {"type": "array", "items": _RECORD}},
    "required": ["records"],
    "additionalProperties": False,
}
# The line of resources/prompts/connection-test.txt that has the deadline.
_ANSWER_LINE = 2
_FILLER = "A equipe percorreu a área e conferiu as cercas, as placas e os acessos.\n"
_FIRST_PROBE_LINES = 50
_NARROWINGS = 4
_PROBE_SECONDS = 60
# What a reader's instructions and example take, with a few lines of text.
_LEAST_PROMPT_TOKENS = 1000
_CAP_WITH_THINKING = 4000


def check_connection(
    model: ReaderModel, key: str | None, cancel: CancelToken, *, probe: bool = True
) -> ConnectionReport:
    """Raises where a run would fail. With `probe`, longer prompts find a free server's hidden window."""
    if not (endpoint := model.endpoint):
        from veredas_desktop.models.client import ChatClient

        model.check_ready()
        with model.open(ignore_progress, cancel) as engine:
            began = time.monotonic()
            summary = _summary(model.limits, _greet(engine, cancel), began)
        name = "llama.cpp" if isinstance(engine, ChatClient) else "ONNX Runtime"
        return ConnectionReport(summary, (message("connection.engine", name=name),))
    habits = Habits(model.store, endpoint.base_url, endpoint)
    # The server may have been upgraded since it refused them.
    habits.saw_refused([])
    with model.connect(endpoint, key, cancel) as client:
        began = time.monotonic()
        reply, notes = _try_a_reading(client, endpoint, cancel, as_root=model.as_root)
        summary = _summary(endpoint, reply, began)
        window, at_least = servers.declared_window(client, endpoint, cancel), 0
        # Long prompts would cost money that no ceiling has shown. Vendors refuse them rather than cut them.
        is_free = not (endpoint.input_price or endpoint.output_price or model.destination().outside)
        if not window and probe and is_free and reply.usage:
            window, at_least = _probed_window(client, endpoint, reply.usage.input_tokens, cancel)
    habits.saw_usage(reply.usage is not None)
    if window and window - endpoint.max_output_tokens < _LEAST_PROMPT_TOKENS:
        raise VeredasError("error.window_too_small", context=window, output=endpoint.max_output_tokens)
    if window or probe:
        habits.saw_window(window)
    proposed = _proposal(endpoint, reply, window)
    notes += _notes(endpoint, reply, window, at_least, habits.refused)
    if proposed:
        changes = ", ".join(f"{name} = {json.dumps(value)}" for name, value in proposed.items())
        notes.append(message("connection.proposed", changes=changes))
    return ConnectionReport(summary, tuple(notes), window, reply.thought, proposed, model.as_root)


def served_models(
    model: ReaderModel, endpoint: EndpointSettings, key: str | None, cancel: CancelToken
) -> list[str]:
    with model.connect(endpoint.model_copy(update={"name": "-"}), key, cancel) as client:
        try:
            return servers.model_names(client, cancel)
        except CallFailed as failure:
            raise VeredasError("error.cannot_list_models", cause=failure_message(failure)) from failure


def _prompt(filler_lines: int = 0) -> Prompt:
    content = template("connection-test.txt").substitute(filler=_FILLER * filler_lines)
    return [{"role": "user", "content": content}]


def _ask(model: Model, prompt: Prompt, schema: dict[str, Any] | None, cancel: CancelToken) -> Reply:
    while True:
        try:
            return model.complete(prompt, schema, cancel)
        except CallFailed as failure:
            # Each such refusal drops one of a handful of parameters, so this ends.
            if failure.fault is not Fault.PARAMETER_REFUSED:
                raise


def _ask_or_fail(model: Model, prompt: Prompt, schema: dict[str, Any] | None, cancel: CancelToken) -> Reply:
    try:
        return _ask(model, prompt, schema, cancel)
    except CallFailed as failure:
        raise VeredasError("error.connection", cause=failure_message(failure)) from failure


def _greet(engine: Model, cancel: CancelToken) -> Reply:
    """The embedded engine enforces the schema itself, so the shortest call shows that it works."""
    schema = {**_RECORD, "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}
    return _ask_or_fail(engine, [{"role": "user", "content": 'Reply {"ready":true}'}], schema, cancel)


def _try_a_reading(
    model: Model, limits: ModelLimits, cancel: CancelToken, *, as_root: bool
) -> tuple[Reply, list[Message]]:
    """A root model is never sent a schema, and any text from it will do."""
    prompt, schema = _prompt(), None if as_root else _SCHEMA
    reply = _ask_or_fail(model, prompt, schema, cancel)
    if overrun := overrun_in(reply, reply.usage, tokens.safe_bound(prompt, schema), limits.max_output_tokens):
        raise VeredasError("error.connection", cause=overrun)
    lines = None
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        lines = [record["line"] for record in json.loads(json_part(reply.text))["records"]]
    said = without_thinking(reply.text).strip()
    if not (said if as_root else lines is not None):
        cause = message("connection.not_records", reply=said[:120]) if said else message("connection.empty")
        raise VeredasError("error.connection", cause=message("call.reply_cut") if reply.cut else cause)
    return reply, [] if as_root or lines == [_ANSWER_LINE] else [message("connection.wrong_answer")]


def _probed_window(
    model: Model, limits: ModelLimits, base_tokens: int, cancel: CancelToken
) -> tuple[int | None, int]:
    """Doubles the prompt until the server refuses it or its count stops keeping up, then narrows the gap.

    Returns the window if it was reached, and the most tokens that were read whole.
    """
    clock = CancelToken(cancel, _PROBE_SECONDS)
    # No run sends more than this.
    enough = min(
        limits.context_tokens - limits.max_output_tokens, 1.25 * limits.chunk_tokens + _LEAST_PROMPT_TOKENS
    )
    good, bad, per_line, narrowings = 0, 0, 0.0, 0
    try:
        while narrowings < _NARROWINGS and (bad or base_tokens + good * per_line < enough):
            lines = (good + bad) // 2 if bad else 2 * good or _FIRST_PROBE_LINES
            narrowings += bool(bad)
            counted = _count(model, _prompt(lines), clock) - base_tokens
            if counted > 0.95 * lines * per_line:
                good, per_line = lines, counted / lines
            else:
                bad = lines
    except (Cancelled, CallFailed):
        # A slow or failing server has still shown that the last good size fits.
        cancel.check()
    fits, too_many = (round(base_tokens + lines * per_line) for lines in (good, bad))
    if not bad:
        return None, fits
    # Windows are round numbers.
    return max(fits, too_many // 1024 * 1024 if narrowings == _NARROWINGS else 0), fits


def _count(model: Model, prompt: Prompt, cancel: CancelToken) -> int:
    """The prompt's tokens as the server counts them, or 0 if it refused or cut the prompt."""
    try:
        usage = _ask(model, prompt, _SCHEMA, cancel).usage
    except CallFailed as failure:
        if failure.fault is Fault.TOO_LONG:
            return 0
        usage = failure.usage
        if not usage:
            raise
    if not usage:
        raise CallFailed(Fault.SERVER_ERROR)
    return 0 if tokens.was_cut(prompt, usage.input_tokens) else usage.input_tokens


def _summary(limits: ModelLimits, reply: Reply, began: float) -> Message:
    milliseconds = round((time.monotonic() - began) * 1000)
    if reply.usage is None:
        return message("connection.no_usage", model=limits.name, milliseconds=milliseconds)
    return message("connection.works", model=limits.name, milliseconds=milliseconds, tokens=sum(reply.usage))


def _proposal(endpoint: EndpointSettings, reply: Reply, window: int | None) -> dict[str, Any]:
    wanted: dict[str, Any] = {"reports_usage": reply.usage is not None}
    if window:
        wanted["context_tokens"] = window
    if reply.thought:
        room = min(_CAP_WITH_THINKING, (window or endpoint.context_tokens) // 2)
        wanted["max_output_tokens"] = max(endpoint.max_output_tokens, room)
    return {name: value for name, value in wanted.items() if value != getattr(endpoint, name)}


def _notes(
    endpoint: EndpointSettings, reply: Reply, window: int | None, at_least: int, refused: list[str]
) -> list[Message]:
    if window:
        is_smaller = window < endpoint.context_tokens
        notes = [message("connection.smaller_window" if is_smaller else "connection.window", tokens=window)]
    elif at_least:
        notes = [message("connection.window_at_least", tokens=at_least)]
    else:
        notes = [message("connection.window_unknown", tokens=endpoint.context_tokens)]
    if reply.thought:
        notes.append(message("connection.thinks", cap=endpoint.max_output_tokens))
    if refused:
        notes.append(message("connection.dropped", names=", ".join(refused)))
    return notes
