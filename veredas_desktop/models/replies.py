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

    @property
    def costs_nothing(self) -> bool:
        """The server turned the request away before any model ran."""
        return self not in (Fault.SERVER_ERROR, Fault.TIMEOUT, Fault.PROMPT_CUT)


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

        Raises `CallFailed` or `Cancelled`.
        """
