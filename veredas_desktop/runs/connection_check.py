"""Checks a model's settings with one tiny call that holds no document's text."""

import time

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.replies import CallFailed, Fault, Model, Reply
from veredas_desktop.runs.ledger import failure_message
from veredas_desktop.store import Store

_PROMPT: Prompt = [{"role": "user", "content": 'Reply with this JSON and nothing else: {"ready":true}'}]
_SCHEMA = {
    "type": "object",
    "properties": {"ready": {"type": "boolean"}},
    "required": ["ready"],
    "additionalProperties": False,
}


def check_connection(store: Store, reader: ReaderModel, key: str | None, cancel: CancelToken) -> Message:
    if not reader.endpoint:
        reader.check_ready()
    with reader.open(ignore_progress, cancel, key) as model:
        began = time.monotonic()
        reply = _ask(model, cancel)
    milliseconds = round((time.monotonic() - began) * 1000)
    Habits(store, reader.base_url, reader.limits).saw_usage(reply.usage is not None)
    if reply.usage is None:
        return message("connection.no_usage", model=reader.limits.name, milliseconds=milliseconds)
    tokens = sum(reply.usage)
    return message("connection.works", model=reader.limits.name, milliseconds=milliseconds, tokens=tokens)


def _ask(model: Model, cancel: CancelToken) -> Reply:
    while True:
        try:
            return model.complete(_PROMPT, _SCHEMA, cancel)
        except CallFailed as failure:
            # Each such refusal drops one of a handful of parameters, so this ends.
            if failure.fault is not Fault.PARAMETER_REFUSED:
                raise VeredasError("error.connection", cause=failure_message(failure)) from failure
