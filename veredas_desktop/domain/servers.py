"""Starting settings for well-known model servers, and what a connection test finds."""

from dataclasses import dataclass, field
from typing import Any

from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.settings import EndpointSettings, Settings


@dataclass(frozen=True)
class ServerPreset:
    """`values` are keys of `[models.reader]`. No preset sets prices, or lets text leave the firm."""

    title: str
    values: dict[str, Any]


_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
# One call at a time: a desktop server queues the others, and they would time out.
_DESKTOP = {"concurrency": 1, "timeout_seconds": 900, "context_tokens": 4096}
# A vendor's models think, and thinking counts against the cap.
_VENDOR = {"max_output_tokens": 4000}

SERVER_PRESETS = {
    "ollama": ServerPreset(
        "Ollama", {"base_url": "http://127.0.0.1:11434/v1", "reasoning_effort": "none", **_DESKTOP}
    ),
    "vllm": ServerPreset(
        "vLLM", {"base_url": "http://127.0.0.1:8000/v1", "concurrency": 8, "extra_body": _NO_THINKING}
    ),
    "llama.cpp": ServerPreset(
        "llama.cpp", {"base_url": "http://127.0.0.1:8080/v1", "extra_body": _NO_THINKING, **_DESKTOP}
    ),
    "lm-studio": ServerPreset("LM Studio", {"base_url": "http://127.0.0.1:1234/v1", **_DESKTOP}),
    "openai": ServerPreset("OpenAI", {"base_url": "https://api.openai.com/v1", **_VENDOR}),
    "azure": ServerPreset(
        "Azure OpenAI", {"base_url": "https://YOUR-RESOURCE.openai.azure.com/openai/v1", **_VENDOR}
    ),
}


@dataclass(frozen=True)
class ConnectionReport:
    """A test that passed. `proposed` has the settings that should change, with their new values."""

    summary: Message
    notes: tuple[Message, ...] = ()
    # None if the server neither says nor shows what it is.
    context_tokens: int | None = None
    thinks: bool = False
    proposed: dict[str, Any] = field(default_factory=dict)
    root: bool = False

    def applied_to(self, settings: Settings) -> Settings:
        name = "root" if self.root else "reader"
        if (endpoint := getattr(settings.models, name)) is None:
            return settings
        changed = EndpointSettings.model_validate(endpoint.model_dump() | self.proposed)
        return settings.model_copy(update={"models": settings.models.model_copy(update={name: changed})})
