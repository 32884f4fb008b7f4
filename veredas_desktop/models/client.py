"""The HTTP client for a model server. It makes one attempt at a call: retries are the ledger's job."""

import concurrent.futures
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import anyio
import httpx2
import openai
from anyio.from_thread import BlockingPortal, start_blocking_portal
from pydantic import BaseModel, Field, ValidationError

from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import EndpointSettings
from veredas_desktop.models.destination import destination_of, require_allowed, trusted_authorities
from veredas_desktop.models.dialect import Dialect
from veredas_desktop.models.prompting import json_in_thinking, json_part, thinking_in, without_thinking
from veredas_desktop.models.replies import CallFailed, Fault, Reply, Schema, Usage
from veredas_desktop.text.folding import one_line, storable

_UNFINISHED = ("content_filter", "error", "abort")
_CONNECT_SECONDS = 10

T = TypeVar("T")


class _Message(BaseModel):
    content: str | None = None
    # Ollama and vLLM use the first name; llama.cpp, LM Studio and DeepSeek the second.
    reasoning: object = None
    reasoning_content: object = None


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
def connect(endpoint: EndpointSettings, api_key: str | None, dialect: Dialect) -> Iterator["ChatClient"]:
    """Refuses, before anything is sent, an address where the text may not go."""
    destination = destination_of(endpoint.base_url, endpoint.allow_external)
    require_allowed(destination)
    # A proxy from the environment, or a redirect, would take the text somewhere other than the place shown.
    http = httpx2.AsyncClient(
        follow_redirects=False, trust_env=destination.outside, verify=trusted_authorities(endpoint)
    )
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
            yield ChatClient(endpoint, api_key, dialect, sdk, portal)
        finally:
            portal.call(sdk.close)


class ChatClient:
    """Synchronous, and safe to call from several threads."""

    def __init__(
        self,
        endpoint: EndpointSettings,
        api_key: str | None,
        dialect: Dialect,
        sdk: openai.AsyncOpenAI,
        portal: BlockingPortal,
    ) -> None:
        self._endpoint, self._api_key, self._dialect = endpoint, api_key, dialect
        self._sdk, self._portal = sdk, portal

    def complete(
        self, prompt: Prompt, schema: Schema | None, cancel: CancelToken, cap: int | None = None
    ) -> Reply:
        cap = cap or self._endpoint.max_output_tokens
        parameters = self._dialect.parameters(cap, schema)
        body = {"model": self._endpoint.name, "messages": prompt, **parameters}
        response = self._request(
            lambda: self._sdk.post("/chat/completions", cast_to=httpx2.Response, body=body),
            self._endpoint.timeout_seconds,
            cancel,
        )
        if not response.is_success:
            raise self._failure(
                response, self._dialect.fault_of(response.status_code, response.text, parameters)
            )
        reply = self._reply(response, cap, wants_json=bool(schema))
        self._dialect.accepted()
        return reply

    def get(self, url: str, seconds: float, cancel: CancelToken) -> Any:
        """Fetches JSON that describes the server. Raises `CallFailed`."""
        response = self._request(lambda: self._sdk.get(url, cast_to=httpx2.Response), seconds, cancel)
        if not response.is_success:
            raise self._failure(response, self._dialect.fault_of(response.status_code, response.text, ()))
        try:
            return _encodable(response.json())
        except (ValueError, RecursionError) as error:
            raise self._failure(response, Fault.SERVER_ERROR) from error

    def _request(
        self, send: Callable[[], Awaitable[httpx2.Response]], seconds: float, cancel: CancelToken
    ) -> httpx2.Response:
        attempt = self._portal.start_task_soon(self._attempt, send, seconds)
        try:
            while not concurrent.futures.wait([attempt], POLL_SECONDS).done:
                cancel.check()
        finally:
            attempt.cancel()
        return attempt.result()

    async def _attempt(
        self, send: Callable[[], Awaitable[httpx2.Response]], seconds: float
    ) -> httpx2.Response:
        try:
            with anyio.fail_after(seconds):
                return await send()
        except TimeoutError as error:
            raise CallFailed(Fault.TIMEOUT, f"{seconds:g} s") from error
        except openai.APIStatusError as error:
            return error.response
        except (openai.APIError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            raise CallFailed(
                _fault_in_transit(cause), self._detail(str(cause) or type(cause).__name__)
            ) from error

    def _reply(self, response: httpx2.Response, cap: int, *, wants_json: bool) -> Reply:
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
        said, cut = choice.message, choice.finish_reason == "length"
        text, thinking = said.content or "", said.reasoning or said.reasoning_content
        thinking = thinking if isinstance(thinking, str) else ""
        if wants_json and not text.strip() and (found := json_in_thinking(thinking, cut=cut)):
            text, thinking = found, thinking.replace(found, "")
        has_begun = json_part(text, cut=cut).startswith("{") if wants_json else without_thinking(text).strip()
        if cut and not has_begun:
            raise CallFailed(Fault.NO_REPLY_WITHIN_CAP, f"max_output_tokens = {cap}", usage=usage)
        thought = bool(thinking.strip() or thinking_in(text) or _thinking_tokens(body))
        return Reply(text, usage, cut, len(thinking), thought)

    def _failure(self, response: httpx2.Response, fault: Fault) -> CallFailed:
        detail = self._detail(f"HTTP {response.status_code}: {response.text}")
        return CallFailed(fault, detail, _retry_after(response))

    def _detail(self, text: str) -> str:
        """Some servers repeat the key that they refuse, and this text is stored."""
        return one_line(text.replace(self._api_key, "***") if self._api_key else text)[:300]


def _fault_in_transit(cause: BaseException) -> Fault:
    if isinstance(cause, httpx2.ProxyError):
        return Fault.PROXY_REFUSED
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
        return Fault.UNTRUSTED if "certificate" in str(cause).lower() else Fault.UNREACHABLE
    return Fault.SERVER_ERROR


def _usage(body: Any) -> Usage | None:
    with suppress(ValidationError, KeyError, TypeError):
        usage = _Usage.model_validate(body["usage"])
        # Thinking is billed as output, yet some servers count it only in the total, or only on its own.
        written, thinking = usage.completion_tokens, _thinking_tokens(body)
        written += thinking if thinking > written else 0
        return Usage(usage.prompt_tokens, max(written, (usage.total_tokens or 0) - usage.prompt_tokens))
    return None


def _thinking_tokens(body: Any) -> int:
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        return int(body["usage"]["completion_tokens_details"]["reasoning_tokens"])
    return 0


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
