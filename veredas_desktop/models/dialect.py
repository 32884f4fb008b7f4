"""What OpenAI-compatible servers differ in: the parameters that they take, and the wording of refusals."""

import re
import threading
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import urlsplit

from veredas_desktop.domain.settings import EndpointSettings
from veredas_desktop.models.replies import Fault, Schema

_CAPS = {"max_tokens", "max_completion_tokens"}
_UNSUPPORTED = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|not permitted|not allowed|unexpected|deprecated|both"
)
# Other words that servers use for a parameter. Ollama says that a model "does not support thinking".
_ALIASES = {
    "response_format": "json_schema|structured outputs?",
    "reasoning_effort": "think|thinking|reasoning",
}
# Validation errors go on to quote the request, and with it every parameter's name.
_ECHO = re.compile(r"""['"]input\\?['"]\s*:""")
_TOO_LONG = re.compile(r"context.{0,12}(length|size|window)|too (long|large)|too many tokens")
_CAP_TOO_LARGE = re.compile(
    r"max_(completion_)?tokens\W{0,3}( is too large| must be (less|at most|<)|\d+ > \d+)|range of max_tokens"
)
_WINDOW = re.compile(r"context length is (\d+)")


class Dialect:
    """Starts from what most servers accept, and drops what this one refuses. It never drops the last cap."""

    def __init__(
        self,
        endpoint: EndpointSettings,
        refused: Collection[str] = (),
        remember: Callable[[list[str]], None] = lambda refused: None,
    ) -> None:
        host = urlsplit(endpoint.base_url).hostname or ""
        # OpenAI refuses `max_tokens` for reasoning models, and Ollama reads nothing else.
        is_openai = host == "api.openai.com" or host.endswith(".openai.azure.com")
        self._endpoint, self._remember = endpoint, remember
        self._never_sent = {"max_tokens"} if is_openai else {"store"}
        self._refused, self._remembered = set(refused), set(refused)
        self._lock = threading.Lock()

    def parameters(self, cap: int, schema: Schema | None) -> dict[str, Any]:
        endpoint = self._endpoint
        wanted: dict[str, Any] = dict.fromkeys(sorted(_CAPS), cap)
        wanted |= {"temperature": 0, "store": False}
        if endpoint.reasoning_effort:
            wanted["reasoning_effort"] = endpoint.reasoning_effort
        if schema:
            named = {"name": "reading", "strict": True, "schema": schema}
            wanted["response_format"] = {"type": "json_schema", "json_schema": named}
        with self._lock:
            left_out = self._refused | (self._never_sent - endpoint.extra_body.keys())
        return {name: value for name, value in (wanted | endpoint.extra_body).items() if name not in left_out}

    def accepted(self) -> None:
        """Remembers the dropped parameters, now that a call has worked without them."""
        with self._lock:
            if self._refused != self._remembered:
                self._remembered = set(self._refused)
                self._remember(sorted(self._refused))

    def fault_of(self, status: int, body: str, sent: Collection[str]) -> Fault:
        """Classifies an HTTP error. If it names an optional parameter, later requests go without it."""
        body = _ECHO.split(body.lower(), 1)[0]
        if status == 429:
            # No wait makes room for a request that is larger than the whole minute's quota.
            if "request too large" in body:
                return Fault.TOO_LONG
            return Fault.REFUSED if "insufficient_quota" in body else Fault.RATE_LIMITED
        if status >= 500 or status in (408, 409, 499):
            return Fault.SERVER_ERROR
        if status not in (400, 413, 422):
            return Fault.PROXY_REFUSED if status == 407 else Fault.REFUSED
        if "output limit was reached" in body:
            return Fault.NO_REPLY_WITHIN_CAP
        if _CAP_TOO_LARGE.search(body):
            # vLLM says the same of a prompt that leaves the reply no room, and a shorter one will do.
            window = _WINDOW.search(body)
            leaves_room = window and int(window[1]) > 1.25 * self._endpoint.max_output_tokens
            return Fault.TOO_LONG if leaves_room else Fault.CAP_REFUSED
        if status == 413 or _TOO_LONG.search(body):
            return Fault.TOO_LONG
        return Fault.PARAMETER_REFUSED if self._drop_one(sent, body) else Fault.BAD_REQUEST

    def _drop_one(self, sent: Collection[str], complaint: str) -> bool:
        named = []
        for name in set(sent) if _UNSUPPORTED.search(complaint) else set(sent) - _CAPS:
            for rank, words in enumerate((re.escape(name.lower()), _ALIASES.get(name))):
                if words and (found := re.search(rf"\b({words})\b", complaint)):
                    named.append((rank, found.start(), name))
        if not named:
            return False
        name = min(named)[2]
        with self._lock:
            if self._never_sent | self._refused | {name} >= _CAPS:
                return False
            self._refused.add(name)
        return True
