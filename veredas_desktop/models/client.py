"""One attempt at a chat completion through the openai SDK, which is allowed no retries of its own."""

import concurrent.futures
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
import openai
from anyio.from_thread import BlockingPortal, start_blocking_portal
from pydantic import BaseModel, Field, ValidationError

from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import EndpointSettings
from veredas_desktop.models.destination import destination_of, require_allowed
from veredas_desktop.models.replies import CallFailed, Fault, Reply, Schema, Usage
from veredas_desktop.text.folding import one_line, storable

_TOO_LONG = re.compile(r"context.{0,12}(length|size|window)|too (long|large)|too many tokens", re.IGNORECASE)
_UNFINISHED = ("content_filter", "error", "abort")
_CONNECT_SECONDS = 10


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class _Usage(BaseModel):
    # Zero is what some servers report instead of nothing.
    prompt_tokens: int = Field(gt=0)
    completion_tokens: int = Field(ge=0)
    total_tokens: int | None = None


@contextmanager
def connect(endpoint: EndpointSettings, api_key: str | None) -> Iterator["ChatClient"]:
    """Refuses, before anything is sent, an endpoint where the text may not go."""
    destination = destination_of(endpoint.base_url, endpoint.allow_external)
    require_allowed(destination)
    # A proxy from the environment, or a redirect, would take the text somewhere other than the place shown.
    http = httpx2.AsyncClient(follow_redirects=False, trust_env=destination.outside)
    sdk = openai.AsyncOpenAI(
        base_url=endpoint.base_url,
        # Always given, or the SDK would send OPENAI_API_KEY to whatever server this is.
        api_key=api_key or "none",
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        http_client=http,
    )
    # Only an asynchronous request can be dropped midway, which also tells the server to stop.
    with start_blocking_portal() as portal:
        try:
            yield ChatClient(endpoint, api_key, sdk, portal)
        finally:
            portal.call(sdk.close)


class ChatClient:
    """Synchronous, and safe to call from several threads."""

    def __init__(
        self, endpoint: EndpointSettings, api_key: str | None, sdk: openai.AsyncOpenAI, portal: BlockingPortal
    ) -> None:
        self._endpoint = endpoint
        self._api_key = api_key
        # The SDK imports this part on first use, which must not count in a call's time.
        self._completions = sdk.chat.completions.with_raw_response
        self._portal = portal
        self._dialect = Dialect(endpoint.base_url)

    def complete(
        self, prompt: Prompt, schema: Schema | None, cancel: CancelToken, cap: int | None = None
    ) -> Reply:
        attempt: concurrent.futures.Future[Reply] = self._portal.start_task_soon(
            self._attempt, prompt, schema, cap or self._endpoint.max_output_tokens
        )
        try:
            while not concurrent.futures.wait([attempt], POLL_SECONDS).done:
                cancel.check()
        finally:
            attempt.cancel()
        return attempt.result()

    async def _attempt(self, prompt: Any, schema: Schema | None, cap: int) -> Reply:
        parameters = self._dialect.parameters(cap, schema)
        try:
            with anyio.fail_after(self._endpoint.timeout_seconds):
                raw = await self._completions.create(model=self._endpoint.name, messages=prompt, **parameters)
        except TimeoutError as error:
            raise CallFailed(Fault.TIMEOUT, f"{self._endpoint.timeout_seconds:g} s") from error
        except openai.APIStatusError as error:
            raise self._status_failure(error.response, parameters) from error
        except (openai.APIError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            never_sent = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
            fault = Fault.UNREACHABLE if never_sent else Fault.SERVER_ERROR
            raise CallFailed(fault, self._detail(str(cause) or type(cause).__name__)) from error
        return self._reply(raw.http_response)

    def _reply(self, response: httpx2.Response) -> Reply:
        """The SDK does not check a reply's shape, and proxies answer 200 with an error in it."""
        usage = None
        try:
            body = response.json()
            usage = _usage(body)
            choice = _Completion.model_validate(_encodable(body)).choices[0]
        except (ValueError, RecursionError) as error:
            raise CallFailed(Fault.SERVER_ERROR, self._detail(response.text), usage=usage) from error
        if choice.finish_reason in _UNFINISHED:
            raise CallFailed(Fault.SERVER_ERROR, f"finish_reason: {choice.finish_reason}", usage=usage)
        return Reply(choice.message.content or "", usage, choice.finish_reason == "length")

    def _status_failure(self, response: httpx2.Response, parameters: dict[str, Any]) -> CallFailed:
        status, body = response.status_code, response.text
        detail = self._detail(f"HTTP {status}: {body}")
        if status == 429 and "insufficient_quota" not in body:
            return CallFailed(Fault.RATE_LIMITED, detail, _retry_after(response))
        if status >= 500 or status in (408, 409, 499):
            return CallFailed(Fault.SERVER_ERROR, detail)
        if status not in (400, 413, 422):
            return CallFailed(Fault.REFUSED, detail)
        if status == 413 or _TOO_LONG.search(body):
            return CallFailed(Fault.TOO_LONG, detail)
        adapted = self._dialect.adapt(parameters, body)
        return CallFailed(Fault.PARAMETER_REFUSED if adapted else Fault.BAD_REQUEST, detail)

    def _detail(self, text: str) -> str:
        """Some servers repeat the key that they refuse, and this text is stored."""
        return one_line(text.replace(self._api_key, "***") if self._api_key else text)[:300]


def _usage(body: Any) -> Usage | None:
    with suppress(ValidationError, KeyError, TypeError):
        usage = _Usage.model_validate(body["usage"])
        # Some servers count reasoning in the total alone, and bill it as output.
        unlisted = (usage.total_tokens or 0) - usage.prompt_tokens
        return Usage(usage.prompt_tokens, max(usage.completion_tokens, unlisted))
    return None


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_encodable(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def _retry_after(response: httpx2.Response) -> float:
    try:
        return max(0.0, float(response.headers.get("retry-after", 0)))
    except ValueError:
        return 0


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
