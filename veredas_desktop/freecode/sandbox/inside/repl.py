"""The namespace that the model's code runs in. Both sandboxes run this same class."""

import json
from typing import Any, Callable  # noqa: UP035

from veredas_desktop.freecode.sandbox.inside.saving import restore_variables, save_variables
from veredas_desktop.freecode.sandbox.inside.values import Allowance, describe, is_module, json_safe
from veredas_desktop.freecode.sandbox.inside.wire import (
    CONFIGURE,
    LOAD,
    MAX_ANSWER_CHARACTERS,
    MAX_MESSAGE_BYTES,
    MAX_VARIABLES,
    REPORT,
    RESTORE,
    RUN,
    VALUE,
    to_json,
)


def blank_answer() -> dict[str, Any]:
    return {"content": "", "findings": [], "ready": False}


class Repl:
    def __init__(self, call_host: Callable[[bytes], bytes]) -> None:
        self._call_host = call_host
        self._documents: dict[str, str] = {}
        self._pieces: list[str] = []
        self._initial: dict[str, Any] = {}
        self._functions: dict[str, Any] = {
            "SHOW_VARS": lambda: self._show_variables(),
            "finish": lambda findings=None, text=None: self._finish_with_findings(findings, text),
            "FINAL": lambda value: self._finish(value),
            "FINAL_VAR": lambda name: self._finish_with_variable(name),
        }
        self._globals: dict[str, Any] = {"__name__": "__main__", "answer": blank_answer()}

    def handle(self, request: str, payload: bytes) -> bytes:
        """Lets the code's exceptions through, since each interpreter has its own way to a traceback."""
        if request == LOAD:
            self._load(payload)
            return to_json(None)
        if request == REPORT:
            return to_json(self._report())
        given = json.loads(payload.decode())
        if request == VALUE:
            return to_json(self._export(given) if given in self._globals else None)
        if request == CONFIGURE:
            self._configure(given["functions"], given["variables"])
        elif request == RESTORE:
            self._globals.update(restore_variables(given))
        elif request == RUN:
            self._run(given["body"], given["last"], given["last_line"])
        return to_json(None)

    def _configure(self, functions: list[str], variables: dict[str, Any]) -> None:
        self._functions.update({name: self._host_function(name) for name in functions})
        self._initial = variables
        self._globals.update(variables)

    def _load(self, batch: bytes) -> None:
        index, texts = batch.split(b"\n", 1)
        start = 0
        for document, size, is_last in json.loads(index.decode()):
            self._pieces.append(texts[start : start + size].decode())
            start += size
            if is_last:
                self._documents[document] = "".join(self._pieces)
                self._pieces = []

    def _run(self, body: str, last: str, last_line: int) -> None:
        self._globals.update(self._functions)
        # A new dict over the same strings, so that even `context.clear()` lasts only a step.
        self._globals["context"] = dict(self._documents)
        if not _is_expression(last):
            exec(body + last, self._globals)
            return
        exec(body, self._globals)
        value = eval("(" + "\n" * (last_line - 1) + last + "\n)", self._globals)
        if value is not None:
            print(repr(value))

    def _host_function(self, name: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            message = to_json(json_safe([name, args, kwargs], Allowance(MAX_MESSAGE_BYTES)))
            if len(message) > MAX_MESSAGE_BYTES:
                raise ValueError(f"the arguments are too large; the limit is {MAX_MESSAGE_BYTES:,} bytes")
            reply = json.loads(self._call_host(message).decode())
            if "error" in reply:
                raise RuntimeError(reply["error"])
            return reply["value"]

        return call

    def _own_variables(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self._globals.items()
            if name not in self._functions
            and name not in ("context", "answer")
            and not name.startswith("__")
            and not (name in self._initial and value is self._initial[name])
        }

    def _descriptions(self) -> dict[str, str]:
        listed = [pair for pair in self._own_variables().items() if not is_module(pair[1])]
        return {name[:100]: describe(value)[:100] for name, value in listed[:MAX_VARIABLES]}

    def _report(self) -> dict[str, Any]:
        self._globals.setdefault("answer", blank_answer())
        return {
            "variables": self._descriptions(),
            "answer": self._export("answer"),
            "saved": save_variables(self._own_variables()),
        }

    def _export(self, name: str) -> dict[str, Any]:
        try:
            return {"value": json_safe(self._globals[name], Allowance(MAX_ANSWER_CHARACTERS))}
        except Exception as error:
            return {"problem": str(error)[:200] or type(error).__name__}

    def _show_variables(self) -> str:
        given = [name for name in ["context", "answer", *self._initial] if name in self._globals]
        described = {name: describe(self._globals[name]) for name in given}
        described.update(self._descriptions())
        return "\n".join([f"{name}: {description}" for name, description in described.items()])

    def _finish(self, value: Any) -> None:
        answer = self._globals.get("answer")
        if isinstance(value, dict) and ("content" in value or "findings" in value):
            answer = {**blank_answer(), **value}
        elif isinstance(answer, dict):
            answer = {**answer, "content": value}
        else:
            answer = {**blank_answer(), "content": value}
        self._globals["answer"] = {**answer, "ready": True}

    def _finish_with_findings(self, findings: Any, text: Any) -> None:
        """With no text, the answer's words are the findings' statements."""
        if isinstance(findings, str):
            findings, text = text, findings
        answer = self._globals.get("answer")
        answer = answer if isinstance(answer, dict) else blank_answer()
        if findings is None:
            findings = answer.get("findings") or []
        findings = [findings] if isinstance(findings, dict) else list(findings)
        if not all([isinstance(each, dict) and "statement" in each for each in findings]):  # noqa: C419
            raise TypeError("finish takes findings, each with a statement, as read returns them")
        said = [str(each["statement"]) for each in findings]
        if text is None and not said:
            raise ValueError("nothing was found: try find with other words, or give a text that says so")
        if text is None:
            text = said[0] if len(said) == 1 else "\n".join(["- " + each for each in said])
        self._globals["answer"] = {**answer, "content": text, "findings": findings, "ready": True}

    def _finish_with_variable(self, name: Any) -> None:
        if not isinstance(name, str):
            raise TypeError("FINAL_VAR takes a variable's name, in quotes; FINAL takes a value")
        if name not in self._globals:
            raise NameError(f"name {name[:100]!r} is not defined")
        self._finish(self._globals[name])


def _is_expression(source: str) -> bool:
    try:
        exec("if False: (" + source + "\n)", {})
    except Exception:
        return False
    return bool(source)
