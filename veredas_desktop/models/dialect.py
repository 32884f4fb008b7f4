"""The request parameters on which OpenAI-compatible servers differ."""

import re
import threading
from typing import Any
from urllib.parse import urlsplit

from veredas_desktop.models.replies import Schema

_COMPLAINT = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|not permitted|not allowed|unexpected|both"
)


class Dialect:
    """Starts from what most servers accept, and drops what this one refuses. It never drops the last cap."""

    def __init__(self, base_url: str) -> None:
        host = urlsplit(base_url).hostname or ""
        # OpenAI refuses `max_tokens` for reasoning models, and Ollama reads nothing else.
        is_openai = host == "api.openai.com" or host.endswith(".openai.azure.com")
        self._dropped = {"max_tokens"} if is_openai else {"store"}
        self._lock = threading.Lock()

    def parameters(self, max_output_tokens: int, schema: Schema | None) -> dict[str, Any]:
        wanted: dict[str, Any] = {
            "max_tokens": max_output_tokens,
            "max_completion_tokens": max_output_tokens,
            "temperature": 0,
            "store": False,
        }
        if schema:
            named = {"name": "reading", "strict": True, "schema": schema}
            wanted["response_format"] = {"type": "json_schema", "json_schema": named}
        with self._lock:
            return {name: value for name, value in wanted.items() if name not in self._dropped}

    def adapt(self, sent: dict[str, Any], complaint: str) -> bool:
        """True if the complaint names a parameter that later requests will go without."""
        complaint = complaint.lower().replace("json_schema", "response_format")
        named = sorted(
            (found.start(), name) for name in sent if (found := re.search(rf"\b{name}\b", complaint))
        )
        if not named or not _COMPLAINT.search(complaint):
            return False
        name = named[0][1]
        with self._lock:
            if {"max_tokens", "max_completion_tokens"} <= self._dropped | {name}:
                return False
            self._dropped.add(name)
        return True
