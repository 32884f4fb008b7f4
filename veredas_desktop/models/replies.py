"""The result of one request to a model: a reply, or a failure with its kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import Prompt

Schema = Mapping[str, object]


class Usage(NamedTuple):
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage | None
    # It stopped at the output cap.
    cut: bool = False
    # The length of the thinking that came beside the text.
    thinking_chars: int = 0
    thought: bool = False


class Fault(StrEnum):
    RATE_LIMITED = "rate_limited"
    UNREACHABLE = "unreachable"
    # The server does not know a parameter; the client has already changed its next request.
    PARAMETER_REFUSED = "parameter_refused"
    # A wrong key, address or model name, which no other call will get past either.
    REFUSED = "refused"
    BAD_REQUEST = "bad_request"
    TOO_LONG = "too_long"
    SERVER_ERROR = "server_error"
    TIMEOUT = "timeout"
    PROMPT_CUT = "prompt_cut"
    PROXY_REFUSED = "proxy_refused"
    # The server's certificate was not issued by an authority that this computer trusts.
    UNTRUSTED = "untrusted"
    # The cap on the reply is more than the model allows.
    CAP_REFUSED = "cap_refused"
    # The model used the whole cap, usually on thinking, before its answer began.
    NO_REPLY_WITHIN_CAP = "no_reply_within_cap"

    @property
    def ends_the_run(self) -> bool:
        """No other call would fare better, whatever its text."""
        return self not in (
            Fault.BAD_REQUEST,
            Fault.TOO_LONG,
            Fault.SERVER_ERROR,
            Fault.TIMEOUT,
            Fault.PROMPT_CUT,
        )

    @property
    def costs_nothing(self) -> bool:
        """The server turned the request away before any model ran."""
        return self not in (Fault.SERVER_ERROR, Fault.TIMEOUT, Fault.PROMPT_CUT, Fault.NO_REPLY_WITHIN_CAP)


class CallFailed(Exception):
    """`detail` is for the trajectory alone: an error's text is never data."""

    def __init__(
        self, fault: Fault, detail: str = "", retry_after: float = 0, usage: Usage | None = None
    ) -> None:
        super().__init__(f"{fault}: {detail}")
        self.fault = fault
        self.detail = detail
        self.retry_after = retry_after
        self.usage = usage


class Model(Protocol):
    def complete(
        self, prompt: Prompt, schema: Schema | None, cancel: CancelToken, cap: int | None = None
    ) -> Reply:
        """Makes one attempt, with `cap` in place of the model's own cap on the reply.

        With a schema, only the last turn may quote a document: the model's memory of the others is saved.
        Raises `CallFailed` or `Cancelled`.
        """
