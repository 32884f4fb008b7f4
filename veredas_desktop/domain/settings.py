"""The shape of `veredas.toml`."""

import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, field_validator

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.text.dates import dates_in

Price = Annotated[Decimal, Field(ge=0, le=10**6, allow_inf_nan=False)]

_STATES = "AC AL AM AP BA CE DF ES GO MA MG MS MT PA PB PE PI PR RJ RN RO RR RS SC SE SP TO".split()
# The fields of a request that decide what is sent, or how much can be billed.
_OWN_FIELDS = {
    *"model models messages prompt tools stream response_format n n_cmpl best_of".split(),
    *"max_tokens max_completion_tokens max_output_tokens n_predict truncate_prompt_tokens".split(),
}


class _Section(Frozen):
    # A misspelt price that fell back to zero would make the ceiling a lie.
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class ModelProfile:
    """The allowances that a class of model needs. The checks on a reply are the same for every model."""

    # It loops once it has finished and runs rows together, so its replies are bounded and tidied.
    rambles: bool
    # It skips rows of a table, so those get a second call.
    skips_rows: bool
    # It gives one document's values to another, so no two share a chunk.
    mixes_documents: bool
    # It can tell whether a passage bears a claim out.
    judges: bool
    # How many of the best passages a lookup reads.
    depth: int


PROFILES = {
    "capable": ModelProfile(rambles=False, skips_rows=False, mixes_documents=False, judges=True, depth=24),
    "small": ModelProfile(rambles=True, skips_rows=True, mixes_documents=True, judges=False, depth=5),
}


class ModelLimits(_Section):
    """What a plan needs to know of a model. Prices are US$ per million tokens."""

    name: str = Field(min_length=1)
    input_price: Price = Decimal(0)
    output_price: Price = Decimal(0)
    context_tokens: int = Field(default=128_000, ge=512)
    max_output_tokens: int = Field(default=800, ge=1)
    chunk_tokens: int = Field(default=30_000, ge=1)
    concurrency: int = Field(default=4, ge=1, le=256)
    chars_per_token: float | None = Field(default=None, ge=0.1, allow_inf_nan=False)
    timeout_seconds: float = Field(default=300, gt=0, allow_inf_nan=False)
    reports_usage: bool = True
    profile: Literal["capable", "small"] = "capable"
    # Empty leaves it to the server, where a model may think for longer than its whole cap.
    reasoning_effort: str = "low"

    @property
    def traits(self) -> ModelProfile:
        return PROFILES[self.profile]


class ServerSettings(_Section):
    """Where a model server is, and whether text may go there."""

    base_url: str
    api_key_env: str | None = None
    allow_external: bool = False
    # The full path of the certificate of the firm's own authority.
    ca_file: str | None = None

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1")
        # The address is stored with every run, so it must hold no secret.
        if "@" in parts.netloc or parts.query or "\\" in url:
            raise ValueError("the address may hold no user, password or query; name the key in api_key_env")
        return url.strip().rstrip("/")


class EndpointSettings(ServerSettings, ModelLimits):
    """A chat model on a server."""

    extra_body: dict[str, Any] = Field(default_factory=dict)

    @field_validator("extra_body")
    @classmethod
    def _keeps_the_ceiling(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(_OWN_FIELDS.intersection(fields)):
            raise ValueError(f"{taken[0]} cannot be set here, since the ceiling depends on it")
        try:
            return dict(json.loads(json.dumps(fields, default=float, allow_nan=False)))
        except TypeError as error:
            raise ValueError("expected text, numbers, true or false, lists and tables") from error


class EmbeddingSettings(ServerSettings):
    """An embedding model on a server. Some, such as E5 and Nomic's, want a prefix on each text."""

    name: str = Field(min_length=1)
    query_prefix: str = ""
    passage_prefix: str = ""
    timeout_seconds: float = Field(default=120, gt=0, allow_inf_nan=False)


class Endpoints(_Section):
    reader: EndpointSettings | None = None
    root: EndpointSettings | None = None
    embedding: EmbeddingSettings | None = None


class EmbeddedSettings(_Section):
    """`file` is a GGUF file carried in by hand; a relative path starts at the workspace."""

    file: str | None = None
    engine: Literal["auto", "llama.cpp"] = "auto"
    max_output_tokens: int = Field(default=1200, ge=1, le=4096)
    chunk_tokens: int = Field(default=1200, ge=1)


class SandboxSettings(_Section):
    kind: Literal["auto", "docker", "embedded"] = "auto"
    step_seconds: float = Field(default=60, gt=0, allow_inf_nan=False)


class FreeCodeSettings(_Section):
    max_turns: int = Field(default=30, ge=1, le=30)
    max_calls: int = Field(default=200, ge=1)
    max_depth: int = Field(default=1, ge=1, le=4)
    working_tokens: int = Field(default=28_000, ge=2000)
    # How many of the latest outputs stay in the prompt. Older ones are masked.
    whole_outputs: int = Field(default=2, ge=1)


class CalendarSettings(_Section):
    """The days on which the agency is closed, beyond weekends and national holidays.

    Each of `holidays` is one date, or a day of every year as "15/08".
    """

    state: str | None = None
    holidays: tuple[date | str, ...] = ()
    carnival: bool = False
    corpus_christi: bool = False
    roll_forward: bool = True
    # How many days before its expiry a licence's renewal must be requested, where it does not say.
    renewal_days: int = Field(default=120, ge=0, le=3650)

    @field_validator("state")
    @classmethod
    def _is_a_state(cls, state: str | None) -> str | None:
        if state is not None and state.upper() not in _STATES:
            raise ValueError("expected a state's two letters, such as MG")
        return state and state.upper()

    @field_validator("holidays", mode="before")
    @classmethod
    def _are_days(cls, entries: object) -> tuple[date | str, ...]:
        if not isinstance(entries, list | tuple):
            raise ValueError('expected a list such as ["15/08", 2026-04-20]')
        return tuple(map(_holiday, entries))


def _holiday(entry: object) -> date | str:
    text = str(entry).strip()
    # A leap year holds every day that can come back.
    for candidate, yearly in ((text, False), (f"{text}/2000", True)):
        for start, end, day in dates_in(candidate):
            if (start, end) == (0, len(candidate)):
                return day.strftime("%d/%m") if yearly else day
    raise ValueError(f'{text} is neither a date nor a day of every year, such as "15/08"')


class ClusterSettings(_Section):
    allow_external: bool = False


class FirmSettings(_Section):
    """What heads a client's report. `logo` is a picture's file; a relative path starts at the workspace."""

    name: str = ""
    logo: str | None = None


class Settings(_Section):
    models: Endpoints = Endpoints()
    embedded: EmbeddedSettings = EmbeddedSettings()
    sandbox: SandboxSettings = SandboxSettings()
    free_code: FreeCodeSettings = FreeCodeSettings()
    calendar: CalendarSettings = CalendarSettings()
    cluster: ClusterSettings = ClusterSettings()
    firm: FirmSettings = FirmSettings()
